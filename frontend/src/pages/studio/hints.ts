import type { Studio } from "../../api/schema";
import type { Toolbox } from "./tools/useToolbox";

const TOUCH = matchMedia("(hover: none)").matches;
const GESTURES = {
  segment: ["Click a segment to", "Drag to move the map."],
  brush: [
    "Drag over ground to",
    TOUCH ? "Use two fingers to move the map." : "Hold Space, or the right button, to move the map.",
  ],
  polygon: ["Click the corners of an area to", "Drag to move the map."],
};

/** What the tool in hand will do, in a line. */
export function hintFor({ has_segments }: Studio, { tool, action, chosen }: Toolbox): string {
  if (tool === "move" || tool === "suggestions") return "Drag to move the map, and scroll to zoom.";
  if (action === "paint" && !chosen) return "Add a class to begin.";
  if (tool === "segment" && !has_segments) return "The segments are not ready yet. The brush and the polygon work now.";
  const effect = { paint: `label it as ${chosen?.name}`, erase: "erase its labels", accept: "accept its prediction" };
  const [gesture, moving] = GESTURES[tool];
  return `${gesture} ${effect[action]}. ${moving}`;
}
