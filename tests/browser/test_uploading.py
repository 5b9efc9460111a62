import numpy as np
from playwright.sync_api import expect

from tests.browser.visitor import JOB_MS
from tests.products import made
from tests.samples import base_power, half_polygons, halves, read_raster, write_raster


def test_an_unclear_class_field_is_a_question(officer, tmp_path):
    half_polygons(first=["Lake", "Wood"], second=["Wet", "Dry"]).to_file(tmp_path / "two.gpkg")
    officer.choose_images(write_raster(tmp_path / "unclear.tif", base_power(), ["VV"]), tmp_path / "two.gpkg")
    problem = officer.page.get_by_role("alert")
    expect(problem).to_contain_text("second", timeout=JOB_MS)
    expect(problem).not_to_contain_text("--")
    expect(officer.button("Add the scene")).to_be_disabled()
    officer.field("Class field").select_option("second")
    expect(officer.field("Classes")).to_contain_text("Wet")
    (labels,) = officer.add_scene("Answered")["layers"]
    assert {each["name"] for each in labels["classes"]} == {"Wet", "Dry"}

    officer.go("/data/scenes")
    officer.act("Answered", "Replace the labels")
    officer.field("Label file").set_input_files(tmp_path / "two.gpkg")
    officer.field("Class field").select_option("first")
    officer.confirm("Save the labels")
    assert {each["name"] for each in officer.api(f"/layers/{labels['id']}")["classes"]} == {"Lake", "Wood"}


def test_a_grid_of_the_wrong_size_is_refused_and_the_right_one_taken(officer, tmp_path):
    np.savetxt(tmp_path / "short.csv", halves((50, 64)), "%d", ",")
    np.savetxt(tmp_path / "whole.csv", halves(), "%d", ",")
    officer.choose_images(write_raster(tmp_path / "grid.tif", base_power(), ["VV"]), tmp_path / "short.csv")
    for size in "50", "64":
        expect(officer.page.get_by_role("alert")).to_contain_text(size, timeout=JOB_MS)
    expect(officer.button("Add the scene")).to_be_disabled()
    officer.button("Remove short.csv").click()
    officer.field("Label file").set_input_files(tmp_path / "whole.csv")
    expect(officer.field("Classes")).to_contain_text("50.0%")
    assert officer.add_scene("Gridded")["labelled"]


def test_an_upload_goes_on_from_where_it_was_cut(officer, tmp_path):
    power = base_power((600, 600))
    image, offsets = write_raster(tmp_path / "long.tif", power, ["VV"]), []

    def pass_only_the_first_chunk(route):
        if route.request.method == "PATCH":
            offsets.append(int(route.request.headers["upload-offset"]))
        (route.abort if cut and any(offsets) else route.continue_)()

    cut = True
    officer.expected.append("ERR_FAILED")
    officer.page.route("**/api/uploads/*", pass_only_the_first_chunk)
    officer.choose_images(image)
    officer.sees("The connection was lost")
    officer.page.reload()
    cut = False
    officer.choose_images(image)
    officer.add_scene("Resumed")
    assert offsets == [0, 2**20, 2**20]
    officer.go("/data/scenes")
    officer.act("Resumed", "Export")
    assert np.allclose(read_raster(officer.download("GeoTIFF")), power, rtol=1e-3)


def test_a_model_that_does_not_fit_says_why_before_any_job(officer, tmp_path):
    officer.choose_images(write_raster(tmp_path / "other.tif", base_power(), ["HV"]))
    officer.add_scene("Cross")
    officer.start("Classify", "Cross")
    officer.dialog.get_by_role("radio", name="Two halves").check()
    verdict = officer.dialog.locator(".notice").inner_text(timeout=JOB_MS)
    assert verdict.startswith("It does not fit Cross") and "VV" in verdict and "HV" in verdict
    expect(officer.dialog).not_to_contain_text("--")
    expect(officer.button("Classify 1 scene")).to_be_disabled()


def test_a_model_of_another_wavelength_is_used_only_when_the_user_insists(officer, tmp_path):
    officer.choose_images(write_raster(tmp_path / "long.tif", base_power(), ["VV"]))
    officer.field("Radar band").select_option("L", timeout=JOB_MS)
    officer.add_scene("Longer waves")
    officer.start("Classify", "Longer waves")
    officer.dialog.get_by_role("radio", name="Two halves").check()
    officer.sees("It does not fit Longer waves", JOB_MS)
    expect(officer.button("Classify 1 scene")).to_be_disabled()
    officer.dialog.get_by_role("checkbox", name="Go ahead anyway").check()
    officer.confirm("Classify 1 scene")
    expect(officer.row("Longer waves")).to_contain_text("Classified", timeout=JOB_MS)


def test_a_cancelled_dialog_leaves_no_upload_behind(officer, tmp_path):
    np.savetxt(tmp_path / "unwanted.csv", halves(), "%d", ",")
    officer.go("/data/scenes")
    officer.act("Halves", "Replace the labels")
    officer.field("Label file").set_input_files(tmp_path / "unwanted.csv")
    expect(officer.button("Save the labels")).to_be_enabled(timeout=JOB_MS)
    with officer.page.expect_response(lambda response: response.request.method == "DELETE") as deleted:
        officer.confirm("Cancel")
    assert "/api/uploads/" in deleted.value.url
    assert deleted.value.ok


def test_a_vendors_zip_asks_for_heights_and_fills_in_its_details(officer, tmp_path):
    officer.choose_images(made.zipped(made.sentinel1(tmp_path)))
    expect(officer.page.get_by_role("alert")).to_contain_text("heights", timeout=JOB_MS)
    officer.field("File of heights").set_input_files(made.dem(tmp_path / "dem.tif", 0))
    expect(officer.field("Date")).to_have_value("2021-06-01", timeout=JOB_MS)
    expect(officer.field("Radar band")).to_have_value("C")
    expect(officer.field("Polarisation of channel 2")).to_have_value("VH")
    officer.button("Discard").click()
    officer.sees("Drop images here")
