import {
  CheckCheck,
  Eraser,
  Hand,
  type LucideIcon,
  Paintbrush,
  Pentagon,
  Redo2,
  Scan,
  Undo2,
  WandSparkles,
} from "lucide-react";
import type { ComponentProps, ReactNode } from "react";
import { useMap } from "../../../map/context";
import { IconButton } from "../../../ui/Button";
import { Slider } from "../../../ui/fields";
import { Swatch } from "../../../ui/marks";
import { useBench } from "../bench";
import { frameScene } from "../framing";
import { tipFor } from "../keys";
import type { Action, Tool } from "./useToolbox";

const TOOLS: [Tool, string, LucideIcon][] = [
  ["segment", "Segment", WandSparkles],
  ["brush", "Brush", Paintbrush],
  ["polygon", "Polygon", Pentagon],
  ["move", "Move", Hand],
];

export function Toolbar() {
  const map = useMap();
  const { studio, toolbox, editor, saving } = useBench();
  const { size, chosen } = toolbox;
  const drawing = toolbox.tool !== "move" && toolbox.tool !== "suggestions";
  const acting = (action: Action) => ({
    pressed: drawing && toolbox.action === action,
    onClick: () => toolbox.setAction(action),
  });
  return (
    <>
      <div className="map-tools">
        <fieldset className="floating toggles" aria-label="Tool">
          {TOOLS.map(([tool, label, Icon]) => (
            <Toggle
              key={tool}
              label={label}
              title={tipFor(tool)}
              pressed={toolbox.tool === tool}
              onClick={() => toolbox.setTool(tool)}
            >
              <Icon />
            </Toggle>
          ))}
        </fieldset>
        <fieldset className="floating toggles" aria-label="What the tool does">
          <Toggle label="Label" title={chosen && `Label as ${chosen.name}`} {...acting("paint")}>
            <Swatch colour={chosen?.colour ?? "#fff"} />
          </Toggle>
          <Toggle label="Erase" title={tipFor("erase")} {...acting("erase")}>
            <Eraser />
          </Toggle>
          <Toggle
            label="Accept"
            title={
              toolbox.canAccept ? tipFor("accept") : "There is a prediction to accept once two classes have labels"
            }
            disabled={!toolbox.canAccept}
            {...acting("accept")}
          >
            <CheckCheck />
          </Toggle>
        </fieldset>
        {size && (
          <div className="floating size">
            <Slider label="Size" value={size.value} max={size.max} text={size.text} onChange={size.set} />
          </div>
        )}
      </div>
      <div className="floating side-tools">
        <IconButton icon={Scan} label="See the whole scene" onClick={() => frameScene(map, studio)} />
        <IconButton
          icon={Undo2}
          label="Undo"
          disabled={!studio.can_undo && !saving.unsaved.length}
          onClick={() => editor.step("undo")}
        />
        <IconButton icon={Redo2} label="Redo" disabled={!studio.can_redo} onClick={() => editor.step("redo")} />
      </div>
    </>
  );
}

type ToggleProps = ComponentProps<"button"> & { label: string; pressed: boolean; children: ReactNode };

function Toggle({ label, pressed, children, ...button }: ToggleProps) {
  return (
    <button type="button" aria-label={label} aria-pressed={pressed} {...button}>
      {children}
      <span className="word">{label}</span>
    </button>
  );
}
