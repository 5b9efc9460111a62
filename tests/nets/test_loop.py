import time
from itertools import count
from threading import Event

import numpy as np
import pytest

import sarcover as sc
from tests.nets.tiny import TINY, flags
from tests.samples import patchwork

pytestmark = pytest.mark.usefixtures("deep")


def stopped(model, examples, folder, share):
    stop = Event()

    def watch(progress):
        if progress.step.startswith("Training") and progress.done > share * progress.total:
            stop.set()

    with sc.running(progress=watch, cancel=stop), pytest.raises(sc.CancelledError):
        model.fit(*examples, checkpoints=folder)


@sc.running(device="cpu")
def test_a_stopped_run_resumes_and_ends_as_an_unbroken_one_does(tmp_path, notes):
    examples, folder = patchwork(128), tmp_path / "checkpoints"
    stopped(sc.Model.preset("unet", **TINY), examples, folder, 0.6)
    assert len(list(folder.iterdir())) == 1
    resumed = sc.Model.preset("unet", **TINY).fit(*examples, checkpoints=folder)
    assert any("Resumed" in note for note in notes)
    assert resumed.fingerprint == sc.Model.preset("unet", **TINY).fit(*examples).fingerprint
    assert not folder.exists()


@pytest.mark.parametrize("change", ["labels", "scene", "settings", "time", "damage"])
def test_a_checkpoint_of_another_run_is_not_used(tmp_path, notes, change):
    (power, truth), settings = patchwork(96), TINY | {"epochs": 2, "epoch_steps": 3}
    stopped(sc.Model.preset("unet", **settings), (power, truth), tmp_path, 0.6)
    match change:
        case "labels":
            truth[:6, :6] = truth[0, 0] % 3 + 1
        case "scene":
            power = patchwork(96, means=(0.05, 0.01, 0.25))[0]
        case "settings":
            settings |= {"rate": 0.02}
        case "time":
            settings |= {"max_minutes": 30}
        case "damage":
            (file,) = tmp_path.iterdir()
            file.write_bytes(file.read_bytes()[:-100])
    (tmp_path / "another.checkpoint").write_text("kept")
    sc.Model.preset("unet", **settings).fit(power, truth, checkpoints=tmp_path)
    assert not any("Resumed" in note for note in notes)
    assert (tmp_path / "another.checkpoint").exists()


def test_the_whole_schedule_is_fitted_into_the_time(monkeypatch):
    """The clock is a mock that ticks whenever it is read."""
    ticks = count()
    monkeypatch.setattr("time.monotonic", lambda: next(ticks) / 2)
    model = sc.Model.preset("unet", **TINY | {"epochs": 10, "epoch_steps": 1000, "max_minutes": 2, "held_out": 0})
    run = model.fit(*patchwork(96)).describe()["training"]
    assert 110 < next(ticks) / 2 <= 120
    assert [entry["epoch"] for entry in run["history"]] == list(range(1, 11))
    assert run["history"][-1]["loss"] < run["history"][0]["loss"]


def schedule(accuracies, **settings):
    from sarcover.models.nets.schedule import Schedule

    own, rates = Schedule(sc.Model.preset("unet", epochs=len(accuracies), **settings).recipe.learner, 10, None), []
    own.start()
    while not own.finished:
        rates.append(own.rate)
        own.advance()
        if own.epoch_ended:
            own.record(1.0, 1.0, accuracies[len(own.history)])
    return own, rates


def test_training_stops_on_a_plateau_and_keeps_the_good_weights():
    own, rates = schedule([0.7, 0.9, 0.95, 0.945] + [0.8] * 36, patience=5)
    assert (own.kept_epoch, len(own.history)) == (4, 14)
    assert rates[-1] < 0.02 * max(rates)
    assert schedule(np.linspace(0.5, 0.9, 40), patience=5)[0].kept_epoch == 40


def test_the_step_schedule_falls_by_a_twentieth_each_epoch():
    _, rates = schedule([None] * 20, schedule="step", rate=1e-3)
    np.testing.assert_allclose(rates, 1e-3 * 0.95 ** (np.arange(200) // 10))


@pytest.mark.parametrize(
    ("steps", "minutes", "progress", "until", "wanted"),
    [
        (100_000, None, 0, 1, True),
        (1_000, None, 0, 1, False),
        (100_000, 5, 0, 1, False),
        (100_000, 30, 0, 0.5, True),
        (100_000, 15, 0, 0.5, False),
        (100_000, 15, 0.5, 1, True),
        (100_000, None, 0.99, 1, False),
    ],
)
def test_only_a_long_stretch_of_training_is_compiled(steps, minutes, progress, until, wanted):
    from sarcover.models.nets.schedule import Schedule

    settings = sc.Model.preset("unet-paper", epochs=1).recipe.learner
    own = Schedule(settings, steps, minutes and time.monotonic() + 60 * minutes, progress=progress)
    assert own.worth_compiling(until, 256) == wanted


def test_augmentation_keeps_labels_with_their_pixels_and_moves_only_brightness():
    import torch

    from sarcover.models.nets.augmentation import Augmentation

    labels = torch.randint(5, (400, 16, 16))
    inputs = labels[..., None].repeat(1, 1, 1, 3).float()
    augment = Augmentation(
        ("flips", "turns", "gain", "patches"), 1.5, np.array([0.5, 0.25, 0]), np.ones(3), torch.device("cpu")
    )
    changed, moved = augment(inputs, labels, np.random.default_rng(0))
    assert (moved != labels).float().mean() > 0.5
    assert torch.equal(changed[..., 2], moved.float())
    gains = (changed - moved[..., None])[..., :2] / torch.tensor([0.5, 0.25])
    torch.testing.assert_close(gains[..., 0], gains[..., 1], atol=1e-5, rtol=0)
    assert gains.std().item() == pytest.approx(1.5, rel=0.15)


def test_cuda_is_refused_where_there_is_none(cli, base_scene, base_labels, tmp_path, monkeypatch):
    monkeypatch.setattr("torch.cuda.is_available", lambda: False)
    given = "--scene", base_scene, "--labels", base_labels, "--preset", "unet", *flags(TINY), "--device", "cuda"
    assert "no CUDA GPU" in cli.refuses("train", *given, "-o", tmp_path / "m")


@pytest.mark.parametrize(
    ("step_s", "cores", "left"), [({4: 0.4, 2: 0.2, 1: 0.3}, 1, 2), ({4: 0.1}, 4, 4), ({4: 0.1, 2: 0.2}, 2, 4)]
)
def test_threads_are_given_up_only_while_that_is_quicker(step_s, cores, left, deep, monkeypatch):
    from types import SimpleNamespace

    from sarcover.models.nets import pace

    state = {"now": 0.0, "threads": 4}
    monkeypatch.setattr(
        pace, "time", SimpleNamespace(monotonic=lambda: state["now"], process_time=lambda: cores * state["now"])
    )
    monkeypatch.setattr(
        pace,
        "torch",
        SimpleNamespace(
            get_num_threads=lambda: state["threads"], set_num_threads=lambda count: state.update(threads=count)
        ),
    )
    watch = pace.Pace()
    for _ in range(100):
        state["now"] += step_s[state["threads"]]
        watch()
    assert state["threads"] == left
