"""The verbs that study a raster by polygons."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from sarcover.cli.options import CLASSES, ENCODING, OVERWRITE, WORK, take
from sarcover.cli.registry import Output, verb
from sarcover.cli.verbs import Report

if TYPE_CHECKING:
    from sarcover.tasks.request import Outcome

Table = Annotated[Path | None, Option("-o", "--output", metavar="FILE", help="Write a .csv or a .gpkg.")]
Mask = Annotated[Path | None, Option(metavar="FILE", help="A cloud mask, if it does not lie beside the image.")]
Scores = Annotated[Path, Argument(metavar="SCORES", help="Likelihoods, such as those of predict --scores.")]
Inventory = Annotated[Path, Option(metavar="FILE", help="Polygons of the listed settlements.")]
Band = Annotated[str | None, Option(metavar="NAME", help="The band, by name or number.")]
Threshold = Annotated[float, Option(metavar="P", help="The least likelihood of a detection.")]
MinArea = Annotated[float, Option(metavar="HA", help="The least area of a detection.")]
Margin = Annotated[
    float | None,
    Option(metavar="METRES", help="Ground this near a listed settlement belongs to it. By default a patch's side."),
]


@verb(CLASSES, WORK, OVERWRITE)
def summarize(
    raster: Annotated[Path, Argument(metavar="RASTER")],
    zones: Annotated[Path | None, Option(metavar="FILE", help="Polygons to summarise one by one.")] = None,
    ring: Annotated[
        float | None, Option(metavar="METRES", help="Also summarise the ground this near each zone, and in no zone.")
    ] = None,
    kind: Annotated[
        str | None, Option("--as", metavar="classes|values", help="By default worked out from the raster.")
    ] = None,
    pixel_size: Annotated[
        float | None, Option(metavar="M", help="The pixel size of a raster with no georeference.")
    ] = None,
    mask: Mask = None,
    output: Table = None,
    **given: Any,
) -> "Outcome":
    """Give true hectares of each class, or statistics of values."""
    from sarcover.tasks.summarize import Summarize, run

    return run(
        Summarize(
            raster=raster,
            zones=zones,
            ring_m=ring,
            kind=kind,
            pixel_size_m=pixel_size,
            mask=mask,
            output=output,
            label_options=take(given, CLASSES),
            **take(given, OVERWRITE),
        )
    )


@verb(ENCODING, WORK, OVERWRITE)
def leads(
    scores: Scores,
    inventory: Inventory,
    output: Output,
    threshold: Threshold = 0.5,
    min_area: MinArea = 0.05,
    margin: Margin = None,
    band: Band = None,
    layer: Annotated[str | None, Option(metavar="NAME", help="The inventory's layer.")] = None,
    report: Report = None,
    **given: Any,
) -> "Outcome":
    """Rank likely settlements that an inventory lacks, as leads for a visit."""
    from sarcover.tasks.leads import Leads, run

    return run(
        Leads(
            scores=scores,
            inventory=inventory,
            output=output,
            threshold=threshold,
            min_area_ha=min_area,
            margin_m=margin,
            band=band,
            layer=layer,
            report=report,
            **take(given, ENCODING + OVERWRITE),
        )
    )


@verb(ENCODING, WORK, OVERWRITE)
def vulnerability(
    scores: Scores,
    context: Annotated[Path, Option(metavar="FILE", help="Polygons of neighbourhoods.")],
    field: Annotated[str | None, Option(metavar="NAME", help="The field that holds their two classes.")] = None,
    high: Annotated[str | None, Option(metavar="VALUE", help="Its value for high vulnerability.")] = None,
    low: Annotated[str | None, Option(metavar="VALUE", help="Its value for low vulnerability.")] = None,
    name_field: Annotated[str | None, Option(metavar="NAME", help="The field that names them.")] = None,
    layer: Annotated[str | None, Option(metavar="NAME", help="The context's layer.")] = None,
    inventory: Annotated[Path | None, Option(metavar="FILE", help="Polygons of the listed settlements.")] = None,
    threshold: Threshold = 0.5,
    min_area: MinArea = 0.05,
    margin: Margin = None,
    band: Band = None,
    report: Report = None,
    output: Table = None,
    **given: Any,
) -> "Outcome":
    """Set a likelihood map against neighbourhoods of high and low vulnerability."""
    from sarcover.tasks.vulnerability import Vulnerability, run

    return run(
        Vulnerability(
            scores=scores,
            context=context,
            field=field,
            high=high,
            low=low,
            name_field=name_field,
            layer=layer,
            inventory=inventory,
            threshold=threshold,
            min_area_ha=min_area,
            margin_m=margin,
            band=band,
            report=report,
            output=output,
            seed=given["seed"] or 0,
            **take(given, ENCODING + OVERWRITE),
        )
    )


@verb(ENCODING, WORK, OVERWRITE)
def heat(
    temperature: Annotated[Path, Argument(metavar="TEMPERATURE", help="A Landsat product, or any raster.")],
    inventory: Inventory,
    ring: Annotated[float, Option(metavar="METRES", help="The width of the ring.")] = 250,
    mask: Mask = None,
    band: Band = None,
    field: Annotated[str | None, Option(metavar="NAME", help="The field that names the settlements.")] = None,
    layer: Annotated[str | None, Option(metavar="NAME", help="The inventory's layer.")] = None,
    report: Report = None,
    output: Table = None,
    **given: Any,
) -> "Outcome":
    """Test whether settlements are warmer than the ground round them."""
    from sarcover.tasks.heat import Heat, run

    return run(
        Heat(
            temperature=temperature,
            inventory=inventory,
            ring_m=ring,
            mask=mask,
            band=band,
            field=field,
            layer=layer,
            report=report,
            output=output,
            **take(given, ENCODING + OVERWRITE),
        )
    )
