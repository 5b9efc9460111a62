import Circle from "ol/geom/Circle";
import type MultiPolygon from "ol/geom/MultiPolygon";
import { unByKey } from "ol/Observable";
import { toLonLat } from "ol/proj";
import { useEffect, useEffectEvent, useMemo, useState } from "react";
import { api, body } from "../../../api/client";
import { useMap } from "../../../map/context";
import { covers, holds, type Position, polygonsOf } from "../../../map/geometry";
import { type Shape, Shapes } from "../../../map/Shapes";
import { useBench } from "../bench";
import { useAim, useEnter } from "./aim";
import { useInk } from "./useInk";

/** What stands for a segment whose outline has not come yet, in the screen's pixels. */
const DOT_PX = 6;

export function SegmentTool() {
  const map = useMap();
  const { studio, toolbox } = useBench();
  const { level } = toolbox;
  const { apply } = useInk();
  const aim = useAim();
  const outline = useOutline(studio.scene.id, aim && covers(studio.footprint, aim) ? aim : undefined, level);

  function label(point: Position) {
    if (!covers(studio.footprint, point)) return;
    const dot = new Circle(point, DOT_PX * (map.getView().getResolution() ?? 1));
    const geometry = outline && holds(outline, point) ? outline : dot;
    apply({ kind: "segment", point: toLonLat(point), level }, { geometry });
  }
  useEnter(aim, label);
  const click = useEffectEvent(label);
  useEffect(() => {
    const key = map.on("click", ({ coordinate }) => click(coordinate));
    return () => unByKey(key);
  }, [map]);
  return (
    <Shapes shapes={useMemo((): Shape[] => (outline ? [{ geometry: outline, look: "hovered" }] : []), [outline])} />
  );
}

type Found = { point: Position; level: number; geometry?: MultiPolygon };

/** The segment at a point. One request goes at a time, and none while the point stays inside the last answer. */
function useOutline(scene_id: string, point: Position | undefined, level: number) {
  const [found, setFound] = useState<Found>();
  const [asking, setAsking] = useState(false);
  const geometry = point && found?.level === level ? found.geometry : undefined;
  const known = !point || (found?.point === point && found.level === level) || (geometry && holds(geometry, point));
  useEffect(() => {
    if (known || asking) return;
    const [lon = 0, lat = 0] = toLonLat(point);
    const params = { path: { scene_id }, query: { lon, lat, level } };
    setAsking(true);
    body(api.GET("/api/scenes/{scene_id}/studio/segment", { params }))
      .then(({ polygons }) => (polygons.length ? polygonsOf(polygons) : undefined))
      // An outline is only a courtesy, and a click here would report the fault.
      .catch(() => undefined)
      .then((geometry) => {
        setFound({ point, level, geometry });
        setAsking(false);
      });
  }, [scene_id, point, level, known, asking]);
  return geometry;
}
