import Overlay from "ol/Overlay";
import { type ReactNode, useEffect, useState } from "react";
import { createPortal } from "react-dom";
import { useMap } from "./context";
import type { Position } from "./geometry";

/** Content that stays at a point of the map: centred on it, or `above` it. */
export function Pinned({ at, above, children }: { at: Position; above?: boolean; children: ReactNode }) {
  const map = useMap();
  const [element] = useState(() => document.createElement("div"));
  const [overlay] = useState(() => new Overlay({ element, positioning: above ? "bottom-center" : "center-center" }));
  useEffect(() => {
    map.addOverlay(overlay);
    return () => void map.removeOverlay(overlay);
  }, [map, overlay]);
  useEffect(() => overlay.setPosition(at), [overlay, at]);
  useEffect(() => {
    if (!above) return;
    const observer = new ResizeObserver(() => overlay.panIntoView({ margin: 12, animation: { duration: 200 } }));
    observer.observe(element);
    return () => observer.disconnect();
  }, [above, overlay, element]);
  return createPortal(children, element);
}
