import { Merge, Pencil, Trash2 } from "lucide-react";
import type { StudioClass } from "../../../api/schema";
import { count, facts, figure } from "../../../text/format";
import { Button } from "../../../ui/Button";
import { useDialog } from "../../../ui/Dialog";
import { Menu } from "../../../ui/Menu";
import { Swatch } from "../../../ui/marks";
import { useBench } from "../bench";
import { classKey } from "../keys";
import { EditClass, MergeClass, RemoveClass } from "./classDialogs";

export function ClassRow({ item, index }: { item: StudioClass; index: number }) {
  const { open } = useDialog();
  const { studio, toolbox } = useBench();
  const { name, pixels, predicted_pixels } = item;
  const chosen = toolbox.chosen === item && toolbox.action === "paint" && toolbox.tool !== "suggestions";
  const about = { studio, item };
  return (
    <li>
      <button type="button" aria-label={name} aria-pressed={chosen} onClick={() => toolbox.choose(item)}>
        <kbd>{classKey(index)}</kbd>
        <Swatch colour={item.colour} />
        <span className="name">{name}</span>
        <span
          className="number aside"
          title={facts(
            count(pixels, "pixel"),
            predicted_pixels && `${figure(predicted_pixels)} of them accepted predictions`,
          )}
        >
          {predicted_pixels > 0 && <span className="swatch hatched" />} {pixels ? `${figure(pixels)} px` : "No labels"}
        </span>
      </button>
      <Menu label={`Actions for ${name}`}>
        <Button icon={Pencil} onClick={() => open(<EditClass {...about} />)}>
          Rename or recolour
        </Button>
        <Button icon={Merge} disabled={studio.classes.length < 2} onClick={() => open(<MergeClass {...about} />)}>
          Merge into another
        </Button>
        <Button look="danger" icon={Trash2} onClick={() => open(<RemoveClass {...about} />)}>
          Remove
        </Button>
      </Menu>
    </li>
  );
}
