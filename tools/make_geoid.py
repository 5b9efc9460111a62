"""Compact NGA's EGM96 grid for the package: python tools/make_geoid.py /usr/share/proj/egm96_15.gtx

That file is in Debian's proj-data. It has 721 x 1440 nodes, a quarter of a degree apart, from 90 S and 180 W.
"""

import sys

import numpy as np

from sarcover.radar.geoid import FILE, STEP_M

nodes = np.fromfile(sys.argv[1], ">f4", offset=40).reshape(721, 1440)
steps = np.rint(nodes / STEP_M).astype(np.int16)
for axis in 0, 1:
    steps = np.diff(steps, axis=axis, prepend=np.int16(0))
np.savez_compressed(FILE, differences=steps)
