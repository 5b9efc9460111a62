import { type Entry, isLayer, isScene, pictureOf } from "./entries";

/** A model has no picture, so it shows its classes in the shares that it was trained on. */
export function Thumbnail({ entry }: { entry: Entry }) {
  if (isScene(entry) || isLayer(entry)) {
    return <img className="thumbnail" src={pictureOf(entry, 128)} alt="" loading="lazy" />;
  }
  return (
    <span className="thumbnail stripes">
      {entry.classes.map(({ id, colour, pixels }) => (
        <span key={id} style={{ background: colour, flexGrow: pixels || 1 }} />
      ))}
    </span>
  );
}
