import { clamp } from "ol/math";
import { useState } from "react";
import type { Edit, Studio, StudioClass } from "../../../api/schema";
import { classOf } from "../bench";

export type Tool = Edit["shape"]["kind"] | "move";
export type Action = Edit["action"];

const BRUSH_WIDTHS_PX = [1, 3, 5, 9, 15, 25, 41, 65, 101, 161, 257];

/** The tool in hand, which gives a shape, and what is done with that shape. */
export function useToolbox(studio: Studio) {
  const [held, setHeld] = useState<Tool>("segment");
  const [suggesting, setSuggesting] = useState(false);
  const [skipped, setSkipped] = useState<number[]>([]);
  const [wanted, setWanted] = useState<Action>("paint");
  const [classId, setClassId] = useState<number>();
  const [chosenLevel, setLevel] = useState<number>();
  const [width, setWidth] = useState(3);

  const canSuggest = studio.has_segments && studio.classes.length > 0;
  const canAccept = studio.preview_tiles !== null;
  const tool = suggesting && canSuggest ? ("suggestions" as const) : held;
  const level = chosenLevel ?? studio.default_level;
  const widthPx = BRUSH_WIDTHS_PX[width] ?? 1;
  const sizing = (value: number, max: number, text: string, set: (to: number) => void) => ({
    ...{ value, max, text },
    set: (to: number) => set(clamp(to, 0, max)),
  });
  const sizes = {
    segment: studio.levels > 1 ? sizing(level, studio.levels - 1, `${level + 1} of ${studio.levels}`, setLevel) : null,
    brush: sizing(width, BRUSH_WIDTHS_PX.length - 1, `${widthPx} px`, setWidth),
  };
  function setTool(to: Tool) {
    setHeld(to);
    setSuggesting(false);
  }
  function setAction(to: Action) {
    if (to === "accept" && !canAccept) return;
    setWanted(to);
    setTool(held === "move" ? "segment" : held);
  }
  return {
    tool,
    setTool,
    action: wanted === "accept" && !canAccept ? "paint" : wanted,
    setAction,
    canAccept,
    chosen: classOf(studio, classId) ?? studio.classes[0],
    choose(chosen?: StudioClass) {
      if (!chosen) return;
      setClassId(chosen.id);
      setAction("paint");
    },
    level,
    radiusPx: widthPx / 2,
    size: tool === "segment" || tool === "brush" ? sizes[tool] : null,
    canSuggest,
    skipped,
    setSkipped,
    toggleSuggestions: () => setSuggesting(canSuggest && !suggesting),
  };
}

export type Toolbox = ReturnType<typeof useToolbox>;
