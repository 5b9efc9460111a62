import { useMap } from "../../map/context";
import { useDialog } from "../../ui/Dialog";
import { useBench } from "./bench";
import { frameScene } from "./framing";
import { HelpDialog } from "./HelpDialog";
import { useCommands } from "./useCommands";

/** The shortcuts that work with every tool. */
export function useShortcuts() {
  const map = useMap();
  const { open } = useDialog();
  const { studio, editor, toolbox, display } = useBench();
  const toggle = (action: "erase" | "accept") => toolbox.setAction(toolbox.action === action ? "paint" : action);
  useCommands({
    segment: () => toolbox.setTool("segment"),
    brush: () => toolbox.setTool("brush"),
    polygon: () => toolbox.setTool("polygon"),
    move: () => toolbox.setTool("move"),
    suggestions: toolbox.toggleSuggestions,
    erase: () => toggle("erase"),
    accept: () => toggle("accept"),
    smaller: () => toolbox.size?.set(toolbox.size.value - 1),
    larger: () => toolbox.size?.set(toolbox.size.value + 1),
    labels: () => display.set({ showLabels: !display.showLabels }),
    preview: () => display.set({ showPreview: !display.showPreview }),
    fit: () => frameScene(map, studio),
    undo: () => editor.step("undo"),
    redo: () => editor.step("redo"),
    help: () => open(<HelpDialog />),
    pick: (index) => toolbox.tool !== "suggestions" && toolbox.choose(studio.classes[index]),
  });
}
