import type { Class } from "../api/schema";
import { percent } from "../text/format";
import { Swatch } from "../ui/marks";

/** Classes with their shares of the pixels. */
export function ClassList({ classes }: { classes: Class[] }) {
  const total = classes.reduce((sum, { pixels }) => sum + pixels, 0) || 1;
  return (
    <ul className="classes" aria-label="Classes">
      {classes.map(({ id, name, colour, pixels }) => (
        <li key={id}>
          <Swatch colour={colour} />
          <span>{name}</span>
          <span className="bar">
            <span style={{ width: `${(100 * pixels) / total}%`, background: colour }} />
          </span>
          <span className="number aside">{percent(pixels / total)}</span>
        </li>
      ))}
    </ul>
  );
}
