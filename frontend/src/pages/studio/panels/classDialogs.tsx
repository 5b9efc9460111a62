/** The dialogs that change, merge or remove a class. */
import { useState } from "react";
import type { Studio, StudioClass } from "../../../api/schema";
import { count } from "../../../text/format";
import { FormDialog } from "../../../ui/Form";
import { SelectField, TextField } from "../../../ui/fields";
import { editorOf } from "../saving/editor";

type Props = { studio: Studio; item: StudioClass };

export function EditClass({ studio, item: { id, name, colour } }: Props) {
  const save = (typed: (name: string) => string) =>
    editorOf(studio.scene.id).changeClass(studio.layer?.id ?? "", { id, name: typed("name"), colour: typed("colour") });
  return (
    <FormDialog title="Edit the class" submit="Save" action={save}>
      <TextField label="Name" name="name" defaultValue={name} required />
      <TextField label="Colour" name="colour" type="color" defaultValue={colour} />
    </FormDialog>
  );
}

export function MergeClass({ studio, item, proposed }: Props & { proposed?: StudioClass }) {
  const others = studio.classes.filter(({ id }) => id !== item.id);
  const [into, setInto] = useState(String((proposed ?? others[0])?.id));
  const merge = () => editorOf(studio.scene.id).merge({ class_id: item.id, into: Number(into) });
  return (
    <FormDialog title={`Merge ${item.name}`} submit="Merge" action={merge}>
      <SelectField
        label="Into"
        hint={`All ground that is labelled ${item.name} takes this class. You can undo it.`}
        value={into}
        options={others.map(({ id, name }) => [String(id), name] as const)}
        onChange={setInto}
      />
    </FormDialog>
  );
}

export function RemoveClass({ studio, item }: Props) {
  const remove = () => editorOf(studio.scene.id).merge({ class_id: item.id });
  return (
    <FormDialog title={`Remove ${item.name}?`} submit="Remove" danger action={remove}>
      <p>{item.pixels > 0 && `${count(item.pixels, "pixel")} will be left with no label. `}You can undo it.</p>
    </FormDialog>
  );
}
