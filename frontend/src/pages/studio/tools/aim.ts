/** A tool is aimed by the pointer, or from the keyboard by the map's centre. */
import type OlMap from "ol/Map";
import { unByKey } from "ol/Observable";
import { useEffect, useState } from "react";
import { canvasOf, useMap } from "../../../map/context";
import { useMapKeys } from "../../../map/events";
import type { Position } from "../../../map/geometry";

export const aimsByPointer = (map: OlMap) => canvasOf(map).dataset.aim === "pointer";

export const centreOf = (map: OlMap): Position => map.getView().getCenter() ?? [];

/** Where the tool would act, if anywhere. */
export function useAim(): Position | undefined {
  const map = useMap();
  const [aim, setAim] = useState<Position>();
  useEffect(() => {
    const target = canvasOf(map);
    const leave = () => setAim(undefined);
    const keys = [
      map.on("pointermove", ({ coordinate }) => setAim(coordinate)),
      map.on("moveend", () => void (target.dataset.aim === "centre" && setAim(centreOf(map)))),
    ];
    target.addEventListener("pointerleave", leave);
    return () => {
      unByKey(keys);
      target.removeEventListener("pointerleave", leave);
    };
  }, [map]);
  return aim;
}

/** Calls back with where the tool is aimed when Enter is pressed. */
export function useEnter(aim: Position | undefined, act: (point: Position) => void) {
  const map = useMap();
  useMapKeys(({ key, repeat }) => key === "Enter" && !repeat && act((aimsByPointer(map) && aim) || centreOf(map)));
}
