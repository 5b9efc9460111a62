import { useMemo } from "react";
import { Tiles } from "../../map/Tiles";
import { useDebounced } from "../../ui/useDebounced";
import { useBench } from "./bench";
import { Strokes } from "./tools/Strokes";

/** The radar image, the prediction, the labels, and the strokes that are not in the labels' tiles yet. */
export function Layers() {
  const { studio, display, saving, editor } = useBench();
  const { bounds, label_tiles } = studio;
  const radar = useDebounced(display.radarTiles, 150);
  // The prediction costs the most to draw, so it lets the labels go first and skips the revisions of a burst.
  const preview = useDebounced(studio.preview_tiles, 200);
  const strokes = useMemo(() => [...saving.undrawn.map(({ stroke }) => stroke), ...saving.unsaved], [saving]);
  return (
    <>
      <Tiles url={radar} bounds={bounds} z={0} opacity={display.radar} />
      {preview && studio.preview_tiles && display.showPreview && (
        <Tiles url={preview} bounds={bounds} z={1} opacity={display.preview} />
      )}
      {label_tiles && (
        <Tiles
          url={label_tiles}
          bounds={bounds}
          z={2}
          opacity={display.showLabels ? display.labels : 0}
          onDrawn={() => editor.queue.drawn(studio.revision)}
        />
      )}
      <Strokes strokes={strokes} />
    </>
  );
}
