import type { Key } from "../../api/schema";
import { sentence } from "../../text/format";
import { Swatch } from "../../ui/marks";

export const ColourKey = ({ entries }: { entries: Key[] }) => (
  <ul className="colour-key">
    {entries.map(({ name, colour }) => (
      <li key={name}>
        <Swatch colour={colour} /> {sentence(name)}
      </li>
    ))}
  </ul>
);
