import { useMemo, useState } from "react";
import { useStudy } from "../../api/queries";
import type { StudyFindings } from "../../api/schema";
import { useMap, zoomTo } from "../../map/context";
import { polygonsOf } from "../../map/geometry";
import { type Shape, Shapes } from "../../map/Shapes";
import { Downloads } from "../../studies/Downloads";
import { count, hectares, percent, position } from "../../text/format";
import { Notice } from "../../ui/Notice";
import { Loaded } from "../../ui/states";

/** A lead is shown with the streets round it. */
const MARGIN = 0.35;

export function Leads({ studyId }: { studyId: string }) {
  return <Loaded query={useStudy(studyId)}>{(study) => <Ranked study={study} />}</Loaded>;
}

function Ranked({ study }: { study: StudyFindings }) {
  const map = useMap();
  const [chosen, setChosen] = useState<number>();
  const { leads, lead_count } = study;
  const shapes = useMemo(
    () =>
      leads.map(
        ({ rank, polygons }): Shape => ({
          geometry: polygonsOf(polygons),
          label: String(rank),
          look: rank === chosen ? "asked" : "lead",
        }),
      ),
    [leads, chosen],
  );
  return (
    <section className="stack" aria-label="Leads">
      <h3>{study.headline}</h3>
      <Notice tone="warning">{study.caution}</Notice>
      <Shapes shapes={shapes} z={3} />
      <ol className="leads">
        {leads.map(({ rank, area_ha, mean_likelihood, bounds, point: [lon = 0, lat = 0] }) => (
          <li key={rank}>
            <button
              type="button"
              aria-label={`Zoom to lead ${rank}`}
              aria-pressed={rank === chosen}
              onClick={() => {
                setChosen(rank);
                zoomTo(map, bounds, MARGIN);
              }}
            >
              <strong>{rank}</strong>
              <span>
                {hectares(area_ha)} ha, mean likelihood {percent(mean_likelihood, 0)}
                <small>{position(lon, lat)}</small>
              </span>
            </button>
          </li>
        ))}
      </ol>
      {lead_count > leads.length && (
        <p className="aside">The downloads have {count(lead_count - leads.length, "more lead")}.</p>
      )}
      <Downloads study={study} />
    </section>
  );
}
