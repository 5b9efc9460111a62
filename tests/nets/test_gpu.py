"""These need a CUDA GPU, and skip without one."""

import numpy as np
import pytest

import sarcover as sc
from tests.nets.test_loop import stopped
from tests.nets.tiny import TINY, accuracy
from tests.samples import patchwork


@pytest.fixture(autouse=True)
def torch(deep):
    import torch

    if not torch.cuda.is_available():
        pytest.skip("There is no CUDA GPU.")
    return torch


@pytest.mark.parametrize("number_type", ["bfloat16", "float16", "float32"])
def test_a_gpu_learns_and_maps_as_the_cpu_does(torch, monkeypatch, number_type):
    power, truth = patchwork(192)
    with monkeypatch.context() as patch, sc.running(device="cuda"):
        patch.setattr("sarcover.models.nets.hardware.quick_type", lambda *_: getattr(torch, number_type))
        model = sc.Model.preset("unet", **TINY | {"epochs": 20}).fit(power, truth)
        on_gpu = model.predict(power).to_numpy()
    with sc.running(device="cpu"):
        assert np.mean(model.predict(power).to_numpy() == on_gpu) > 0.995
    assert np.mean(on_gpu == truth) > 0.95


def test_workers_share_the_gpu():
    model, power = sc.Model.preset("unet", **TINY).fit(*patchwork(128)), patchwork(1200, seed=1)[0]
    alone = model.predict(power).to_numpy()
    with sc.running(workers=4, block_px=256):
        np.testing.assert_array_equal(model.predict(power).to_numpy(), alone)


@pytest.mark.parametrize("waits", [False, True])
def test_replayed_work_sees_each_new_batch(torch, waits):
    from sarcover.models.nets.replay import Replay

    replay, calls = Replay(), []

    def work(inputs, labels):
        calls.append(None)
        return inputs * (labels.item() if waits else labels)

    results = [replay(work, *torch.tensor([step, step + 1], device="cuda")).item() for step in range(6)]
    assert results == [0, 2, 6, 12, 20, 30]
    assert len(calls) == (6 if waits else 3)


def test_replaying_changes_no_loss_before_or_after_the_norms_freeze(monkeypatch):
    def losses():
        model = sc.Model.preset("unet", **TINY | {"epochs": 4, "epoch_steps": 5, "precision": "full", "rate": 1e-3})
        return [entry["loss"] for entry in model.fit(*patchwork(128)).describe()["training"]["history"]]

    monkeypatch.setattr("sarcover.models.nets.loop.SETTLING_STEPS", 5)
    replayed = losses()
    monkeypatch.setattr("sarcover.models.nets.replay.Replay.__call__", lambda _, work, *batch: work(*batch))
    np.testing.assert_allclose(replayed, losses(), rtol=0.01)


@pytest.mark.parametrize(("first", "then"), [("cuda", "cuda"), ("cuda", "cpu"), ("cpu", "cuda")])
def test_a_stopped_run_resumes_on_either_device(tmp_path, notes, first, then):
    examples, settings = patchwork(192), TINY | {"epochs": 12}
    with sc.running(device=first):
        stopped(sc.Model.preset("unet", **settings), examples, tmp_path, 0.6)
    with sc.running(device=then):
        model = sc.Model.preset("unet", **settings).fit(*examples, checkpoints=tmp_path)
    assert any("Resumed" in note for note in notes)
    assert accuracy(model, *examples) > 0.95


def test_too_large_a_batch_is_explained(torch):
    torch.cuda.empty_cache()
    torch.cuda.set_per_process_memory_fraction(2**29 / torch.cuda.mem_get_info()[1])
    try:
        with pytest.raises(sc.SettingError, match="GPU ran out of memory"):
            sc.Model.preset("unet", **TINY | {"crop_px": 256, "batch": 256}).fit(*patchwork(256))
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)
