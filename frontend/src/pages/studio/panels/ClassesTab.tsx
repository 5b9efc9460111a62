import { Compass, Import } from "lucide-react";
import { Button } from "../../../ui/Button";
import { useDialog } from "../../../ui/Dialog";
import { Check } from "../../../ui/fields";
import { taughtClasses, useBench } from "../bench";
import { ImportDialog } from "../importing/ImportDialog";
import { SHORTCUTS } from "../keys";
import { ClassRow } from "./ClassRow";
import { NewClassForm } from "./NewClassForm";

export function ClassesTab() {
  const { open } = useDialog();
  const { studio } = useBench();
  const { classes } = studio;
  return (
    <div className="stack">
      {classes.length ? (
        <ul className="class-rows" aria-label="Classes">
          {classes.map((each, index) => (
            <ClassRow key={each.id} item={each} index={index} />
          ))}
        </ul>
      ) : (
        <div>
          <h2>What should your map show?</h2>
          <p className="lead">Add a class for each kind of ground. Then click a few examples of each in the image.</p>
        </div>
      )}
      <NewClassForm />
      <Button
        look={classes.length ? "link" : "plain"}
        icon={Import}
        onClick={() => open(<ImportDialog studio={studio} />)}
      >
        {classes.length ? "Import labels" : "Or start from labels that exist"}
      </Button>
      {classes.some(({ predicted_pixels }) => predicted_pixels) && (
        <p className="aside hatch-note">
          <span className="swatch hatched" /> Hatched ground is a prediction that you accepted. It is never used to test
          a model.
        </p>
      )}
      {classes.length > 0 && <Prediction />}
    </div>
  );
}

function Prediction() {
  const { studio, display, toolbox } = useBench();
  const lacking = ["Click a segment of each class", "Label a second class"][taughtClasses(studio).length];
  return (
    <section className="inset stack" aria-label="Prediction">
      {studio.preview_tiles ? (
        <Check
          role="switch"
          label="Show the prediction"
          hint="The pale colours are a quick model's guess. Label where it is wrong, and it learns."
          checked={display.showPreview}
          onChange={(event) => display.set({ showPreview: event.target.checked })}
        />
      ) : (
        <p>{lacking ?? "Wait for the segments"}, and a quick model will colour in the rest as you go.</p>
      )}
      <Button
        icon={Compass}
        aria-pressed={toolbox.tool === "suggestions"}
        disabled={!toolbox.canSuggest}
        onClick={toolbox.toggleSuggestions}
      >
        Where to label next <kbd aria-hidden>{SHORTCUTS.suggestions.key}</kbd>
      </Button>
    </section>
  );
}
