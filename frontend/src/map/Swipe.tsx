import type OlMap from "ol/Map";
import type { Prepare } from "./Tiles";

/** Keeps a layer to one side of a divider, which stands at the share `at` of the map's width. */
export const clipTo =
  (map: OlMap, side: "left" | "right", at: number): Prepare =>
  (context) => {
    const [width = 0, height = 0] = map.getSize() ?? [];
    context.beginPath();
    context.rect(width * at, 0, side === "left" ? -width : width, height);
    context.clip();
  };

export function Divider({ at, onChange }: { at: number; onChange: (at: number) => void }) {
  return (
    <div className="swipe">
      <span style={{ left: `${at * 100}%` }} />
      <input
        type="range"
        aria-label="Divider between the two layers"
        max={100}
        step="any"
        value={at * 100}
        onChange={(event) => onChange(event.target.valueAsNumber / 100)}
      />
    </div>
  );
}
