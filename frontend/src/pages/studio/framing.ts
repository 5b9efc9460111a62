import { buffer, type Extent, getHeight, getWidth } from "ol/extent";
import type OlMap from "ol/Map";
import type { Studio } from "../../api/schema";
import { flyTo } from "../../map/context";
import { extentOf } from "../../map/geometry";
import { pixelSideOf } from "./bench";

/** Ground is known by what lies around it, so at least this many pixels are shown on every side. */
const CONTEXT_PX = 70;
/** The room that the toolbar takes above, and the hint below. */
const MARGINS = [72, 16, 64, 16];

export function frameScene(map: OlMap, studio: Studio) {
  map.updateSize();
  map.getView().fit(extentOf(studio.bounds), { padding: MARGINS });
}

/** Brings an area into view with its surroundings, clear of what covers the map's foot. */
export function frameArea(map: OlMap, studio: Studio, extent: Extent, footPx = 0) {
  const margin = Math.max(getWidth(extent) / 2, getHeight(extent) / 2, CONTEXT_PX * pixelSideOf(studio));
  flyTo(map, buffer(extent, margin), [0, 0, Math.min(footPx, (map.getSize()?.[1] ?? 0) / 2), 0]);
}
