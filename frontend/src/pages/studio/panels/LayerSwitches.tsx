import { Check } from "../../../ui/fields";
import { useBench } from "../bench";
import { tipFor } from "../keys";

export function LayerSwitches() {
  const { studio, display } = useBench();
  if (!studio.classes.length) return null;
  return (
    <fieldset className="pair" aria-label="Shown on the map">
      <Check
        role="switch"
        label="Labels"
        title={tipFor("labels")}
        checked={display.showLabels}
        onChange={(event) => display.set({ showLabels: event.target.checked })}
      />
      <Check
        role="switch"
        label="Prediction"
        title={tipFor("preview")}
        disabled={!studio.preview_tiles}
        checked={display.showPreview && studio.preview_tiles !== null}
        onChange={(event) => display.set({ showPreview: event.target.checked })}
      />
    </fieldset>
  );
}
