"""What the studio is sent. Places are longitude and latitude, and `revision` is the one that a change was made from."""

from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from sarcover.workspace import limits
from sarcover.workspace.forms import Answers, Colour, Files, Form, Id, Line, Name, Position

Points = Annotated[list[Position], Field(min_length=1, max_length=20_000)]


class Brush(Form):
    """The pixels whose centres are within `radius_px` of the line through the points, and those under it."""

    kind: Literal["brush"]
    points: Points
    radius_px: float = Field(ge=0.5, le=256)


class Polygon(Form):
    """The pixels whose centres are inside."""

    kind: Literal["polygon"]
    points: Annotated[Points, Field(min_length=3)]


class Segment(Form):
    """The segment under a point. Level 0 is the finest."""

    kind: Literal["segment"]
    point: Position
    level: int = Field(ge=0)


class Step(Form):
    revision: int


class Edit(Step):
    """`paint` needs a `class_id`. `accept` takes the quick model's classes, and leaves alone what the user labelled.

    With the scene's `placement_revision`, an edit that was drawn before the image was moved is refused.
    """

    action: Literal["paint", "erase", "accept"]
    shape: Brush | Polygon | Segment = Field(discriminator="kind")
    class_id: int | None = None
    placement_revision: int | None = None


class NewClass(Step):
    name: Name
    colour: Colour | None = None


class Merge(Step):
    """With no `into`, the class is removed, and its ground is left unlabelled."""

    class_id: int
    into: int | None = None


class Source(Form):
    """One of: uploaded `files.labels`, a map or labels in the workspace, or V-World with the user's own key.

    `vworld_domain` is the site that the key was registered for, if any. It is sent to V-World, and never visited.
    """

    files: Files = Files()
    answers: Answers = {}  # noqa: RUF012
    layer_id: Id | None = None
    vworld_key: Annotated[str, StringConstraints(pattern=r"^\s*[\w-]{1,100}\s*$", strip_whitespace=True)] | None = None
    vworld_domain: Line = ""


class Assignment(Form):
    """Where a category goes. A `name` that no class has makes a new one, and none leaves the category out."""

    code: str = Field(max_length=10_000)
    name: Name | None = None
    colour: Colour | None = None


Assignments = Annotated[list[Assignment], Field(max_length=limits.CATEGORIES)]


class Import(Step):
    """`job_id` is the job that listed the categories.

    `fill` labels only ground that has no class, `cover` also what has one, and `replace` starts afresh.
    """

    job_id: Id
    assignments: Assignments
    mode: Literal["fill", "cover", "replace"] = "fill"


class TableDraft(Form):
    """It takes the place of the user's table of the same name."""

    name: Name
    assignments: Assignments
