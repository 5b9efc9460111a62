import { useEffect } from "react";
import { useMap } from "../../../map/context";
import { useMapKeys } from "../../../map/events";
import { degreesOf } from "../../../map/geometry";
import { usePolygonDraw } from "../../../map/usePolygonDraw";
import { Button } from "../../../ui/Button";
import { meaningOf } from "../keys";
import { aimsByPointer, centreOf } from "./aim";
import { useInk } from "./useInk";

export function PolygonTool() {
  const map = useMap();
  const { colour, apply } = useInk();
  const { draw, begun } = usePolygonDraw((geometry) =>
    apply({ kind: "polygon", points: degreesOf(geometry.getCoordinates()[0]?.slice(0, -1) ?? []) }, { geometry }),
  );
  useEffect(() => {
    const corner = { "circle-radius": 4, "circle-fill-color": colour, "circle-stroke-color": "#fff" };
    draw.getOverlay().setStyle({ "fill-color": `${colour}66`, "stroke-color": "#fff", "stroke-width": 2, ...corner });
  }, [draw, colour]);
  useMapKeys((event) => {
    if (begun && meaningOf(event) === "undo") {
      event.stopPropagation();
      draw.removeLastPoint();
    }
    if (event.key !== "Enter") return;
    if (event.shiftKey || aimsByPointer(map)) draw.finishDrawing();
    else draw.appendCoordinates([centreOf(map)]);
  });
  if (!begun) return null;
  return (
    <div className="floating finishing">
      <Button onClick={() => draw.abortDrawing()}>Abandon</Button>
      <Button look="primary" onClick={() => draw.finishDrawing()}>
        Finish the polygon
      </Button>
    </div>
  );
}
