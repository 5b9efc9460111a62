"""Counting and recoding class arrays by their runs, which are few beside their pixels."""

import numpy as np


def runs(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The value and the length of each run of equal values, in row order."""
    flat = values.ravel()
    starts = np.flatnonzero(np.concatenate([[flat.size > 0], flat[1:] != flat[:-1]]))
    return flat[starts], np.diff(starts, append=flat.size)


def tally(values: np.ndarray) -> dict[int, int]:
    """How often each integer occurs."""
    firsts, lengths = runs(values)
    distinct, which = np.unique(firsts, return_inverse=True)
    return dict(zip(distinct.tolist(), np.bincount(which, lengths).astype(int).tolist(), strict=True))


def recode(values: np.ndarray, keys: np.ndarray, replacements: np.ndarray) -> np.ndarray:
    """Each value's replacement. `keys` ascend, and a value that is not one takes a last, extra replacement."""
    firsts, lengths = runs(values)
    which = np.searchsorted(keys, firsts)
    which[np.append(keys, 0)[which] != firsts] = len(keys)
    return np.repeat(replacements[which], lengths).reshape(values.shape)
