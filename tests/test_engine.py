from concurrent.futures import ThreadPoolExecutor
from threading import Event

import numpy as np
import pytest

import sarcover as sc
from sarcover import engine
from tests.samples import base_power


def test_tiles_cover_a_window_once():
    window, seen = sc.Window(-5, 7, 33, 50), np.zeros((33, 50), int)
    for tile in window.tiles(16):
        assert tile.row // 16 == (tile.bottom - 1) // 16
        seen[tile.within(window)] += 1
    assert (seen == 1).all()


def test_results_come_in_order_with_little_in_flight():
    started = []
    with sc.running(workers=2):
        for number, result in enumerate(engine.run(lambda item: started.append(item) or item, range(100), "Test")):
            assert result == number
            assert len(started) <= number + 6


def test_progress_counts_up_and_gives_the_time_left():
    seen = []
    with sc.running(progress=seen.append), engine.stage("Fold 1"):
        list(engine.run(str, range(4), "Work"))
    assert [(step.step, step.done, step.total) for step in seen] == [("Fold 1: work", done, 4) for done in range(5)]
    assert sc.Progress("", 1, 4, 10.0).left_s == 30
    assert (seen[0].left_s, seen[-1].left_s) == (None, 0)


def test_cancelling_stops_the_work_and_leaves_no_file(tmp_path):
    stack, cancel, seen = sc.compute_features(sc.read_scene(base_power())), Event(), []

    def progress(step):
        seen.append(step.done)
        if step.done == 2:
            cancel.set()

    with sc.running(block_px=8, progress=progress, cancel=cancel), pytest.raises(sc.CancelledError):
        stack.write(tmp_path / "f.tif")
    assert seen == [0, 1, 2]
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("preset", ["forest", "boosting"])
def test_training_can_be_cancelled(base_scene, base_labels, preset):
    cancel = Event()

    def progress(step):
        if step.step in ("Growing trees", "Boosting"):
            cancel.set()

    with sc.running(progress=progress, cancel=cancel), pytest.raises(sc.CancelledError):
        sc.Model.preset(preset).fit(base_scene, base_labels)


def test_a_worker_error_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        list(engine.run(lambda item: 1 / item, [3, 2, 0, 1], "Test"))


def test_any_executor_can_run_the_work():
    from threading import current_thread

    with ThreadPoolExecutor(1, "mine") as executor, sc.running(executor=executor):
        assert set(engine.run(lambda _: current_thread().name, range(3), "Test")) == {"mine_0"}
