import { useState } from "react";
import type { Categories, Import, Job, Studio } from "../../../api/schema";
import { JobProgress } from "../../../jobs/JobProgress";
import { count } from "../../../text/format";
import { useDialog } from "../../../ui/Dialog";
import { Form } from "../../../ui/Form";
import { optionsOf, SelectField } from "../../../ui/fields";
import { Notice } from "../../../ui/Notice";
import { toast } from "../../../ui/Toasts";
import { editorOf } from "../saving/editor";
import { assign, type Choices, choicesOf } from "./assignments";
import { CategoryTable } from "./CategoryTable";
import { SavedTables } from "./SavedTables";

type Mode = NonNullable<Import["mode"]>;

const MODES: Record<Mode, string> = {
  fill: "Keep them, and fill in only unlabelled ground",
  cover: "Label over them where the two overlap",
  replace: "Remove them all, and start afresh",
};

/** Lets the user say which class each category goes to, and imports them so. */
export function Mapping({ studio, jobId, found }: { studio: Studio; jobId: string; found: Categories }) {
  const { close } = useDialog();
  const [choices, setChoices] = useState<Choices>({});
  const [mode, setMode] = useState<Mode>("fill");
  const [job, setJob] = useState<Job>();
  const { categories, scheme } = found;
  const assignments = assign(categories, choices, studio.classes);
  const made = new Set(assignments.flatMap(({ name }) => name ?? [])).size;

  async function bringIn() {
    await editorOf(studio.scene.id)
      .bringIn({ job_id: jobId, assignments, mode }, setJob)
      .finally(() => setJob(undefined));
    toast("The labels are imported. Look them over, and correct what differs from the image.");
  }
  if (!categories.length) return <Notice tone="warning">It has no labels on this scene's ground.</Notice>;
  return (
    <Form
      submit={`Import ${count(made, "class", "classes")}`}
      action={bringIn}
      onDone={close}
      onCancel={close}
      disabled={!made}
    >
      <div>
        <h3>
          {count(categories.length, "category", "categories")} found{scheme && ` (${scheme})`}
        </h3>
        <p className="aside">
          Give several the same name to join them in one class. Clear a name to leave its category out.
        </p>
      </div>
      {found.predicted && (
        <Notice>A model made this map, so its labels will be hatched as predictions, and never used to test.</Notice>
      )}
      <SavedTables assignments={assignments} onUse={(saved) => setChoices({ ...choices, ...choicesOf(saved) })} />
      <CategoryTable {...{ categories, choices, assignments }} classes={studio.classes} onChange={setChoices} />
      {studio.classes.some(({ pixels }) => pixels) && (
        <SelectField label="Your present labels" value={mode} options={optionsOf(MODES)} onChange={setMode} />
      )}
      {job && <JobProgress job={job} />}
    </Form>
  );
}
