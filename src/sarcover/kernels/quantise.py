"""Values to levels."""

import numpy as np

from sarcover.kernels.compile import kernel

# Edges that are held in registers at once, and values that stay in the fastest cache meanwhile.
EDGES, RUN = 16, 1024


def quantise(values: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """How many of the edges each float32 value has reached, as int16. NaN gives -1."""
    padded = np.pad(np.asarray(edges, np.float32), (0, -len(edges) % EDGES), constant_values=np.nan)
    levels = np.empty(values.shape, np.int16)
    _quantise(values.ravel(), padded.reshape(-1, EDGES), levels.reshape(-1))
    return levels


@kernel
def _quantise(values: np.ndarray, edges: np.ndarray, levels: np.ndarray) -> None:
    # Comparing with every edge, a vector of values at a time, is several times quicker than a binary search, whose
    # branches on noisy values cannot be foreseen.
    for start in range(0, values.size, RUN):
        run, level = values[start : start + RUN], levels[start : start + RUN]
        for index in range(run.size):
            level[index] = 0 if run[index] == run[index] else -1
        for group in range(len(edges)):
            for index in range(run.size):
                reached = np.int32(0)
                for edge in range(EDGES):
                    reached = np.int32(reached + (run[index] >= edges[group, edge]))
                level[index] += reached
