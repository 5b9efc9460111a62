import { useState } from "react";
import { useLocation } from "wouter";
import { api, at } from "../../api/client";
import type { Layer, PointsExport, Question, Sample } from "../../api/schema";
import { FileField } from "../../files/FileField";
import { type Answers, Questions } from "../../files/Questions";
import { useClearing } from "../../files/useClearing";
import { useSlot } from "../../files/useUploads";
import { follow, JobFailure } from "../../jobs/follow";
import { useExport } from "../../jobs/useExport";
import { count } from "../../text/format";
import { FormDialog } from "../../ui/Form";
import { optionsOf, SelectField, TextField } from "../../ui/fields";
import { useSample } from "./queries";

const FORMATS = { gpkg: "GeoPackage, for QGIS", csv: "CSV, for a spreadsheet", geojson: "GeoJSON" };

export function ImportPoints({ layer, zonesId }: { layer: Layer; zonesId?: string }) {
  const [, go] = useLocation();
  const slot = useSlot();
  const handOver = useClearing(slot);
  const [upload_id = ""] = slot.ids;
  const [asked, setAsked] = useState<{ upload_id: string; questions: Question[]; answers: Answers }>();
  const { questions = [], answers = {} } = asked?.upload_id === upload_id ? asked : {};
  async function add() {
    const form = { layer_id: layer.id, zones_id: zonesId, upload_id, answers };
    try {
      const job = await handOver(follow(api.POST("/api/samples/imports", { body: form })));
      go(`/sample/${job.sample_id}`);
    } catch (error) {
      if (error instanceof JobFailure) setAsked({ upload_id, questions: error.job.questions, answers });
      throw error;
    }
  }
  return (
    <FormDialog title="Upload points" submit="Add the points" action={add} disabled={!upload_id}>
      <p>
        Points that you downloaded here and filled in, or a sample that was drawn at random from this map's classes
        {zonesId && " inside the chosen zones"}. Points that were picked by hand give no valid estimate.
      </p>
      <FileField
        label="Points file"
        kind="labels"
        slot={slot}
        hint="A GeoPackage, GeoJSON, zipped shapefile, or a CSV table with lon and lat."
      />
      <Questions
        questions={questions}
        answers={answers}
        onChange={(changed) => setAsked({ upload_id, questions, answers: changed })}
      />
    </FormDialog>
  );
}

export function ExportPoints({ sample }: { sample: Sample }) {
  const [format, setFormat] = useState<PointsExport["format"]>("gpkg");
  const names = useSample(sample.id).data?.classes.map(({ name }) => name);
  const saving = useExport(() =>
    api.POST("/api/samples/{sample_id}/exports", { ...at({ sample_id: sample.id }), body: { format } }),
  );
  return (
    <FormDialog title="Download the points" submit="Download" action={() => saving.mutateAsync()}>
      <p>
        To check them elsewhere, or on the ground, fill in the column <strong>class</strong> and upload the file again.
        Leave the column <strong>key</strong> as it is: it records how each point was drawn.
      </p>
      {names && <p className="aside">Answer with one of these, or with ? if you cannot tell: {names.join(", ")}.</p>}
      <SelectField label="Format" value={format} options={optionsOf(FORMATS)} onChange={setFormat} />
    </FormDialog>
  );
}

export function MorePoints({ sample, onAdded }: { sample: Sample; onAdded: () => Promise<void> }) {
  async function add(points: number) {
    await follow(api.POST("/api/samples/{sample_id}/points", { ...at({ sample_id: sample.id }), body: { points } }));
    await onAdded();
  }
  return (
    <FormDialog title="Add more points" submit="Draw the points" action={(typed) => add(Number(typed("points")))}>
      <p>Your answers stay. Twice as many points in all make the ranges about 30% narrower.</p>
      <TextField label="More points" name="points" type="number" min={20} required defaultValue={sample.count} />
    </FormDialog>
  );
}

export function DeleteSample({ sample }: { sample: Sample }) {
  const remove = () => api.DELETE("/api/samples/{sample_id}", at({ sample_id: sample.id }));
  return (
    <FormDialog title="Delete the sample?" submit="Delete" danger action={remove}>
      <p>
        <strong>{sample.name}</strong> and its {count(sample.answered, "answer")} will be deleted. This cannot be
        undone.
      </p>
    </FormDialog>
  );
}
