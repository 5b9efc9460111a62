import { Import } from "lucide-react";
import { Button } from "../../../ui/Button";
import { useDialog } from "../../../ui/Dialog";
import { taughtClasses, useBench } from "../bench";
import { ImportDialog } from "../importing/ImportDialog";
import { ClassRow } from "./ClassRow";
import { NewClassForm } from "./NewClassForm";

const LACKING = ["Click a segment of each class", "Label a second class"];

export function ClassesTab() {
  const { open } = useDialog();
  const { studio, display } = useBench();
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
      {classes.length > 0 && display.showPreview && (
        <p className="inset aside">
          {studio.preview_tiles
            ? "Strong colours are your labels. Faint ones are a quick model's prediction: label where it is wrong, and it learns."
            : `${LACKING[taughtClasses(studio).length] ?? "Wait for the segments"}, and a quick model will colour in the rest as you go.`}
        </p>
      )}
    </div>
  );
}
