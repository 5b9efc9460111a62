"""A trained network as ONNX, with its scaling and softmax inside."""

import logging
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn

from sarcover.core.errors import OutputError
from sarcover.models.lessons import INPUT_LIMIT
from sarcover.models.nets.architectures import restored
from sarcover.models.network import Trained

TOLERANCE = 1e-3


class _Whole(nn.Module):
    def __init__(self, trained: Trained) -> None:
        super().__init__()
        self.network = restored(trained.settings, trained.weights, trained.scaling.shape[1], trained.classes)
        self.mean, self.deviation = (nn.Buffer(torch.tensor(row)[:, None, None]) for row in trained.scaling)

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        scaled = ((features - self.mean) / self.deviation).clamp(-INPUT_LIMIT, INPUT_LIMIT)
        return self.network(torch.where(features.isnan().any(1, keepdim=True), 0, scaled)).softmax(1)


def export_onnx(trained: Trained, path: Path, metadata: Mapping[str, str]) -> float:
    """Write it, run the file in ONNX Runtime, and return the largest difference from torch in any probability."""
    import onnxruntime

    whole, size = _Whole(trained).eval(), trained.settings.side_px
    noise = np.random.default_rng(0).standard_normal((5, trained.scaling.shape[1], size, size), np.float32)
    features = trained.scaling[0, :, None, None] + trained.scaling[1, :, None, None] * (
        noise / 2 + np.arange(-2, 3, dtype=np.float32)[:, None, None, None] / 2
    )
    features[0, :, :4] = np.nan
    for name in "torch.onnx", "onnxscript", "onnx_ir":
        logging.getLogger(name).setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        names: dict[str, Any] = {"input_names": ["features"], "output_names": ["probabilities"]}
        program = torch.onnx.export(
            whole, (torch.from_numpy(features[:2]),), dynamic_shapes=({0: "batch"},), verbose=False, **names
        )
    assert program is not None
    program.model.metadata_props.update(metadata)
    # The exporter notes where each layer's source lies on this machine.
    for node in program.model.graph.all_nodes():
        node.metadata_props.clear()
    program.save(path, external_data=False)
    onnxruntime.disable_telemetry_events()
    (found,) = onnxruntime.InferenceSession(path, providers=["CPUExecutionProvider"]).run(None, {"features": features})
    with torch.no_grad():
        difference = float(np.abs(found - whole(torch.from_numpy(features)).numpy()).max())
    if not difference <= TOLERANCE:
        raise OutputError(
            f"The exported network's probabilities differ from torch's by {difference:.2g}, so it was not kept."
        )
    return difference
