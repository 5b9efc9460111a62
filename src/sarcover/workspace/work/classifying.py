"""Checking scenes against a model, and mapping them."""

from sarcover.core.errors import SarcoverError
from sarcover.core.notes import collect_notes
from sarcover.labels.built_in import is_presence
from sarcover.labels.maps import read_map
from sarcover.models.model import Model
from sarcover.tasks import predict
from sarcover.workspace import stored
from sarcover.workspace.results import Fit
from sarcover.workspace.tables import Record
from sarcover.workspace.work import likelihood
from sarcover.workspace.work.bench import Bench, can_force
from sarcover.workspace.work.labelling import legend_record


def check_fit(bench: Bench) -> Record:
    model, fits = Model.load(bench.root / bench.order["model"]), []
    for view in bench.order["scenes"]:
        fits.append(fit := Fit(scene_id=view["id"]))
        scene = bench.scene(view)
        with collect_notes() as notes:
            try:
                model.conform(scene)
            except SarcoverError as error:
                fit.problem, fit.can_force = bench.plain(error), can_force(error)
        fit.notes, notes[:] = notes[:], []
    return {"fits": [fit.model_dump() for fit in fits]}


def classify(bench: Bench) -> Record:
    """A presence model's scores are kept too, as a likelihood."""
    presence = is_presence(Model.load(model := bench.root / bench.order["model"]).legend)
    request = predict.Predict(
        model=model,
        scene=bench.scene(bench.order["scene"]),
        output=bench.out / stored.CLASSES,
        scores=(scores := bench.scratch("scores") / stored.LIKELIHOOD if presence else None),
        trust=bench.out / stored.CONFIDENCE,
        uncertain=bench.order.get("uncertain"),
        force=bench.order["force"],
    )
    made = predict.run(request).data
    legend = legend_record(read_map(request.output).legend, [entry["pixels"] for entry in made["classes"]])
    if scores:
        likelihood.keep(scores, bench.out)
    return {"legend": legend, "has_likelihood": presence, "trust": made["trust"]}
