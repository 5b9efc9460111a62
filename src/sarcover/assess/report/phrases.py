"""Images, features and learners, in the words of a paper."""

from collections.abc import Iterable, Mapping
from typing import Any

from sarcover.models.domain import Domain
from sarcover.models.recipe import Recipe
from sarcover.sensors.metadata import polarisation

_LEARNERS = {
    "forest": "a random forest of {trees:,} trees of depth up to {depth}",
    "extra-trees": "{trees:,} extremely randomised trees of depth up to {depth}",
    "boosting": "gradient-boosted trees ({trees:,} rounds, depth {depth}, learning rate {rate:g})",
    "gamma": "gamma maximum likelihood",
    "unet": "a U-Net with a {encoder} encoder",
    "block-cnn": "a small convolutional network on blocks of {block_px} pixels, voting within superpixels",
    "fusion": "a {encoder} network on patches of {patch_px} pixels",
}
_POOLING = {"pixels": "", "segments": "one class for each segment", "blend": "scores blended with those of segments"}
_WEIGHTS = {"none": "", "root": "square-root class weights", "balanced": "balanced class weights"}


def joined(phrases: Iterable[str], word: str = "and") -> str:
    """Each once, as a, b and c."""
    *rest, last = dict.fromkeys(phrases) or [""]
    return f"{', '.join(rest)} {word} {last}" if rest else last


def images_phrase(domain: Domain, simulated: bool) -> str:
    phrases = []
    for part in domain.parts.values():
        named = part.kind == "sar" and all(map(polarisation, part.bands))
        bands = "+".join(part.bands) if named else f"{len(part.bands)} band{'s' * (len(part.bands) > 1)}"
        facts = [bands, part.pixel_size_m and f"{part.pixel_size_m:.3g} m pixels"]
        kind = f"{part.kind} imagery"
        if part.kind == "sar":
            kind = f"{part.radar_band}-band SAR imagery" if part.radar_band else "SAR imagery"
            facts += ["uncalibrated" if part.quantity == "picture" else part.calibration]
            facts += [part.speckle_filter and f"filtered by {part.speckle_filter}"]
        phrases.append(f"{'simulated ' * simulated}{kind} ({', '.join(filter(None, facts))})")
    return " stacked with ".join(phrases)


def learner_phrase(
    recipe: Recipe, settings: Mapping[str, Any], domain: Domain, training: Mapping[str, Any] | None, title: str = ""
) -> str:
    """`training` is a network's record. With a `title`, it is one run of several, and the record is of one fold."""
    learner, extras = recipe.learner, []
    text = _LEARNERS[learner.kind].format(**settings)
    if learner.kind == "fusion" and sum(part.kind != "hyperspectral" for part in domain.parts.values()) > 1:
        extras.append(f"{settings['fusion']} fusion of the images")
    if settings.get("start"):
        extras.append("the starting weights of an earlier model")
    elif "weights" in settings:
        extras.append("random starting weights" if settings["weights"] == "none" else "pretrained weights")
    if training and not title:
        extras.append(f"{training['steps']:,} training steps")
    if training and training.get("cut_short"):
        extras.append("training cut to a time limit")
    if recipe.uses("class_weights"):
        extras.append(_WEIGHTS[recipe.sampling.class_weights])
    extras.append("one class for each given zone" if title.endswith("over zones") else _POOLING[recipe.pooling.unit])
    return text + f", with {joined(filter(None, extras))}" * any(extras) + f" (“{title}”)" * bool(title)


def features_phrase(recipe: Recipe, domain: Domain) -> str:
    own, kinds = recipe.features, {part.kind for part in domain.parts.values()}
    unfiltered = any(part.kind == "sar" and not part.speckle_filter for part in domain.parts.values())
    square = "{0} x {0}".format
    groups = {
        "db": "backscatter in dB",
        "divergence": f"speckle divergence ({square(own.divergence_window)})",
        "glcm": f"{len(own.glcm_measures)} GLCM textures ({square(own.glcm_window)}, {own.glcm_levels} levels)",
        "mean": f"mean power ({square(own.mean_window)})" if own.mean_window > 1 else "each pixel's power",
        "scales": f"multi-scale statistics ({joined((f'{end(own.scales_px):g}' for end in (min, max)), 'to')} pixels)",
        "segments": "segment statistics",
    }
    absent = set() if "sar" in kinds else {"db", "mean"} if "optical" in kinds else set(groups) - {"segments"}
    phrases = [groups[name] for name in own.features if name not in absent]
    phrases += ["optical bands"] * ("optical" in kinds)
    phrases += [f"up to {own.components} principal components of the spectra"] * ("hyperspectral" in kinds)
    filtered = unfiltered and recipe.uses("speckle") and own.speckle != "none"
    affected = joined(title for name, title in (("db", "dB"), ("glcm", "textures")) if name in own.features)
    return joined(phrases) + f", with the {own.speckle} speckle filter before {affected}" * filtered
