import ast
import re
from pathlib import Path

import pytest

import sarcover
from sarcover.workspace.work.questions import QUESTIONS
from sarcover.workspace.work.wording import plain, questions_in


def messages():
    """Every text in the library that names a flag or a command, with X for what it fills in."""
    for path in Path(sarcover.__file__).parent.rglob("*.py"):
        if not {"cli", "web"} & set(path.parts) and path.name != "wording.py":
            nodes = list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
            parts = {id(part) for node in nodes if isinstance(node, ast.JoinedStr) for part in node.values}
            docstrings = {id(node.value) for node in nodes if isinstance(node, ast.Expr)}
            for node in nodes:
                if isinstance(node, ast.JoinedStr):
                    yield "".join(
                        getattr(part, "value", "") if isinstance(part, ast.Constant) else "X" for part in node.values
                    )
                elif (
                    isinstance(node, ast.Constant)
                    and isinstance(node.value, str)
                    and id(node) not in parts | docstrings
                ):
                    yield node.value


def test_no_message_names_a_flag_once_it_is_reworded():
    flagged = [text for text in messages() if re.search("--[a-z]| TMPDIR|pip install", text)]
    assert len(flagged) > 80
    assert [
        text for text in map(plain, flagged) if re.search("--[a-z]|TMPDIR|pip install|`sarcover", text) or not text
    ] == []


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("a.tif is L-band. Train a model. --force goes ahead all the same.", "a.tif is L-band. Train a model."),
        (
            "It has two fields: a; b. Choose one with --field.",
            "It has two fields: a; b. Choose one with “Class field”.",
        ),
        (
            "0 was taken as unlabelled. --unlabelled VALUE or --unlabelled none overrides.",
            "0 was taken as unlabelled. If that is wrong, change “Unlabelled value”.",
        ),
        ("Label larger areas, or use --preset unet.", "Label larger areas, or use the method “Neural network”."),
        ("2 ha is in patches under --min-area.", "2 ha is in patches under the least area."),
        ("north--south.tif is empty.", "north--south.tif is empty."),
    ],
)
def test_advice_keeps_its_sense(message, expected):
    assert plain(message) == expected


def test_nearly_each_question_stands_for_an_option(cli):
    flags = questions_in(cli.run("train", "--help").output)
    assert set(QUESTIONS) - set(flags) == {"anchor", "corrected", "sensor"}
