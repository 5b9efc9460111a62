import { primaryAction } from "ol/events/condition";
import type Polygon from "ol/geom/Polygon";
import Draw from "ol/interaction/Draw";
import { unByKey } from "ol/Observable";
import { useEffect, useEffectEvent, useState } from "react";
import { useInteraction } from "./context";
import { useMapKeys } from "./events";

/** Lets the user click out polygons. Backspace takes back a corner, and Escape the whole of the one that is `begun`. */
export function usePolygonDraw(onPolygon: (polygon: Polygon) => void) {
  const [draw] = useState(() => new Draw({ type: "Polygon", stopClick: true, condition: primaryAction }));
  const [begun, setBegun] = useState(false);
  const finish = useEffectEvent((polygon: Polygon) => polygon.getArea() > 0 && onPolygon(polygon));
  useInteraction(draw);
  useEffect(() => {
    const keys = [
      draw.on("drawstart", () => setBegun(true)),
      ...draw.on(["drawend", "drawabort"], () => setBegun(false)),
      draw.on("drawend", ({ feature }) => void finish(feature.getGeometry() as Polygon)),
    ];
    return () => unByKey(keys);
  }, [draw]);
  useMapKeys(({ key }) => {
    if (key === "Backspace") draw.removeLastPoint();
    if (key === "Escape") draw.abortDrawing();
  });
  return { draw, begun };
}
