import { type ReactNode, useState } from "react";
import { api } from "../../api/client";
import type { Job, Question } from "../../api/schema";
import { CornerFields, type TypedCorner } from "../../catalogue/CornerFields";
import { type Details, SceneFields } from "../../catalogue/SceneFields";
import { FileField, TransferRow } from "../../files/FileField";
import { LabelFields } from "../../files/LabelFields";
import { type Answers, Questions } from "../../files/Questions";
import { usePreview } from "../../files/usePreview";
import { useSlot } from "../../files/useUploads";
import { cancelJob, follow } from "../../jobs/follow";
import { JobProgress } from "../../jobs/JobProgress";
import { Form } from "../../ui/Form";
import { Check } from "../../ui/fields";
import { Notice } from "../../ui/Notice";
import { useAction } from "../../ui/useAction";
import { PreviewCard } from "./PreviewCard";
import type { Pair } from "./pairing";

export function SceneForm({ pair, onEnd }: { pair: Pair<File>; onEnd: (sceneId?: string | null) => void }) {
  const slots = [
    useSlot(pair.image),
    useSlot(pair.beside),
    useSlot(pair.labels),
    useSlot(pair.legend),
    useSlot(),
    useSlot(),
  ] as const;
  const [image, beside, labels, legend, dem, area] = slots;
  const [answers, setAnswers] = useState<Answers>({});
  const [typed, setTyped] = useState({ corners: null as TypedCorner[] | null, begun: false });
  const [edits, setEdits] = useState<Details>({});
  const [job, setJob] = useState<Job>();
  const cancel = useAction(cancelJob);

  const labelFiles = labels.ids[0] ? { labels: labels.ids[0], legend: legend.ids[0] } : {};
  const files = { image: image.ids[0], beside: beside.ids, dem: dem.ids, area: area.ids[0], ...labelFiles };
  const draft = { files, answers, corners: typed.corners };
  const seen = usePreview(slots.every((slot) => slot.ready) ? draft : null);
  const found = seen.preview?.image;
  const name = pair.image.name.replace(/\.[^.]+$/, "");
  const known = {
    kind: "sar" as const,
    name,
    area_code: "",
    date: null,
    radar_band: null,
    bands: [],
    polarisations: [],
    ...found,
  };
  // Polarisations that were chosen for other bands no longer apply.
  if (edits.polarisations && found && edits.polarisations.length !== found.bands.length) {
    const { polarisations: _, ...others } = edits;
    setEdits(others);
  }
  const cornersLacking = typed.begun && !typed.corners;
  const about = (...kinds: Question["about"][]) =>
    seen.preview?.questions.filter((question) => kinds.includes(question.about)) ?? [];

  async function add(field: (name: string) => string) {
    const body = { ...draft, name, ...edits, area_code: edits.area_code ?? "", shared: Boolean(field("shared")) };
    const done = await follow(api.POST("/api/scenes", { body }), { onChange: setJob }).finally(() => setJob(undefined));
    onEnd(done.scene_id);
  }
  function discard() {
    for (const transfer of slots.flatMap((slot) => slot.transfers)) transfer.discard();
    onEnd();
  }
  function chooseLabels(chosen: File[]) {
    labels.choose(chosen);
    const stale = about("labels").map(({ key }) => key);
    setAnswers(Object.fromEntries(Object.entries(answers).filter(([key]) => !stale.includes(key))));
  }

  return (
    <div className="upload">
      <Form
        submit="Add the scene"
        action={add}
        cancel={job ? "Stop" : "Discard"}
        onCancel={job ? () => cancel.mutate(job) : discard}
        disabled={!seen.ready || cornersLacking}
      >
        <fieldset className="stack" disabled={Boolean(job)}>
          <Step title="Image">
            {image.transfers.map((transfer) => (
              <TransferRow key={transfer.key} transfer={transfer} />
            ))}
            {(beside.transfers.length > 0 || (seen.preview && found?.kind !== "sar" && !about("product").length)) && (
              <FileField
                label="Files that go with it"
                kind="beside"
                slot={beside}
                multiple
                hint="Its cloud mask (udm2, QA_PIXEL or SCL), its metadata (MTL), an ENVI header or further bands."
              />
            )}
            {(found?.is_product || about("product").length > 0) && (
              <>
                <FileField
                  label="File of heights"
                  kind="dem"
                  slot={dem}
                  multiple
                  hint="A digital elevation model (DEM) of the area, in one file or several."
                />
                <FileField
                  label="Area to keep (optional)"
                  kind="area"
                  slot={area}
                  hint="A file with the boundary of your area."
                />
              </>
            )}
            <Questions questions={about("image", "product")} answers={answers} onChange={setAnswers} />
          </Step>
          {found && (!found.has_georeference || typed.begun) && (
            <Step
              title="Position"
              lead="This image does not say where it lies. Type its corners now, or place it later."
            >
              <CornerFields onChange={(corners, begun) => setTyped({ corners, begun })} />
            </Step>
          )}
          <Step
            title="Labels (optional)"
            lead="Ground whose class you know. You need labels only to train a model, and can draw them later."
          >
            <LabelFields labels={{ ...labels, choose: chooseLabels }} legend={legend} />
            <Questions questions={about("labels")} answers={answers} onChange={setAnswers} />
          </Step>
          <Step title="Details" lead="Filled in from the file where it has them.">
            <SceneFields known={known} edits={edits} onChange={setEdits} />
            <Check
              role="switch"
              name="shared"
              label="Share with the other users"
              hint={labels.transfers.length > 0 && "Only the image. Its labels stay private until you share them."}
            />
          </Step>
        </fieldset>
        {cornersLacking && <Notice>Type the rest of the corners, or clear them to place the image later.</Notice>}
        {job && <JobProgress job={job} />}
      </Form>
      <PreviewCard seen={seen} withLabels={labels.ids.length > 0} />
    </div>
  );
}

function Step({ title, lead, children }: { title: string; lead?: string; children: ReactNode }) {
  return (
    <section className="card stack">
      <div>
        <h2>{title}</h2>
        {lead && <p className="aside">{lead}</p>}
      </div>
      {children}
    </section>
  );
}
