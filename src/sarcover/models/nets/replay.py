"""A training step's thousands of kernels, sent to a GPU as one CUDA graph, since Python sends them too slowly."""

import warnings
from collections.abc import Callable

import torch

Work = Callable[[torch.Tensor, torch.Tensor], torch.Tensor]


class Replay:
    """Call it in place of `work`, with the same shapes each time. Each result is overwritten by the next.

    The first call lets the libraries choose their kernels, the second is a trial, and the third is recorded. Work that
    waits for the GPU, as a few encoders do, cannot be recorded, and runs as it is. Make another if `work` changes.
    """

    def __init__(self) -> None:
        self._calls, self._recordable = 0, False
        self._graph: torch.cuda.CUDAGraph | None = None

    def __call__(self, work: Work, inputs: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
        self._calls += 1
        if self._calls == 2:
            return self._trial(work, inputs, labels)
        if not self._recordable:
            return work(inputs, labels)
        if self._graph is None:
            self._graph, self._inputs, self._labels = torch.cuda.CUDAGraph(), inputs.clone(), labels.clone()
            # Other threads go on pinning batches meanwhile.
            with torch.cuda.graph(self._graph, capture_error_mode="thread_local"):
                self._result = work(self._inputs, self._labels)
        self._inputs.copy_(inputs)
        self._labels.copy_(labels)
        self._graph.replay()
        return self._result

    def _trial(self, work: Work, inputs: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            torch.cuda.set_sync_debug_mode("warn")
            try:
                result = work(inputs, labels)
            finally:
                torch.cuda.set_sync_debug_mode("default")
        self._recordable = not any("called a synchronizing" in str(own.message) for own in caught)
        return result
