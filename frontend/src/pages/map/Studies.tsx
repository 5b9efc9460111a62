import { ChartColumn, type LucideIcon, MapPinned, Thermometer } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api } from "../../api/client";
import { useStudies } from "../../api/queries";
import type { Job, Layer, Scene } from "../../api/schema";
import { JobProgress } from "../../jobs/JobProgress";
import { useJob } from "../../jobs/useJob";
import { LOOKS } from "../../map/Shapes";
import { StudyDialog } from "../../studies/StudyDialog";
import { StudyList } from "../../studies/StudyList";
import { Button } from "../../ui/Button";
import { useDialog } from "../../ui/Dialog";
import { SettledField } from "../../ui/fields";
import { Notice } from "../../ui/Notice";
import { GradingFields, ZonesOrUpload } from "../../zones/fields";
import { Leads } from "./Leads";
import { type Overlays, useOverlays } from "./useOverlays";
import { ZoneOutlines } from "./ZoneOutlines";

/** A likelihood under the inventory and the context polygons, with its leads and its vulnerability study. */
export function LikelihoodStudies({ layer }: { layer: Layer }) {
  const overlays = useOverlays();
  const { inventory, context, grading, choose } = overlays;
  const [threshold, setThreshold] = useState("50");
  const studies = useStudies().data?.filter(({ layer_id }) => layer_id === layer.id) ?? [];
  const leads = studies.find(({ kind }) => kind === "leads");
  const shared = { layer_id: layer.id, inventory_id: inventory?.id, threshold: Number(threshold) / 100 };
  const graded = context && grading.high && grading.low;
  return (
    <>
      <InventoryField overlays={overlays} />
      <ZonesOrUpload
        label="Context polygons"
        purpose="context"
        none="None"
        value={context?.id}
        onChange={(contextId) => choose({ contextId })}
      />
      {context && <GradingFields zones={context} grading={grading} onChange={choose} />}
      <ZoneOutlines zonesId={context?.id} look="context" field={grading.field} high={grading.high} />
      <OutlineKey shown={{ inventory, vulnerable: context && grading.high, context, lead: leads }} />
      <details>
        <summary>Threshold: {threshold}%</summary>
        <SettledField
          label="Flag ground from this likelihood, in per cent"
          hint="The model's own threshold is 50. A lower one flags more ground, and more of it wrongly."
          type="number"
          min={1}
          max={99}
          value={threshold}
          onSettle={(text) => Number(text) >= 1 && Number(text) <= 99 && setThreshold(text)}
        />
      </details>
      <Runner
        icon={MapPinned}
        lacks={!inventory && "Choose an inventory, to look for what it lacks."}
        start={() => api.POST("/api/studies/leads", { body: { ...shared, inventory_id: inventory?.id ?? "" } })}
        quiet
      >
        Find leads
      </Runner>
      <Runner
        icon={ChartColumn}
        lacks={!graded && "Choose context polygons, and their values for high and low vulnerability."}
        start={() =>
          api.POST("/api/studies/vulnerability", { body: { ...shared, ...grading, context_id: context?.id ?? "" } })
        }
      >
        Run the vulnerability study
      </Runner>
      {leads && <Leads key={leads.id} studyId={leads.id} />}
      <StudyList studies={studies} brief />
    </>
  );
}

export function HeatStudies({ scene }: { scene: Scene }) {
  const overlays = useOverlays();
  const { inventory } = overlays;
  const [ring, setRing] = useState("250");
  const studies = useStudies().data?.filter(({ scene_id }) => scene_id === scene.id) ?? [];
  const draft = { scene_id: scene.id, inventory_id: inventory?.id ?? "", ring_m: Number(ring) };
  return (
    <>
      <h3>Are the settlements hotter than their surroundings?</h3>
      <InventoryField overlays={overlays} />
      <OutlineKey shown={{ inventory }} />
      <SettledField
        label="Surroundings, in metres"
        hint="Each settlement is set against a ring of this width round it."
        type="number"
        min={10}
        max={5000}
        value={ring}
        onSettle={setRing}
      />
      <Runner
        icon={Thermometer}
        lacks={!inventory && "Choose an inventory of the settlements."}
        start={() => api.POST("/api/studies/heat", { body: draft })}
      >
        Run the heat study
      </Runner>
      <StudyList studies={studies} brief />
    </>
  );
}

function InventoryField({ overlays: { inventory, choose } }: { overlays: Overlays }) {
  return (
    <>
      <ZonesOrUpload
        label="Inventory"
        purpose="inventory"
        none="None"
        value={inventory?.id}
        onChange={(inventoryId) => choose({ inventoryId })}
      />
      <ZoneOutlines zonesId={inventory?.id} look="inventory" />
    </>
  );
}

const OUTLINES = {
  inventory: "In the inventory",
  vulnerable: "High vulnerability",
  context: "Other context",
  lead: "Lead",
};
type Outline = keyof typeof OUTLINES;

function OutlineKey({ shown }: { shown: Partial<Record<Outline, unknown>> }) {
  const looks = (Object.keys(OUTLINES) as Outline[]).filter((look) => shown[look]);
  if (!looks.length) return null;
  return (
    <ul className="outlines" aria-label="Outlines">
      {looks.map((look) => (
        <li key={look}>
          <span style={{ borderColor: LOOKS[look].colour, outlineColor: LOOKS[look].casing }} /> {OUTLINES[look]}
        </li>
      ))}
    </ul>
  );
}

type Running = {
  icon: LucideIcon;
  lacks: string | false;
  start: () => Promise<{ data?: Job }>;
  /** The results are not opened when it ends. */
  quiet?: boolean;
  children: ReactNode;
};

function Runner({ icon, lacks, start, quiet, children }: Running) {
  const { open } = useDialog();
  const job = useJob(start);
  const onSuccess = ({ study_id }: Job) => !quiet && study_id && open(<StudyDialog studyId={study_id} />);
  return (
    <div className="field">
      <Button
        icon={icon}
        disabled={Boolean(lacks)}
        busy={job.isPending}
        onClick={() => job.mutate(undefined, { onSuccess })}
      >
        {children}
      </Button>
      {lacks && <small>{lacks}</small>}
      {job.running && <JobProgress job={job.running} />}
      {job.error && <Notice tone="error">{job.error.message}</Notice>}
    </div>
  );
}
