import { unByKey } from "ol/Observable";
import { transformExtent } from "ol/proj";
import { useEffect, useEffectEvent, useState } from "react";
import { useMap } from "./context";
import { boundsQuery, type Position } from "./geometry";

/** What is in view once the map is `ready`, for a search of the catalogue. */
export function useViewBounds(ready: boolean): string | undefined {
  const map = useMap();
  const [bounds, setBounds] = useState<string>();
  useEffect(() => {
    if (!ready) return;
    const read = () =>
      setBounds(boundsQuery(transformExtent(map.getView().calculateExtent(), "EPSG:3857", "EPSG:4326")));
    read();
    const key = map.on("moveend", read);
    return () => unByKey(key);
  }, [map, ready]);
  return bounds;
}

/** Calls back with the keys that are pressed while the map has the focus, before OpenLayers sees them. */
export function useMapKeys(onKey: (event: KeyboardEvent) => void) {
  const map = useMap();
  const handle = useEffectEvent(onKey);
  useEffect(() => {
    const listener = (event: KeyboardEvent) => event.target === map.getTargetElement() && handle(event);
    document.addEventListener("keydown", listener, true);
    return () => document.removeEventListener("keydown", listener, true);
  }, [map]);
}

/** Calls back with the point that is clicked, or with the map's centre when Enter is pressed. */
export function usePick(onPick: (point: Position) => void) {
  const map = useMap();
  const handle = useEffectEvent(onPick);
  useEffect(() => {
    const key = map.on("singleclick", (event) => handle(event.coordinate));
    return () => unByKey(key);
  }, [map]);
  useMapKeys((event) => event.key === "Enter" && onPick(map.getView().getCenter() ?? []));
}

/** Whether tiles are on their way. */
export function useLoading(): boolean {
  const map = useMap();
  const [loading, setLoading] = useState(false);
  useEffect(() => {
    const keys = map.on(["loadstart", "loadend"], ({ type }) => setLoading(type === "loadstart"));
    return () => unByKey(keys);
  }, [map]);
  return loading;
}
