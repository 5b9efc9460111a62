import "ol/ol.css";
import ScaleLine from "ol/control/ScaleLine";
import { defaults } from "ol/interaction/defaults";
import MouseWheelZoom from "ol/interaction/MouseWheelZoom";
import OlMap from "ol/Map";
import type View from "ol/View";
import { type ReactNode, useEffect, useState } from "react";
import type { RunMap } from "../../api/schema";
import { MapContext, zoomTo } from "../../map/context";
import { MapCanvas } from "../../map/MapView";
import { Tiles } from "../../map/Tiles";

type Props = { view: View; sheet: RunMap; tiles: string | null; opacity: number; label: string; children: ReactNode };

/** `tiles` over their scene, captioned by the children. Panes with one `view` move together, and the first frames it. */
export function Pane({ view, sheet, tiles, opacity, label, children }: Props) {
  const [map] = useState(() => {
    // The wheel scrolls the page until a pane has been clicked.
    const wheel = new MouseWheelZoom({ onFocusOnly: true });
    const interactions = defaults({ onFocusOnly: false, mouseWheelZoom: false }).extend([wheel]);
    return new OlMap({ view, controls: sheet.placed ? [new ScaleLine()] : [], interactions });
  });
  useEffect(() => {
    if (!view.isDef()) zoomTo(map, sheet.bounds, 0.02);
  }, [map, view, sheet]);
  return (
    <figure>
      <figcaption className="split">{children}</figcaption>
      <MapContext value={map}>
        <MapCanvas label={label} bare>
          {sheet.scene_tiles && <Tiles url={sheet.scene_tiles} bounds={sheet.bounds} z={0} />}
          {tiles && <Tiles url={tiles} bounds={sheet.bounds} z={1} opacity={opacity} />}
        </MapCanvas>
      </MapContext>
    </figure>
  );
}
