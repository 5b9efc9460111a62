"""The fusion presets, with a tiny ResNet."""

import numpy as np
import pytest
import rasterio

import sarcover as sc
from tests.fusion.cities import TINY, city, f1

pytestmark = pytest.mark.usefixtures("deep")


def trained(preset, ground, **settings):
    return sc.Model.preset(preset, **TINY | settings).fit(ground.stack(), ground.labels())


def score(model, ground):
    return f1(model.predict(ground.stack()).to_numpy(), ground.truth)


@pytest.mark.parametrize("preset", ["fusion-early", "fusion-middle"])
def test_fusion_finds_what_needs_two_sensors(preset, first, second):
    assert score(trained(preset, first, sensors="sar,ms"), second) > 0.93


def test_late_fusion_does_too_and_one_sensor_cannot(late, first, second):
    assert score(late, second) > 0.93
    assert score(trained("fusion-late", first, sensors="ms"), second) < 0.7


def test_a_signal_in_the_cube_is_found_only_with_the_cube():
    one, other = city("spectral", 3), city("spectral", 4)
    assert score(trained("fusion-late", one, sensors="sar+hs"), other) > 0.93
    assert score(trained("fusion-late", one, sensors="sar", epochs=2), other) < 0.45


def test_the_cube_is_seen_at_its_own_pixels(late):
    assert late.describe()["settings"]["branches"] == [[1, 0], [4, 0], [16, 2]]


def test_the_class_map_is_patches_from_the_corner_and_the_likelihood_is_smooth(late, second, tmp_path):
    ragged = second._replace(sar=second.sar[:177, :170], ms=second.ms[:, :177, :170], hs=second.hs[:, :23, :22])
    late.predict(ragged.stack()).write_with(tmp_path / "map.tif", scores=tmp_path / "scores.tif")
    mapped = sc.read_map(tmp_path / "map.tif").to_numpy()
    assert not mapped.mask.any()
    assert np.array_equal(mapped, mapped[::16, ::16].repeat(16, 0).repeat(16, 1)[:177, :170])
    assert f1(mapped, second.truth[:177, :170]) > 0.9
    with rasterio.open(tmp_path / "scores.tif") as file:
        assert (file.descriptions, file.tags()["patch_m"]) == (("Present",), "48.0")
        scores = file.read(1)
    assert 0 <= scores.min() < 0.1 < 0.9 < scores.max() <= 1
    assert max(np.abs(np.diff(scores, axis=axis)).max() for axis in (0, 1)) < 0.21
    assert np.mean((scores[8::16, 8::16] > 0.5) == mapped[8::16, 8::16]) > 0.97


def test_a_patch_that_is_partly_clouded_is_judged_on_the_rest(late, second):
    ms = second.ms.copy()
    ms[:, np.arange(192) % 16 < 7] = np.nan
    ms[:, :16, :15] = np.nan
    mapped = late.predict(second._replace(ms=ms).stack()).to_numpy()
    hidden = np.isnan(ms[0])
    hidden[:16, :16] = True
    assert np.array_equal(mapped.mask, hidden)
    assert f1(mapped, second.truth & ~hidden) > 0.9


def test_it_maps_alike_when_saved_and_in_any_blocks(late, second, tmp_path):
    late.save(tmp_path / "model")
    with sc.running(block_px=45, workers=2):
        scores = sc.Model.load(tmp_path / "model").predict(second.stack()).scores.to_numpy()
    assert np.array_equal(scores, late.predict(second.stack()).scores.to_numpy())
    assert late.export(tmp_path / "model.onnx") < 1e-3


def test_it_takes_several_classes_and_one_plain_scene():
    from tests.samples import patchwork

    model = sc.Model.preset("fusion-early", **TINY | {"patch_px": 8}).fit(*patchwork(192))
    power, truth = patchwork(192, seed=1)
    assert np.mean(model.predict(power).to_numpy() == truth) > 0.95
    assert model.predict(power).scores.names == ["1", "2", "3"]


def test_positives_too_small_for_any_patch_are_refused(first):
    labels = sc.read_labels(first.area([5, 90], [5, 90], [8, 93], [8, 93]), first.grid, presence=True)
    with pytest.raises(sc.LabelError, match="No patch of 16 x 16 pixels counts as Present"):
        sc.Model.preset("fusion-late", **TINY).fit(first.stack(), labels)


def test_the_encoder_is_resnet_18_less_the_taps_that_see_only_padding(tmp_path):
    from copy import deepcopy

    import safetensors.torch
    import timm
    import torch

    from sarcover.models.nets import architectures, pretrained

    plain = timm.create_model("resnet18", zero_init_last=False).eval()
    safetensors.torch.save_file(plain.state_dict(), tmp_path / "weights.safetensors")
    inputs = torch.randn(8, 3, 32, 32)
    for stage in "late", "middle":
        settings = sc.Model.preset(
            f"fusion-{stage}", weights=tmp_path / "weights.safetensors", branches=[(3, 0), (3, 0)]
        ).recipe.learner
        network = architectures.build(settings, 6, 2).eval()
        pretrained.load_encoder(network, settings)
        encoder = network.encoders[1] if stage == "late" else torch.nn.Sequential(network.encoders[1], network.joint[1])
        assert torch.allclose(encoder(inputs), plain.forward_features(inputs), atol=1e-3, rtol=1e-3)
        assert torch.allclose(
            encoder.train()(inputs), deepcopy(plain).train().forward_features(inputs), atol=0.02, rtol=0.02
        )
        assert sum(own.numel() for own in encoder.parameters()) < 5e6


def test_asking_for_scores_changes_no_class_beside_zones(late, second, tmp_path):
    mapped = late.predict(second.stack(), zones=second.area(0, 0, 40, 40))
    mapped.write_with(tmp_path / "map.tif", trust=tmp_path / "trust.tif")
    np.testing.assert_array_equal(sc.read_map(tmp_path / "map.tif").to_numpy(), mapped.to_numpy())
