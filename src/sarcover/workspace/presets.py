"""The presets, for people who know no SAR."""

from importlib.util import find_spec
from typing import NamedTuple

from sarcover.core.errors import SettingError, listing


class Plain(NamedTuple):
    title: str
    description: str
    is_network: bool = False
    is_fusion: bool = False


PRESETS = {
    "default": Plain(
        "Recommended",
        "Looks at brightness and texture, near and far, and gives each patch of even ground one class. Quick, and the "
        "most accurate in most trials.",
    ),
    "forest": Plain(
        "Random forest",
        "Judges each pixel by the brightness and texture close round it. Its maps are grainier, but it can be tested "
        "on very small scenes.",
    ),
    "boosting": Plain("Boosted trees", "Like the random forest, with a smaller model that classifies faster."),
    "unet": Plain(
        "Neural network",
        "Learns shapes and patterns, such as blocks of buildings. Strong in towns, given plenty of labels and time.",
        True,
    ),
    "unet-paper": Plain(
        "Large neural network",
        "A larger network for a server with a graphics card. The server downloads its starting weights.",
        True,
    ),
    "block-cnn": Plain(
        "Small block network",
        "Judges squares of 32 pixels, and leaves ground blank where it is unsure. Needs large areas of each class.",
        True,
    ),
    "fusion-early": Plain(
        "Sensors together",
        "One network looks at a patch in all the images at once (early fusion). The quickest of the three.",
        True,
        True,
    ),
    "fusion-middle": Plain(
        "Sensors joined halfway",
        "A network looks at each image by itself, and what they see is joined halfway (middle fusion).",
        True,
        True,
    ),
    "fusion-late": Plain(
        "Sensors joined at the end",
        "Each image has a whole network of its own, and they decide together (late fusion). The slowest of the three.",
        True,
        True,
    ),
    "gamma-segments": Plain(
        "Brightness of patches", "Sorts patches of even ground by brightness alone. Good for fields and open water."
    ),
    "gamma-window": Plain(
        "Brightness of small squares", "Sorts each pixel by the mean brightness round it. Very quick, and grainy."
    ),
    "gamma-pixel": Plain(
        "Brightness of single pixels", "The simplest method, and the grainiest. Mainly something to compare with."
    ),
}


def require(preset: str) -> None:
    """That there is such a method, and that this server can run it."""
    if preset not in PRESETS:
        raise SettingError(f"There is no method {preset!r}. Choose from {listing(PRESETS, 20)}.")
    if reason := unavailable(preset):
        raise SettingError(reason)


def is_radar_only(preset: str) -> bool:
    return preset.startswith("gamma-")


def title_of(preset: str) -> str:
    return PRESETS[preset].title if preset in PRESETS else "Custom"


def unavailable(preset: str) -> str | None:
    """Why this server cannot run it."""
    if PRESETS[preset].is_network and not find_spec("segmentation_models_pytorch"):
        return "Neural networks are not installed on this server. Ask its administrator."
    return None
