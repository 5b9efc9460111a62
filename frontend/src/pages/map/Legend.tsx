import { History, Pencil } from "lucide-react";
import { useState } from "react";
import { api, at, body } from "../../api/client";
import { isConflict } from "../../api/refusal";
import type { ClassChange, Layer, Ramp } from "../../api/schema";
import { ClassList } from "../../catalogue/ClassList";
import { HistoryDialog } from "../../catalogue/HistoryDialog";
import { Button } from "../../ui/Button";
import { useDialog } from "../../ui/Dialog";
import { Form } from "../../ui/Form";
import { Swatch } from "../../ui/marks";
import { RampKey } from "./RampKey";

export function Legend({ layer }: { layer: Layer }) {
  const { open } = useDialog();
  const [editing, setEditing] = useState(false);
  if (editing) return <LegendEditor layer={layer} onEnd={() => setEditing(false)} />;
  return (
    <>
      <ClassList classes={layer.classes} />
      {layer.mine && (
        <div className="split">
          <Button look="link" icon={Pencil} onClick={() => setEditing(true)}>
            Edit names and colours
          </Button>
          <Button look="link" icon={History} onClick={() => open(<HistoryDialog layer={layer} />)}>
            History
          </Button>
        </div>
      )}
    </>
  );
}

function LegendEditor({ layer, onEnd }: { layer: Layer; onEnd: () => void }) {
  const [revision, setRevision] = useState(layer.revision);
  const [edits, setEdits] = useState<Record<number, Partial<ClassChange>>>({});
  const classes = layer.classes.map(({ id, name, colour }) => ({ id, name, colour, ...edits[id] }));
  const edit = (id: number, more: Partial<ClassChange>) => setEdits({ ...edits, [id]: { ...edits[id], ...more } });
  const path = at({ layer_id: layer.id });

  async function save() {
    try {
      const changed = classes.filter(({ id }) => id in edits);
      await api.PUT("/api/layers/{layer_id}/legend", { ...path, body: { revision, classes: changed } });
    } catch (error) {
      if (!isConflict(error)) throw error;
      setRevision((await body(api.GET("/api/layers/{layer_id}", path))).revision);
      throw new Error(
        "The legend was changed elsewhere meanwhile. What you typed is kept: check the list, and save again.",
      );
    }
  }
  return (
    <Form submit="Save" action={save} onDone={onEnd} onCancel={onEnd} disabled={!Object.keys(edits).length}>
      <ul className="legend-editor">
        {classes.map(({ id, name, colour }) => (
          <li key={id}>
            <input
              type="color"
              aria-label={`Colour of class ${id}`}
              value={colour}
              onChange={(event) => edit(id, { colour: event.target.value })}
            />
            <input
              aria-label={`Name of class ${id}`}
              required
              maxLength={200}
              value={name}
              onChange={(event) => edit(id, { name: event.target.value })}
            />
          </li>
        ))}
      </ul>
    </Form>
  );
}

/** The colours of a layer in little room, for when no scene is chosen. */
export function Key({ layer, ramp }: { layer: Layer; ramp: Ramp | null }) {
  return (
    <section className="key" aria-label="Legend">
      <h3>{layer.name}</h3>
      {ramp && <RampKey ramp={ramp} />}
      <ul hidden={Boolean(ramp)}>
        {layer.classes.map(({ id, name, colour }) => (
          <li key={id}>
            <Swatch colour={colour} /> {name}
          </li>
        ))}
      </ul>
    </section>
  );
}
