"""How kernels are compiled for the CPU."""

from collections.abc import Callable
from typing import Any

import numba


def kernel(function: Callable[..., Any]) -> Any:
    """Compile without the GIL and cache on disk.

    There is no fast-math: it would let a loop's vector body and its scalar tail round differently, and
    a pixel's value would then depend on where its block began.
    """
    return numba.njit(function, nogil=True, cache=True, error_model="numpy")


def helper(function: Callable[..., Any]) -> Any:
    """Compile a part of a kernel. It is cached with its caller, so keep both in one file."""
    unwrapped: dict[str, Any] = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return numba.njit(function, error_model="numpy", **unwrapped)


def intrinsic(function: Callable[..., Any]) -> Any:
    """Define an instruction that Numba cannot spell, in LLVM's portable form."""
    return numba.extending.intrinsic(function)
