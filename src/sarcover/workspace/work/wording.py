"""The library's messages, for someone in a browser: a flag becomes the title of its question, or goes."""

import re

from sarcover.workspace import stacks
from sarcover.workspace.presets import title_of
from sarcover.workspace.work.questions import QUESTIONS

_FLAG = re.compile(r"(?<![\w-])--(?:no-)?([a-z][a-z-]*)")
# Advice that would not survive word for word.
_REWRITES = [
    (r"--unlabelled VALUE or --unlabelled none", "--unlabelled"),
    (r"(--\S+)(?: 0)? (?:overrides|chooses otherwise|names another)\.", r"If that is wrong, change \1."),
    (r"Give --dem with a file.*", "Add a file of heights, or on flat ground, answer --dem."),
    (r", name them with --bands, or insist with --force", ", or edit the scene's polarisations"),
    (r"rename them with --bands", "edit the scene's polarisations"),
    (r"(Reorder them) with --bands (\S+),", r"\1 as \2 with --bands,"),
    (r"--dem-gaps sea|--no-denoise|--presence(?=\.)", lambda match: f"an answer to {match[0].split()[0]}"),
    (r"(--(?:unlabelled|nodata|legend)) none", r"\1 as “none”"),
    (r"--preset ([a-z-]+)", lambda match: f"the method “{title_of(match[1])}”"),
    (r"\b([Tt]he) preset ([a-z-]+)", lambda match: f"{match[1]} method “{title_of(match[2])}”"),
    (r", or give --set block_px=\S+?(?=,)", ""),
    (r"Name its code page with --encoding, such as [^.]*", "Choose the --encoding, or save it as UTF-8"),
    (r"Its fields: none\. Choose one with --field, or use", "It has no fields. Give"),
    (
        r"lacks the sensor (\w+) \(\w+\), which the model needs\..*",
        lambda match: (
            f"lacks the sensor “{stacks.title_of(match[1])}”, which the model needs. Stack it with such an "
            "image, or train a model without one."
        ),
    ),
    (r"Put its (product's|_udm2 file) there", "Add it under “Files that go with it”"),
    (r"a narrower --ring", "narrower surroundings"),
    (r"Raise --threshold \([^)]*\) or --min-area \([^)]*\)", "Raise the threshold"),
    (r"under --min-area", "under the least area"),
    (r"Give a smaller --patch", "Choose smaller patches"),
    (r" A scale tag overrides that \(gdal_edit -scale\)\.", ""),
    (r"Raise --max-minutes", "Give it more minutes"),
    (r"made by `sarcover train`", "that was downloaded from sarcover"),
    (r"(, in| to) the folder that TMPDIR names", ""),
    (r"needs the extra `deep`.*", "needs the neural networks, which this server lacks. Ask its administrator."),
    (r"add the scale tag \(gdal_edit[^)]*\)", "save them unscaled"),
    (r"^(\w+)(?= cannot be )", lambda match: f"--{match[1].replace('_', '-')}" if match[1] in QUESTIONS else match[1]),
]


def plain(message: str, in_form: bool = True) -> str:
    """Away from the form, a question comes with where it was asked."""
    where = "" if in_form else " on the upload page"
    sentences = re.split(r"(?<=[.?]) (?=[A-Z-])", _rewritten(message))
    kept = [text for text in sentences if "`" not in text and all(key in QUESTIONS for key in _keys(text))]
    titled = _FLAG.sub(lambda match: f"“{QUESTIONS[_keys(match[0])[0]].title}”{where}", " ".join(kept))
    # The first sentence gives the cause, so it stays even if only its flag can be dropped.
    return titled if kept[:1] == sentences[:1] else f"{_FLAG.sub(_bare, sentences[0])} {titled}".strip()


def questions_in(message: str) -> list[str]:
    """The keys of the questions that could settle it."""
    return [key for key in _keys(_rewritten(message)) if key in QUESTIONS]


def _rewritten(message: str) -> str:
    for pattern, replacement in _REWRITES:
        message = re.sub(pattern, replacement, message)  # type: ignore[call-overload]
    return message


def _keys(text: str) -> list[str]:
    return [flag.replace("-", "_") for flag in _FLAG.findall(text)]


def _bare(match: re.Match[str]) -> str:
    return match[1].replace("-", " ")
