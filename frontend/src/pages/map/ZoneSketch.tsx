import { X } from "lucide-react";
import type Polygon from "ol/geom/Polygon";
import { useEffect, useRef, useState } from "react";
import { api, body } from "../../api/client";
import { useMap } from "../../map/context";
import { useMapKeys } from "../../map/events";
import { degreesOf } from "../../map/geometry";
import { Shapes } from "../../map/Shapes";
import { usePolygonDraw } from "../../map/usePolygonDraw";
import { Button, IconButton } from "../../ui/Button";
import { Form } from "../../ui/Form";
import { TextField } from "../../ui/fields";
import { Notice } from "../../ui/Notice";

type Sketch = { id: string; label: string; geometry: Polygon; look: "zone" };

export function ZoneSketch({ onSaved, onEnd }: { onSaved: (zonesId: string) => void; onEnd: () => void }) {
  const map = useMap();
  const [sketches, setSketches] = useState<Sketch[]>([]);
  const made = useRef(0);
  const { draw, begun } = usePolygonDraw((geometry) => {
    const id = String(++made.current);
    setSketches([...sketches, { id, label: `Zone ${id}`, geometry, look: "zone" }]);
  });
  useEffect(() => map.getTargetElement()?.focus(), [map]);
  useMapKeys(({ key }) => key === "Enter" && draw.appendCoordinates([map.getView().getCenter() ?? []]));

  async function save(typed: (name: string) => string) {
    const zones = sketches.map(({ label, geometry }) => ({
      name: label,
      polygons: [geometry.getCoordinates().map(degreesOf)],
    }));
    onSaved((await body(api.POST("/api/zones", { body: { name: typed("name"), zones } }))).id);
  }
  const rename = (id: string, label: string) =>
    setSketches(sketches.map((sketch) => (sketch.id === id ? { ...sketch, label } : sketch)));
  return (
    <Form submit="Save and measure" action={save} onDone={onEnd} onCancel={onEnd} disabled={!sketches.length}>
      <Shapes shapes={sketches} />
      <Notice>
        Click each corner of a zone on the map, and then the first again. By keyboard, Enter puts a corner at the map's
        centre.
      </Notice>
      {begun && <Button onClick={() => draw.finishDrawing()}>Finish this zone</Button>}
      {sketches.map(({ id, label }) => (
        <div key={id} className="with-button">
          <TextField label={`Name of zone ${id}`} required value={label} onChange={(e) => rename(id, e.target.value)} />
          <IconButton
            icon={X}
            label={`Remove ${label}`}
            onClick={() => setSketches(sketches.filter((sketch) => sketch.id !== id))}
          />
        </div>
      ))}
      <TextField label="Save them as" name="name" defaultValue="My zones" required />
    </Form>
  );
}
