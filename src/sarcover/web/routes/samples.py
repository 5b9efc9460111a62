"""Samples, their answers, and the estimates from them. No route says which class the map gives a point."""

from fastapi import APIRouter

from sarcover.web import present, schemas
from sarcover.web.gate import Signed
from sarcover.workspace.samples import answers, designs, estimates, forms, results
from sarcover.workspace.tables.samples import Sample

router = APIRouter(prefix="/samples")


@router.get("")
def list_samples(caller: Signed, layer_id: str | None = None) -> list[results.Sample]:
    """With `layer_id`, those that lie on that map, whichever map they were drawn on."""
    with caller.reading() as desk:
        return [answers.summary(desk, row) for row in designs.own(desk, layer_id)]


@router.post("", status_code=202)
def draw_sample(caller: Signed, form: forms.SampleDraft) -> schemas.Job:
    with caller.writing() as desk:
        return present.job(desk, designs.draw(desk, form))


@router.post("/plans")
def plan_sample(caller: Signed, form: forms.SampleDraft) -> results.SamplePlan:
    """About how many points such a sample would have."""
    with caller.reading() as desk:
        return results.SamplePlan(points=designs.count_points(desk, form))


@router.post("/imports", status_code=202)
def import_sample(caller: Signed, form: forms.SampleImport) -> schemas.Job:
    with caller.writing() as desk:
        return present.job(desk, designs.bring_in(desk, form))


@router.get("/{sample_id}")
def read_sample(caller: Signed, sample_id: str) -> results.SamplePoints:
    with caller.reading() as desk:
        return answers.with_points(desk, desk.own(Sample, sample_id))


@router.delete("/{sample_id}", status_code=204)
def delete_sample(caller: Signed, sample_id: str) -> None:
    with caller.writing() as desk:
        desk.db.delete(desk.own(Sample, sample_id))


@router.post("/{sample_id}/points", status_code=202)
def enlarge_sample(caller: Signed, sample_id: str, form: forms.MorePoints) -> schemas.Job:
    with caller.writing() as desk:
        return present.job(desk, designs.enlarge(desk, desk.own(Sample, sample_id), form))


@router.put("/{sample_id}/answers")
def answer_point(caller: Signed, sample_id: str, form: forms.PointAnswer) -> results.Sample:
    with caller.writing() as desk:
        answers.save(desk, sample := desk.own(Sample, sample_id), form)
        desk.db.flush()
        return answers.summary(desk, sample)


@router.post("/{sample_id}/classes", status_code=201)
def add_sample_class(caller: Signed, sample_id: str, form: forms.SampleClassDraft) -> results.SampleClass:
    with caller.writing() as desk:
        return results.SampleClass(**answers.add_class(desk, desk.own(Sample, sample_id), form.name))


@router.post("/{sample_id}/exports", status_code=202)
def export_sample(caller: Signed, sample_id: str, form: forms.PointsExport) -> schemas.Job:
    with caller.writing() as desk:
        return present.job(desk, estimates.export_points(desk, desk.own(Sample, sample_id), form))


@router.post("/{sample_id}/estimates", status_code=202)
def estimate_areas(caller: Signed, sample_id: str, form: forms.EstimateDraft) -> schemas.Job:
    with caller.writing() as desk:
        return present.job(desk, estimates.estimate(desk, desk.own(Sample, sample_id), form))


@router.post("/{sample_id}/estimates/exports", status_code=202)
def export_estimate(caller: Signed, sample_id: str, form: forms.EstimateExport) -> schemas.Job:
    with caller.writing() as desk:
        return present.job(desk, estimates.export_estimate(desk, desk.own(Sample, sample_id), form))
