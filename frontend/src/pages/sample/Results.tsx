import { Download, Printer } from "lucide-react";
import { api, at } from "../../api/client";
import type { Estimate, EstimatedArea, Layer, Sample } from "../../api/schema";
import { useExport } from "../../jobs/useExport";
import { count, figure, percent } from "../../text/format";
import { MEANINGS } from "../../text/radar";
import { Button } from "../../ui/Button";
import { Swatch } from "../../ui/marks";
import { Notes, Notice } from "../../ui/Notice";
import { Loaded } from "../../ui/states";
import { useEstimate } from "./queries";
import { decimalsFor } from "./steps";

const LISTED = 30;

export function Results({ sample, layer, zonesId }: { sample: Sample; layer: Layer; zonesId?: string }) {
  const query = useEstimate(sample, layer, zonesId);
  const start = (format: "report" | "table") => () =>
    api.POST("/api/samples/{sample_id}/estimates/exports", {
      ...at({ sample_id: sample.id }),
      body: { layer_id: layer.id, zones_id: zonesId, format },
    });
  const [report, table] = [useExport(start("report")), useExport(start("table"))];
  return (
    <Loaded query={query} label="Estimating">
      {({ estimate, notes }) =>
        estimate && (
          <>
            {estimate.approximate && <Notice tone="warning">{MEANINGS.byHand}</Notice>}
            <Zones estimate={estimate} />
            <AreaTable rows={estimate.classes} estimate={estimate} title={zonesId && "All the sample's ground"} />
            <p>
              {count(estimate.points, "checked point")} corrected the map's errors. You can be 95% confident that each
              true area is within its range, so quote both. <Accuracy estimate={estimate} />
            </p>
            <p className="aside">{estimate.covers}</p>
            <Notes notes={notes} />
            <div className="pair">
              <Button icon={Printer} busy={report.isPending} onClick={() => report.mutate()}>
                Report to print
              </Button>
              <Button icon={Download} busy={table.isPending} onClick={() => table.mutate()}>
                Table
              </Button>
            </div>
          </>
        )
      }
    </Loaded>
  );
}

function Accuracy({ estimate: { overall_accuracy, overall_accuracy_range: range } }: { estimate: Estimate }) {
  if (!range) return null;
  const [low = 0, high = 1] = range;
  const ends = `${Math.floor(low * 100)} to ${Math.ceil(high * 100)}%`;
  return `The map is right on ${percent(overall_accuracy, 0)} of the ground that it gives a class (${ends}).`;
}

function Zones({ estimate }: { estimate: Estimate }) {
  const enough = estimate.zones.filter(({ classes }) => classes.length);
  const few = estimate.zones.length - enough.length;
  return (
    <>
      {enough.slice(0, LISTED).map(({ zone, points, classes }, index) => (
        <AreaTable key={index} rows={classes} estimate={estimate} title={`${zone} (${count(points, "point")})`} />
      ))}
      {enough.length > LISTED && <p>The table has {count(enough.length - LISTED, "more zone")}.</p>}
      {few > 0 && (
        <Notice>
          {count(few, "zone holds", "zones hold")} too few answered points for an estimate. A new sample is drawn inside
          the chosen zones.
        </Notice>
      )}
    </>
  );
}

function AreaTable({ rows, estimate, title }: { rows: EstimatedArea[]; estimate: Estimate; title?: string }) {
  return (
    <table className="numbers estimates" aria-label={title ? undefined : "Estimated hectares"}>
      {title && <caption>{title}</caption>}
      <thead>
        <tr>
          <th>Class</th>
          <th>Hectares</th>
          <th>95% range</th>
        </tr>
      </thead>
      <tbody>
        {rows
          .filter(({ area_ha, mapped_ha }) => area_ha || mapped_ha)
          .map(({ id, name, area_ha, area_range_ha: range, mapped_ha }) => {
            const text = (area: number) => figure(area, decimalsFor(range));
            return (
              <tr key={id}>
                <th scope="row">
                  <Swatch colour={estimate.legend.find((each) => each.id === id)?.colour ?? "transparent"} /> {name}
                  {mapped_ha !== null && <small>{text(mapped_ha)} on the map</small>}
                </th>
                <td>
                  <strong>{text(area_ha)}</strong>
                </td>
                <td>{range.map(text).join(" to ")}</td>
              </tr>
            );
          })}
      </tbody>
    </table>
  );
}
