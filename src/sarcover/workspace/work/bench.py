"""What a job's work is given: its order, its files, and the questions that it has asked so far."""

import re
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

from sarcover.core.errors import MismatchError, OutputError, SarcoverError
from sarcover.core.notes import without_notes
from sarcover.io.stored import Stored
from sarcover.rasters.scene import Scene
from sarcover.rasters.stack import Sensor
from sarcover.sensors.image import read_scene
from sarcover.sensors.joining import join
from sarcover.sensors.optical.reading import read_optical
from sarcover.workspace import placement, stored
from sarcover.workspace.home import NO_ROOM
from sarcover.workspace.results import Choice, Question
from sarcover.workspace.studio.edited import Patches
from sarcover.workspace.tables import Record
from sarcover.workspace.work import wording
from sarcover.workspace.work.questions import QUESTIONS, checked


@dataclass
class Bench:
    """Whatever is left in `out` is published. `patches` are the edits of each layer in the order.

    `aliases` are what the user calls the files that the job itself has made.
    """

    root: Path
    out: Path
    order: Record
    patches: dict[str, Patches]
    questions: dict[str, Question] = field(default_factory=dict)
    aliases: dict[str, str] = field(default_factory=dict)

    def paths(self, role: str) -> list[Path]:
        return [self.root / entry["file"] for entry in self.order["files"].get(role, ())]

    def path(self, role: str) -> Path:
        return self.paths(role)[0]

    def name(self, role: str) -> str:
        """What the user calls the file."""
        return self.order["files"][role][0]["name"]

    def opened(self, view: Record) -> Stored:
        return stored.opened(self.root, view, self.patches.get(view["id"], {}))

    def sensor(self, view: Record) -> Sensor:
        """A stored image. What there was to note of it was noted when it was added."""
        with without_notes():
            return (read_scene if view.get("kind", "sar") == "sar" else read_optical)(self.opened(view))

    def scene(self, view: Record) -> Scene:
        """Any stored scene. An optical one is a stack of one sensor."""
        if "sensors" in view:
            sensors = {own["sensor"]: self.sensor(own) for own in view["sensors"]}
            return join(sensors, view["name"], placement.as_grid(view["grid"]))
        sensor = self.sensor(view)
        return sensor if isinstance(sensor, Scene) else join({view["kind"]: sensor}, view["name"])

    def scratch(self, name: str) -> Path:
        """A folder for what is not published."""
        (folder := self.out.with_name(name)).mkdir(exist_ok=True)
        return folder

    def options(self, about: str) -> dict[str, Any]:
        return checked(self.order["answers"], about)

    def ask(self, key: str, choices: dict[str, str] | None = None, **changes: Any) -> Question:
        """Put a question in the form."""
        asked = QUESTIONS[key]
        offered = [Choice(value=value, label=label) for value, label in (choices or asked.choices).items()]
        texts = {"about": asked.about, "title": asked.title, "help": asked.help, "advanced": asked.advanced}
        self.questions[key] = Question(key=key, choices=offered, **texts | changes)
        return self.questions[key]

    def asked(self, problem: SarcoverError | None = None) -> list[Question]:
        """The questions in their usual order, with those marked that could settle the problem."""
        for key in wording.questions_in(str(problem or "")):
            if key in self.questions:
                self.questions[key].needed, self.questions[key].advanced = True, False
        return [self.questions[key] for key in QUESTIONS if key in self.questions]

    def plain(self, message: object) -> str:
        """With no flag, no path of the server's, and each file under its user's name."""
        names = dict(self.aliases)
        for entry in (entry for own in self.order.get("files", {}).values() for entry in own):
            path = PurePosixPath(entry["file"])
            names |= {path.name: entry["name"], path.stem: PurePosixPath(entry["name"]).stem}
        root = re.escape(str(self.root))
        text = re.sub(rf" in {root}([/\\]\w+)+(?=[:,]|\.? )", "", str(message))
        text = re.sub(rf"(/vsizip/\{{)?{root}([/\\](uploads|store|scratch))([/\\]\w+(?=[/\\]))*[/\\]", "", text)
        text = wording.plain(text.replace(str(self.root), ""), in_form="answers" in self.order)
        pattern = "|".join(rf"\b{re.escape(name)}\b\}}?" for name in names)
        return re.sub(pattern, lambda match: names[match[0].rstrip("}")], text) if names else text

    def failure(self, error: SarcoverError) -> Record:
        questions = [question.model_dump() for question in self.asked(error)]
        outcome = {"questions": questions, "can_force": can_force(error)}
        no_room = isinstance(error, OutputError) and "disk has room" in str(error)
        return {"error": NO_ROOM if no_room else self.plain(error), "outcome": outcome}


def can_force(error: SarcoverError) -> bool:
    return isinstance(error, MismatchError) and "--force" in str(error)
