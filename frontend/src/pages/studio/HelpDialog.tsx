import { Dialog } from "../../ui/Dialog";
import { SHORTCUTS } from "./keys";

const KEYS = [
  { key: "1 to 0", does: "Choose a class. With Shift, the next ten" },
  ...Object.values(SHORTCUTS),
  { key: "Ctrl Z", does: "Undo. With Shift, redo" },
  { key: "Space", does: "Hold it to move the map with any tool" },
  { key: "Arrows", does: "Move the map. Plus and minus zoom" },
  { key: "Enter", does: "Use the tool at the map's centre" },
  { key: "Shift Enter", does: "Finish a polygon. Esc abandons it" },
  { key: "Backspace", does: "Take back a polygon's last corner" },
];

export function HelpDialog() {
  return (
    <Dialog wide title="How to label">
      <ol className="steps">
        <li>
          <strong>Add your classes</strong>, such as water and forest, or import labels that exist.
        </li>
        <li>
          <strong>Click a few segments of each.</strong> In a radar image, calm water and roads are dark, fields and
          forests are grey, and buildings are bright.
        </li>
        <li>
          <strong>Watch the prediction</strong>, in faint colours, and label where it is wrong. “Where to label next”
          takes you to the segments that teach it most.
        </li>
        <li>
          <strong>Check the labels, and train a model.</strong> Every change is saved as you make it.
        </li>
      </ol>
      <h3>Keyboard shortcuts</h3>
      <dl className="shortcuts">
        {KEYS.map(({ key, does }) => (
          <div key={key}>
            <dt>
              <kbd>{key}</kbd>
            </dt>
            <dd>{does}</dd>
          </div>
        ))}
      </dl>
    </Dialog>
  );
}
