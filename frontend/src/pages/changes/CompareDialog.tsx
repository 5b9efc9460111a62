import { useEffect, useRef, useState } from "react";
import { useLocation } from "wouter";
import { api } from "../../api/client";
import { useLayers, useScenes } from "../../api/queries";
import type { ChangeDraft, Job } from "../../api/schema";
import { follow } from "../../jobs/follow";
import { JobProgress } from "../../jobs/JobProgress";
import { day } from "../../text/format";
import { FormDialog } from "../../ui/Form";
import { ChoiceCard, SelectField } from "../../ui/fields";
import { Notice } from "../../ui/Notice";
import { ZonesField } from "../../zones/fields";
import { AreaCodeField, DoubtedField, LeastAreaField } from "./fields";
import { numberOrNull, reviewPath } from "./words";

const KINDS = [
  ["scenes", "Two radar scenes", "Finds ground that became brighter or darker, as when it is built on or flooded."],
  ["maps", "Two maps", "Says which class became which. It is best if one model made both."],
] as const;
const FALSE_ALARMS = [
  ["0.00001", "Fewer: 1 ha in 100,000, which misses faint change"],
  ["0.001", "Usual: 1 ha in 1,000"],
  ["0.01", "More: 1 ha in 100, which finds fainter change"],
] as const;
const LISTED = 200;

export function CompareDialog() {
  const [kind, setKind] = useState<ChangeDraft["kind"]>("scenes");
  const [code, setCode] = useState("");
  const [picked, setPicked] = useState({ before: "", after: "" });
  const [zones, setZones] = useState("");
  const [falseAlarms, setFalseAlarms] = useState<(typeof FALSE_ALARMS)[number][0]>("0.001");
  const [job, setJob] = useState<Job>();
  const [, go] = useLocation();
  const isOpen = useOpen();
  const search = { area_code: code || undefined, order: "date", limit: LISTED } as const;
  const radar = { ...search, kind: "sar" };
  const scenes = useScenes(radar, kind === "scenes");
  const maps = useLayers({ ...search, kind: "map" }, kind === "maps");
  const { items = [], total = 0 } = (kind === "scenes" ? scenes.data : maps.data) ?? {};
  const after = items.find(({ id }) => id === picked.after) ?? items[0];
  const earlier = items.find(
    ({ date, area_code }) => area_code === after?.area_code && date !== null && date < (after.date ?? ""),
  );
  const before = items.find(({ id }) => id === picked.before) ?? earlier;
  const options = [
    ["", "Choose…"] as const,
    ...items.map(({ id, name, date }) => [id, `${day(date)} · ${name}`] as const),
  ];

  async function compare(typed: (name: string) => string) {
    const body = {
      kind,
      before_id: before?.id ?? "",
      after_id: after?.id ?? "",
      zones_id: zones || null,
      false_alarms: kind === "scenes" ? Number(falseAlarms) : null,
      with_doubted: !!typed("with_doubted"),
      min_area_ha: numberOrNull(typed("min_area_ha")),
    };
    const done = await follow(api.POST("/api/changes", { body }), { onChange: setJob }).finally(() =>
      setJob(undefined),
    );
    if (isOpen.current) go(reviewPath({ id: done.change_id ?? "" }));
  }

  return (
    <FormDialog
      title="Compare two dates"
      submit="Compare"
      action={compare}
      disabled={!before || !after}
      cancel={job ? "Go on in the background" : "Cancel"}
    >
      <fieldset className="choices" aria-label="What to compare">
        {KINDS.map(([value, title, help]) => (
          <ChoiceCard key={value} name="kind" checked={kind === value} onChange={() => setKind(value)}>
            <span>
              <strong>{title}</strong>
              <small>{help}</small>
            </span>
          </ChoiceCard>
        ))}
      </fieldset>
      <div className="pair">
        <AreaCodeField none="Any" value={code} onChange={setCode} />
        <ZonesField label="Only inside" none="Everywhere" value={zones} onChange={setZones} />
      </div>
      {total > LISTED && <Notice>These are the newest {LISTED}. Choose an area code to see others.</Notice>}
      <SelectField
        label="Before"
        value={before?.id ?? ""}
        options={options}
        onChange={(id) => setPicked({ before: id, after: after?.id ?? "" })}
      />
      <SelectField
        label="After"
        value={after?.id ?? ""}
        options={options}
        onChange={(id) => setPicked({ ...picked, after: id })}
      />
      <details>
        <summary>What counts as change</summary>
        <div className="stack">
          <LeastAreaField />
          {kind === "maps" && <DoubtedField value={false} />}
          {kind === "scenes" && (
            <SelectField
              label="False alarms"
              hint="Radar is grainy, so a little unchanged ground is marked by chance. This is how much you accept."
              value={falseAlarms}
              options={FALSE_ALARMS}
              onChange={setFalseAlarms}
            />
          )}
        </div>
      </details>
      {job && <JobProgress job={job} />}
    </FormDialog>
  );
}

/** Whether the component is still there, for work that outlasts it. */
function useOpen() {
  const open = useRef(true);
  useEffect(
    () => () => {
      open.current = false;
    },
    [],
  );
  return open;
}
