import type BaseLayer from "ol/layer/Base";
import type OlMap from "ol/Map";
import { createContext, useContext, useEffect } from "react";
import { extentOf } from "./geometry";

export const MapContext = createContext<OlMap | null>(null);

export function useMap(): OlMap {
  const map = useContext(MapContext);
  if (!map) throw new Error("This belongs inside a MapView.");
  return map;
}

/** Keeps a layer on the map for as long as the component lives. */
export function useOnMap(layer: BaseLayer | null) {
  const map = useMap();
  useEffect(() => {
    if (!layer) return;
    map.addLayer(layer);
    return () => void map.removeLayer(layer);
  }, [map, layer]);
}

export function zoomTo(map: OlMap, bounds: number[], margin = 0.1) {
  map.updateSize();
  const padding = Math.min(...(map.getSize() ?? [0])) * margin;
  map.getView().fit(extentOf(bounds), { padding: Array(4).fill(padding), maxZoom: 20 });
}
