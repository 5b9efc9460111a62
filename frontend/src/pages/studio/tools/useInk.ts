import type { Edit } from "../../../api/schema";
import { toast } from "../../../ui/Toasts";
import { useBench } from "../bench";
import type { Stroke } from "../saving/editor";

const COLOURS = { erase: "#26333f", accept: "#ffffff" };

/** The colour that the tool in hand draws in, and the way to turn its shape into an edit. */
export function useInk() {
  const { editor, toolbox, display } = useBench();
  const { action, chosen } = toolbox;
  const colour = action === "paint" ? (chosen?.colour ?? "#ffffff") : COLOURS[action];
  function apply(shape: Edit["shape"], look: Omit<Stroke, "colour">) {
    if (action === "paint" && !chosen) return toast("Add a class first, to say what this ground is.", "error");
    display.set({ showLabels: true });
    void editor.edit({ action, shape, class_id: action === "paint" ? chosen?.id : null }, { ...look, colour });
  }
  return { colour, apply };
}
