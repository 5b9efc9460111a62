/** The dialogs that change or delete an entry. */
import { useState } from "react";
import { api, at } from "../api/client";
import type { Layer, Model, Scene } from "../api/schema";
import { count } from "../text/format";
import { FormDialog } from "../ui/Form";
import { TextField } from "../ui/fields";
import { toast } from "../ui/Toasts";
import { change, type Entry, isScene, nounOf, remove } from "./entries";
import { AreaCodeField, type Details, SceneFields } from "./SceneFields";

export function EditScene({ scene }: { scene: Scene }) {
  const [edits, setEdits] = useState<Details>({});
  const save = () => api.PATCH("/api/scenes/{scene_id}", { ...at({ scene_id: scene.id }), body: edits });
  return (
    <FormDialog title="Edit the scene" submit="Save" action={save}>
      <SceneFields known={scene} edits={edits} onChange={setEdits} />
    </FormDialog>
  );
}

export function EditLayer({ layer }: { layer: Layer }) {
  return (
    <FormDialog
      title={`Rename the ${layer.kind}`}
      submit="Save"
      action={(typed) => change(layer, { name: typed("name") })}
    >
      <TextField label="Name" name="name" defaultValue={layer.name} required />
    </FormDialog>
  );
}

export function EditModel({ model }: { model: Model }) {
  const [area_code, setAreaCode] = useState(model.area_code);
  const save = (typed: (name: string) => string) =>
    api.PATCH("/api/models/{model_id}", { ...at({ model_id: model.id }), body: { name: typed("name"), area_code } });
  return (
    <FormDialog title="Edit the model" submit="Save" action={save}>
      <TextField label="Name" name="name" defaultValue={model.name} required />
      <AreaCodeField value={area_code} onChange={setAreaCode} />
    </FormDialog>
  );
}

export function DeleteEntry({ entry, onDeleted }: { entry: Entry; onDeleted?: () => void }) {
  const layers = isScene(entry) ? entry.layers.filter(({ mine }) => mine) : [];
  const maps = layers.filter(({ kind }) => kind === "map").length;
  const also = [maps < layers.length && "its labels", maps > 0 && count(maps, "map")].filter(Boolean).join(" and ");
  async function destroy() {
    await remove(entry);
    onDeleted?.();
    toast(`Deleted ${entry.name}.`);
  }
  return (
    <FormDialog title={`Delete the ${nounOf(entry)}?`} submit="Delete" danger action={destroy}>
      <p>
        <strong>{entry.name}</strong> will be deleted{also && `, with ${also}`}. This cannot be undone.
      </p>
    </FormDialog>
  );
}
