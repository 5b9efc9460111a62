import { useState } from "react";
import { api, at } from "../api/client";
import type { Scene } from "../api/schema";
import { LabelFields } from "../files/LabelFields";
import { PreviewPicture } from "../files/PreviewPicture";
import { PreviewProblem } from "../files/PreviewProblem";
import { type Answers, Questions } from "../files/Questions";
import { useClearing } from "../files/useClearing";
import { usePreview } from "../files/usePreview";
import { useSlot } from "../files/useUploads";
import { follow } from "../jobs/follow";
import { FormDialog } from "../ui/Form";
import { Notes } from "../ui/Notice";
import { Loading } from "../ui/states";
import { pictureOf } from "./entries";

export function LabelsDialog({ scene }: { scene: Scene }) {
  const [labels, legend] = [useSlot(), useSlot()];
  const handOver = useClearing(labels, legend);
  const [answers, setAnswers] = useState<Answers>({});
  const present = scene.layers.find(({ kind, mine }) => kind === "labels" && mine);
  const files = { labels: labels.ids[0], legend: legend.ids[0] };
  const seen = usePreview(files.labels && legend.ready ? { files, answers, scene_id: scene.id } : null);
  const preview = files.labels ? seen.preview : undefined;
  const draft = { files, answers, revision: present?.revision ?? 0 };
  const save = () =>
    handOver(follow(api.PUT("/api/scenes/{scene_id}/labels", { ...at({ scene_id: scene.id }), body: draft })));
  function chooseLabels(chosen: File[]) {
    labels.choose(chosen);
    setAnswers({});
  }
  return (
    <FormDialog wide title={`Labels for ${scene.name}`} submit="Save the labels" action={save} disabled={!seen.ready}>
      <div className="columns">
        <div className="stack">
          <p>
            Labels mark ground whose class you know, for a model to learn from.
            {present && " The present labels stay in the history, and can be restored."}
          </p>
          <LabelFields labels={{ ...labels, choose: chooseLabels }} legend={legend} />
          {files.labels && <PreviewProblem seen={seen} />}
          <Questions questions={preview?.questions ?? []} answers={answers} onChange={setAnswers} />
          {seen.working && <Loading label="Reading the labels" />}
          {preview && <Notes notes={seen.notes} open />}
        </div>
        <div className="stack">
          <PreviewPicture picture={preview?.image?.picture ?? pictureOf(scene, 640)} labels={preview?.labels} />
        </div>
      </div>
    </FormDialog>
  );
}
