"""A compressed store of arrays that spills to a temporary file, so that memory stays flat however much it holds."""

import io
import weakref
import zlib
from collections.abc import Callable, Hashable, Sequence
from tempfile import SpooledTemporaryFile
from threading import Lock
from typing import Any

import numpy as np

from sarcover.io.atomic import write_failure

_MEMORY_BYTES = 4 * 2**20


class Spool:
    """Groups of arrays by key, for any number of threads. Without `compress` it is quicker, for noisy floats."""

    def __init__(self, compress: bool = True) -> None:
        self._compress = compress
        self._file = SpooledTemporaryFile(_MEMORY_BYTES, prefix="sarcover-")  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._entries: dict[Hashable, tuple[int, int, list[tuple[np.dtype, tuple[int, ...]]]]] = {}
        self._lock = Lock()
        self._making: dict[Hashable, Lock] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        with self._lock:
            self._file.seek(0)
            return Spool, (self._compress,), (self._entries, self._file.read())

    def __setstate__(self, state: tuple[Any, bytes]) -> None:
        self._entries = state[0]
        self._file.write(state[1])

    def put(self, key: Hashable, arrays: Sequence[np.ndarray]) -> None:
        packed = b"".join(array.tobytes() for array in arrays)
        packed = zlib.compress(packed, 1) if self._compress else packed
        try:
            with self._lock:
                start = self._file.seek(0, io.SEEK_END)
                self._file.write(packed)
                self._file.flush()
        except OSError as error:
            raise write_failure("a temporary file, in the folder that TMPDIR names", error.strerror) from error
        self._entries[key] = start, len(packed), [(array.dtype, array.shape) for array in arrays]

    def get(self, key: Hashable, make: Callable[[], Sequence[np.ndarray]] | None = None) -> Sequence[np.ndarray]:
        """The arrays, which must not be changed. `make` gives those that are absent, once however many ask."""
        if make is not None and key not in self._entries:
            with self._making.setdefault(key, Lock()):
                if key not in self._entries:
                    self.put(key, made := make())
                    return made
        start, size, layouts = self._entries[key]
        with self._lock:
            self._file.seek(start)
            packed = self._file.read(size)
        content, arrays, offset = zlib.decompress(packed) if self._compress else packed, [], 0
        for dtype, shape in layouts:
            arrays.append(np.ndarray(shape, dtype, content, offset))
            offset += arrays[-1].nbytes
        return arrays
