import { X } from "lucide-react";
import type Polygon from "ol/geom/Polygon";
import Draw from "ol/interaction/Draw";
import { toLonLat } from "ol/proj";
import { useEffect, useMemo, useState } from "react";
import { api, body } from "../../api/client";
import { useMap } from "../../map/context";
import { useMapKeys } from "../../map/events";
import { unwrap } from "../../map/geometry";
import { Shapes } from "../../map/Shapes";
import { Button, IconButton } from "../../ui/Button";
import { Form } from "../../ui/Form";
import { TextField } from "../../ui/fields";
import { Notice } from "../../ui/Notice";

type Sketch = { id: string; label: string; geometry: Polygon; look: "zone" };

export function ZoneSketch({ onSaved, onEnd }: { onSaved: (zonesId: string) => void; onEnd: () => void }) {
  const map = useMap();
  const draw = useMemo(() => new Draw({ type: "Polygon", stopClick: true }), []);
  const [sketches, setSketches] = useState<Sketch[]>([]);
  const [begun, setBegun] = useState(false);
  useEffect(() => {
    let made = 0;
    draw.on("drawstart", () => setBegun(true));
    draw.on(["drawend", "drawabort"], () => setBegun(false));
    draw.on("drawend", ({ feature }) => {
      const geometry = feature.getGeometry() as Polygon;
      if (!geometry.getArea()) return;
      const sketch: Sketch = { id: String(++made), label: `Zone ${made}`, geometry, look: "zone" };
      setSketches((before) => [...before, sketch]);
    });
    map.addInteraction(draw);
    map.getTargetElement()?.focus();
    return () => void map.removeInteraction(draw);
  }, [map, draw]);
  useMapKeys(({ key }) => {
    if (key === "Enter") draw.appendCoordinates([map.getView().getCenter() ?? []]);
    if (key === "Backspace") draw.removeLastPoint();
    if (key === "Escape") draw.abortDrawing();
  });

  async function save(typed: (name: string) => string) {
    const zones = sketches.map(({ label, geometry }) => ({
      name: label,
      polygons: [geometry.getCoordinates().map((ring) => unwrap(ring.map((point) => toLonLat(point))))],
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
