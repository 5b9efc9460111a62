import Circle from "ol/geom/Circle";
import LineString from "ol/geom/LineString";
import PointerInteraction from "ol/interaction/Pointer";
import { useEffect, useEffectEvent, useMemo, useState } from "react";
import { useMap } from "../../../map/context";
import { degreesOf, type Position } from "../../../map/geometry";
import { type Shape, Shapes } from "../../../map/Shapes";
import { pixelSideOf, useBench } from "../bench";
import { useAim, useEnter } from "./aim";
import { Strokes } from "./Strokes";
import { useInk } from "./useInk";

export function BrushTool() {
  const { studio, toolbox } = useBench();
  const { colour, apply } = useInk();
  const radius = toolbox.radiusPx * pixelSideOf(studio);
  const paint = (points: Position[]) =>
    apply(
      { kind: "brush", points: degreesOf(points), radius_px: toolbox.radiusPx },
      { geometry: new LineString(points), radius },
    );
  const trail = useTrail(paint);
  const aim = useAim();
  useEnter(aim, (point) => paint([point]));
  const tip = useMemo(
    (): Shape[] => (aim ? [{ geometry: new Circle(aim, radius), look: "hovered" }] : []),
    [aim, radius],
  );
  const strokes = useMemo(
    () => (trail.length ? [{ geometry: new LineString(trail), colour, radius }] : []),
    [trail, colour, radius],
  );
  return (
    <>
      <Strokes strokes={strokes} />
      <Shapes shapes={tip} />
    </>
  );
}

/** The points of the drag under way. A second finger abandons it, and is left to move and zoom the map. */
function useTrail(onEnd: (points: Position[]) => void): Position[] {
  const map = useMap();
  const [trail, setTrail] = useState<Position[]>([]);
  const end = useEffectEvent(onEnd);
  useEffect(() => {
    let points: Position[] = [];
    function keep(kept: Position[]) {
      points = kept;
      setTrail(kept);
    }
    function finish() {
      if (points.length) end(points);
      keep([]);
      return false;
    }
    const brush = new PointerInteraction({
      handleDownEvent({ coordinate, originalEvent }) {
        keep(
          originalEvent instanceof PointerEvent && originalEvent.isPrimary && !originalEvent.button ? [coordinate] : [],
        );
        return points.length > 0;
      },
      handleDragEvent: ({ coordinate, activePointers }) =>
        keep(points.length && activePointers?.length === 1 ? [...points, coordinate] : []),
      handleUpEvent({ activePointers }) {
        if (activePointers?.length) keep([]);
        return finish();
      },
    });
    map.addInteraction(brush);
    return () => {
      finish();
      map.removeInteraction(brush);
    };
  }, [map]);
  return trail;
}
