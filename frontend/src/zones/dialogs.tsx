import { useState } from "react";
import { api, at } from "../api/client";
import type { Question, Zones } from "../api/schema";
import { FileField } from "../files/FileField";
import { type Answers, Questions } from "../files/Questions";
import { useClearing } from "../files/useClearing";
import { useSlot } from "../files/useUploads";
import { follow, JobFailure } from "../jobs/follow";
import { FormDialog } from "../ui/Form";

const PURPOSES = {
  measure: ["Upload zones", "Zones are the areas that you report on, such as a park's boundary or its districts."],
  any: ["Upload zones", "An inventory, context polygons, or any areas that you report on."],
  inventory: [
    "Upload an inventory",
    "The outline of each place that is known already, such as the listed settlements. It needs no columns.",
  ],
  context: [
    "Upload context polygons",
    "Districts or neighbourhoods, with a column that says which are of high and of low vulnerability.",
  ],
} as const;

export type Purpose = keyof typeof PURPOSES;

/** With `stays`, it is for `onAdded` to close it, or to open another dialog. */
type Props = { purpose: Purpose; onAdded?: (zonesId: string) => void; stays?: boolean };

export function ZonesDialog({ purpose, onAdded, stays }: Props) {
  const [title, lead] = PURPOSES[purpose];
  const slot = useSlot();
  const handOver = useClearing(slot);
  const [upload_id = ""] = slot.ids;
  const [questions, setQuestions] = useState<Question[]>([]);
  const [answers, setAnswers] = useState<Answers>({});
  async function add() {
    try {
      const job = await handOver(follow(api.POST("/api/zones/imports", { body: { upload_id, answers } })));
      onAdded?.(job.zones_id ?? "");
    } catch (error) {
      if (error instanceof JobFailure) setQuestions(error.job.questions);
      throw error;
    }
  }
  function choose(files: File[]) {
    slot.choose(files);
    setQuestions([]);
    setAnswers({});
  }
  return (
    <FormDialog
      title={title}
      submit={purpose === "measure" ? "Add and measure" : "Add"}
      action={add}
      {...(stays && { onDone: undefined })}
      disabled={!upload_id}
    >
      <p>{lead}</p>
      <FileField
        label="Zones file"
        kind="zones"
        slot={{ ...slot, choose }}
        hint="Polygons in a GeoPackage, GeoJSON or a zipped shapefile."
      />
      <Questions questions={questions} answers={answers} onChange={setAnswers} />
    </FormDialog>
  );
}

export function DeleteZones({ zones: { id, name } }: { zones: Zones }) {
  return (
    <FormDialog
      title="Delete the zones?"
      submit="Delete"
      danger
      action={() => api.DELETE("/api/zones/{zones_id}", at({ zones_id: id }))}
    >
      <p>
        <strong>{name}</strong> will be deleted. This cannot be undone.
      </p>
    </FormDialog>
  );
}
