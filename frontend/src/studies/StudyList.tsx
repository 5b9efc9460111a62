import { Trash2 } from "lucide-react";
import { Link } from "wouter";
import { api, at } from "../api/client";
import type { Study } from "../api/schema";
import { moment, sentence } from "../text/format";
import { Button, IconButton } from "../ui/Button";
import { useDialog } from "../ui/Dialog";
import { FormDialog } from "../ui/Form";
import { StudyDialog } from "./StudyDialog";

/** A `brief` list stands beside what the studies are of. */
export function StudyList({ studies, brief }: { studies: Study[]; brief?: boolean }) {
  const { open } = useDialog();
  if (!studies.length) return null;
  return (
    <ul className="rows" aria-label="Studies">
      {studies.map((study) => {
        const { id, kind, name, headline, created, layer_id, scene_id } = study;
        const place = layer_id ? `/map/layer/${layer_id}` : scene_id && `/map/scene/${scene_id}`;
        return (
          <li key={id}>
            <div>
              <Button look="link" onClick={() => open(<StudyDialog studyId={id} />)}>
                {brief ? sentence(kind) : name}
              </Button>
              <p>{headline}</p>
              <p className="aside">
                {moment(created)} {!brief && place && <Link href={place}>See it on the map</Link>}
              </p>
            </div>
            <IconButton icon={Trash2} label={`Delete ${name}`} onClick={() => open(<DeleteStudy study={study} />)} />
          </li>
        );
      })}
    </ul>
  );
}

function DeleteStudy({ study: { id, name } }: { study: Study }) {
  const remove = () => api.DELETE("/api/studies/{study_id}", at({ study_id: id }));
  return (
    <FormDialog title="Delete the study?" submit="Delete" danger action={remove}>
      <p>
        <strong>{name}</strong> will be deleted, with its report and tables. This cannot be undone.
      </p>
    </FormDialog>
  );
}
