"""Where networks run, and in what precision."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import current_thread, main_thread

import torch

from sarcover import engine
from sarcover.core.errors import SettingError


def device() -> torch.device:
    wanted = engine.current().device
    if wanted == "cuda" and not torch.cuda.is_available():
        raise SettingError(
            "--device cuda was given, but torch finds no CUDA GPU. Check the driver, or use auto or cpu."
        )
    return torch.device("cuda" if wanted != "cpu" and torch.cuda.is_available() else "cpu")


def quick_type(on: torch.device, precision: str) -> torch.dtype:
    """bfloat16 where the hardware has it, since emulating it is slower than float32. Older GPUs get float16."""
    if precision == "full":
        return torch.float32
    if on.type == "cuda":
        return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float16
    able = torch.cpu.get_capabilities()
    return torch.bfloat16 if able.get("avx512_bf16") or able.get("amx_bf16") else torch.float32


@contextmanager
def memory_explained() -> Iterator[None]:
    try:
        yield
    except torch.OutOfMemoryError as error:
        raise SettingError(
            "The GPU ran out of memory. Give a smaller --set batch=, fewer --workers, or --device cpu."
        ) from error


def one_core() -> None:
    """Keep a worker thread's sums to its own core. Changing the count empties torch's cache, so it is done once."""
    if current_thread() is not main_thread() and torch.get_num_threads() > 1:
        torch.set_num_threads(1)


@contextmanager
def threads(count: int) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)
