import { skipToken, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, at } from "../../../api/client";
import type { Job, Source, Studio } from "../../../api/schema";
import { LabelFields } from "../../../files/LabelFields";
import { PreviewProblem } from "../../../files/PreviewProblem";
import { type Answers, Questions } from "../../../files/Questions";
import { useClearing } from "../../../files/useClearing";
import { useSlot } from "../../../files/useUploads";
import { follow } from "../../../jobs/follow";
import { Dialog } from "../../../ui/Dialog";
import { optionsOf, Segmented } from "../../../ui/fields";
import { Notes } from "../../../ui/Notice";
import { Loading } from "../../../ui/states";
import { Mapping } from "./Mapping";
import { LayerSource, VWorldSource } from "./sources";

const KINDS = { file: "A file", layer: "This workspace", vworld: "Korea's land register" };

export function ImportDialog({ studio }: { studio: Studio }) {
  const [kind, setKind] = useState<keyof typeof KINDS>("file");
  const [labels, legend] = [useSlot(), useSlot()];
  useClearing(labels, legend);
  const [answers, setAnswers] = useState<Answers>({});
  const [layer_id, setLayerId] = useState("");
  const [vworld, setVworld] = useState<Source>();
  const sources = {
    file: labels.ids[0] && legend.ready && { files: { labels: labels.ids[0], legend: legend.ids[0] }, answers },
    layer: layer_id && { layer_id },
    vworld,
  };
  const source = sources[kind] || null;
  const query = useCategories(studio.scene.id, source);
  // The questions stay while an answer is tried, so that the form holds still.
  const [last, setLast] = useState<Job>();
  if (query.data && query.data !== last) setLast(query.data);
  // The table is what the user came for, so only the questions that must be answered stand before it.
  const questions = last?.categories?.questions.map((each) => ({ ...each, advanced: true })) ?? [];
  const found = query.data?.categories;
  const ready = found && !found.problem;

  function chooseLabels(chosen: File[]) {
    labels.choose(chosen);
    setAnswers({});
    setLast(undefined);
  }
  return (
    <Dialog wide title="Import labels">
      <Segmented label="Source" value={kind} options={optionsOf(KINDS)} onChange={setKind} />
      {kind === "file" && (
        <>
          {!source && (
            <p>Use any label file, Urban Atlas, WorldCover, an OpenStreetMap extract or a Korean cadastral file.</p>
          )}
          <div className="columns">
            <LabelFields labels={{ ...labels, choose: chooseLabels }} legend={legend} />
          </div>
          {source && <Questions questions={questions} answers={answers} onChange={setAnswers} />}
        </>
      )}
      {kind === "layer" && <LayerSource studio={studio} chosen={layer_id} onChoose={setLayerId} />}
      {kind === "vworld" && !ready && <VWorldSource placed={studio.placed} onAsk={setVworld} />}
      <PreviewProblem
        seen={{ error: query.error, retry: query.refetch, preview: found ?? undefined, working: query.isFetching }}
      />
      {query.isFetching && <Loading label="Reading the categories" />}
      <Notes notes={query.data?.notes ?? []} />
      {query.data && ready && <Mapping key={query.data.id} studio={studio} jobId={query.data.id} found={found} />}
    </Dialog>
  );
}

function useCategories(scene_id: string, source: Source | null) {
  return useQuery({
    queryKey: ["categories", scene_id, source],
    queryFn: source
      ? ({ signal }) =>
          follow(api.POST("/api/scenes/{scene_id}/studio/categories", { ...at({ scene_id }), body: source }), {
            signal,
          })
      : skipToken,
    staleTime: Infinity,
    gcTime: 0,
  });
}
