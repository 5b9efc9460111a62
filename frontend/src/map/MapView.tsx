import "ol/ol.css";
import { Minus, Plus } from "lucide-react";
import ScaleLine from "ol/control/ScaleLine";
import { defaults } from "ol/interaction/defaults";
import OlMap from "ol/Map";
import View from "ol/View";
import { type ReactNode, useLayoutEffect, useRef, useState } from "react";
import { IconButton } from "../ui/Button";
import { useDebounced } from "../ui/useDebounced";
import { Backdrop } from "./Backdrop";
import { MapContext, useMap } from "./context";
import { useLoading } from "./events";

/** Gives its children a map, which they draw on and one `MapCanvas` among them shows. */
export function MapView({ children }: { children: ReactNode }) {
  const [map] = useState(() => {
    const view = new View({ center: [0, 2e6], zoom: 2, maxZoom: 22, enableRotation: false, showFullExtent: true });
    return new OlMap({ view, controls: [new ScaleLine()], interactions: defaults({ onFocusOnly: false }) });
  });
  return <MapContext value={map}>{children}</MapContext>;
}

/** The map itself, with `children` laid over it. A `bare` one has no backdrop or scale, for what is not on the earth. */
export function MapCanvas({ label, bare, children }: { label: string; bare?: boolean; children?: ReactNode }) {
  const map = useMap();
  const target = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    map.setTarget(target.current ?? undefined);
    return () => map.setTarget(undefined);
  }, [map]);
  const loading = useDebounced(useLoading(), 400);
  const zoom = (by: number) => map.getView().animate({ zoom: (map.getView().getZoom() ?? 0) + by, duration: 150 });
  return (
    <div className={bare ? "map bare" : "map"}>
      <div
        ref={target}
        className="map-canvas"
        role="application"
        aria-label={label}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: OpenLayers pans and zooms by the keyboard
        tabIndex={0}
      />
      <div className="floating zoom">
        <IconButton icon={Plus} label="Zoom in" onClick={() => zoom(1)} />
        <IconButton icon={Minus} label="Zoom out" onClick={() => zoom(-1)} />
      </div>
      {loading && <progress aria-label="Loading the map" />}
      {!bare && <Backdrop />}
      {children}
    </div>
  );
}
