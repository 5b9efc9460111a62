"""What a backup must bring back, beyond the files that lie directly in a stored folder."""

from contextlib import closing

from sarcover.workspace import backup
from sarcover.workspace.home import Workspace
from tests.web.client import Person
from tests.web.server import Server


def test_an_experiments_maps_are_restored_from_their_folders(tmp_path, base_scene, base_labels):
    with Server(tmp_path / "live") as live, Person.joining(live) as person:
        form = {"scene_ids": [person.add_scene(base_scene, base_labels)["id"]], "presets": ["gamma-pixel"], "folds": 2}
        person.done("POST", "/experiments", form)
        with closing(Workspace(live.folder)) as home:
            backup.back_up(home, tmp_path / "backup.zip", False)
    backup.restore(tmp_path / "backup.zip", tmp_path / "restored")
    before, after = (
        {path.relative_to(store): path.read_bytes() for path in store.rglob("*") if path.is_file()}
        for store in (tmp_path / "live" / "store", tmp_path / "restored" / "store")
    )
    assert max(len(path.parts) for path in before) == 3
    assert after == before
