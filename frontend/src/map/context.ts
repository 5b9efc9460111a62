import type { Extent } from "ol/extent";
import type Interaction from "ol/interaction/Interaction";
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

/** The element that takes the focus. It is there by the time that any effect runs. */
export const canvasOf = (map: OlMap) => map.getTargetElement() as HTMLElement;

/** Keeps a layer on the map for as long as the component lives. */
export function useOnMap(layer: BaseLayer | null) {
  const map = useMap();
  useEffect(() => {
    if (!layer) return;
    map.addLayer(layer);
    return () => void map.removeLayer(layer);
  }, [map, layer]);
}

/** Keeps an interaction on the map, ahead of those that are there, for as long as the component lives. */
export function useInteraction(interaction: Interaction) {
  const map = useMap();
  useEffect(() => {
    map.addInteraction(interaction);
    return () => void map.removeInteraction(interaction);
  }, [map, interaction]);
}

/** Glides to an extent, or jumps there for a user who has asked for less motion. */
export function flyTo(map: OlMap, extent: Extent, padding?: number[]) {
  map.getView().fit(extent, { padding, duration: matchMedia("(prefers-reduced-motion: reduce)").matches ? 0 : 350 });
}

export function zoomTo(map: OlMap, bounds: number[], margin = 0.1) {
  map.updateSize();
  const padding = Math.min(...(map.getSize() ?? [0])) * margin;
  map.getView().fit(extentOf(bounds), { padding: Array(4).fill(padding), maxZoom: 20 });
}
