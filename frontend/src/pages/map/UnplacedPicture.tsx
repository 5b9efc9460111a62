import { type Drawn, pictureOf } from "../../catalogue/entries";
import type { Opacities } from "../../catalogue/useOpacities";

/** Stands in front of the map for an image that has no place on it. */
export function UnplacedPicture({ entries, opacities }: { entries: Drawn[]; opacities: Opacities }) {
  if (!entries.length) return null;
  return (
    <div className="unplaced">
      {entries.map((entry) => (
        <img key={entry.id} src={pictureOf(entry, 2048)} alt={entry.name} style={{ opacity: opacities.of(entry) }} />
      ))}
    </div>
  );
}
