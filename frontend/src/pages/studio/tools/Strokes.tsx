import Feature, { type FeatureLike } from "ol/Feature";
import CircleShape from "ol/geom/Circle";
import LineString from "ol/geom/LineString";
import VectorLayer from "ol/layer/Vector";
import VectorSource from "ol/source/Vector";
import { Fill, Stroke as Line, Style } from "ol/style";
import { useLayoutEffect, useState } from "react";
import { useOnMap } from "../../../map/context";
import type { Stroke } from "../saving/editor";

function styleOf(feature: FeatureLike, resolution: number) {
  const { geometry, colour, radius = 0 } = feature.getProperties() as Stroke;
  const fill = new Fill({ color: colour });
  if (!(geometry instanceof LineString)) return new Style({ fill });
  // A line of no length is not drawn, though a brush that is only pressed leaves a dot.
  if (!geometry.getLength())
    return new Style({ fill, geometry: new CircleShape(geometry.getFirstCoordinate(), radius) });
  return new Style({ stroke: new Line({ color: colour, width: (2 * radius) / resolution }) });
}

/** Edits as the browser draws them, before the server has. */
export function Strokes({ strokes }: { strokes: Stroke[] }) {
  const [source] = useState(() => new VectorSource());
  const [layer] = useState(() => new VectorLayer({ source, style: styleOf, zIndex: 3, opacity: 0.7 }));
  useOnMap(layer);
  useLayoutEffect(() => {
    source.addFeatures(strokes.map((stroke) => new Feature(stroke)));
    return () => source.clear();
  }, [source, strokes]);
  return null;
}
