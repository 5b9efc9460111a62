import { useState } from "react";
import { api } from "../../api/client";
import type { Question } from "../../api/schema";
import { FileField } from "../../files/FileField";
import { type Answers, Questions } from "../../files/Questions";
import { useClearing } from "../../files/useClearing";
import { useSlot } from "../../files/useUploads";
import { follow, JobFailure } from "../../jobs/follow";
import { FormDialog } from "../../ui/Form";

export function ZonesDialog({ onAdded }: { onAdded: (zonesId: string) => void }) {
  const slot = useSlot();
  const handOver = useClearing(slot);
  const [upload_id = ""] = slot.ids;
  const [questions, setQuestions] = useState<Question[]>([]);
  const [answers, setAnswers] = useState<Answers>({});
  async function add() {
    try {
      const job = await handOver(follow(api.POST("/api/zones/imports", { body: { upload_id, answers } })));
      onAdded(job.zones_id ?? "");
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
    <FormDialog title="Upload zones" submit="Add and measure" action={add} disabled={!upload_id}>
      <p>Zones are the areas that you report on, such as a park's boundary or its districts.</p>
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
