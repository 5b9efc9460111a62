import { useEffect, useEffectEvent } from "react";
import { useMap } from "../../map/context";
import { MapCanvas } from "../../map/MapView";
import { useBench } from "./bench";
import { frameScene } from "./framing";
import { hintFor } from "./hints";
import { Layers } from "./Layers";
import { Suggestions } from "./Suggestions";
import { SaveTrouble } from "./saving/SaveState";
import { BrushTool } from "./tools/BrushTool";
import { PolygonTool } from "./tools/PolygonTool";
import { SegmentTool } from "./tools/SegmentTool";
import { Toolbar } from "./tools/Toolbar";
import { usePanning } from "./tools/usePanning";
import { useShortcuts } from "./useShortcuts";

/** The scene with its labels, and the tool in hand. */
export function Canvas() {
  const map = useMap();
  const { studio, toolbox } = useBench();
  const { tool } = toolbox;
  const panning = usePanning();
  const frame = useEffectEvent(() => frameScene(map, studio));
  useEffect(() => frame(), []);
  useShortcuts();
  const drawing = !panning && tool !== "move" && tool !== "suggestions";
  return (
    <div className={drawing ? "canvas drawing" : "canvas"}>
      <MapCanvas
        label="The scene. Arrow keys move it, plus and minus zoom, and Enter uses the tool at its centre."
        bare={!studio.placed}
      >
        <Layers />
        <Toolbar />
        {tool === "segment" && studio.has_segments && !panning && <SegmentTool />}
        {tool === "brush" && !panning && <BrushTool />}
        <div className="foot">
          <SaveTrouble />
          {tool === "polygon" && <PolygonTool />}
          {tool === "suggestions" ? <Suggestions /> : <p className="hint">{hintFor(studio, toolbox)}</p>}
        </div>
      </MapCanvas>
    </div>
  );
}
