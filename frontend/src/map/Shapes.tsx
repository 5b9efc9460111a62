import { getCenter, getWidth } from "ol/extent";
import Feature, { type FeatureLike } from "ol/Feature";
import type Geometry from "ol/geom/Geometry";
import Point from "ol/geom/Point";
import VectorLayer from "ol/layer/Vector";
import VectorSource from "ol/source/Vector";
import { Circle, Fill, Stroke, Style, Text } from "ol/style";
import { useEffect, useMemo } from "react";
import { useOnMap } from "./context";

export type Shape = { id?: string; geometry: Geometry; label?: string; look: keyof typeof LOOKS };

export const LOOKS = {
  footprint: { colour: "#2b6c9e", casing: "#fff", width: 1.25, shrinks: true },
  chosen: { colour: "#1d9bf0", casing: "#fff", width: 2.5, shrinks: true },
  zone: { colour: "#d6249f", casing: "#fff", width: 2.5, shrinks: false },
  context: { colour: "#5b6876", casing: "#fff", width: 1, shrinks: false },
  vulnerable: { colour: "#8e44d6", casing: "#fff", width: 2, shrinks: false },
  inventory: { colour: "#00e0c6", casing: "#14283a", width: 2, shrinks: false },
  lead: { colour: "#fff", casing: "#14283a", width: 2, shrinks: false },
  hovered: { colour: "#fff", casing: "#14283a", width: 1.75, shrinks: false },
  asked: { colour: "#ffe14d", casing: "#14283a", width: 2.25, shrinks: false },
};
const SMALLEST_PX = 14;
const white = (width: number) => new Stroke({ color: "#fff", width });

function styleOf(feature: FeatureLike, resolution: number) {
  const { geometry, label, look } = feature.getProperties() as Shape;
  const { colour, casing, width, shrinks } = LOOKS[look];
  const extent = geometry.getExtent();
  if (shrinks && getWidth(extent) / resolution < SMALLEST_PX) {
    const image = new Circle({ radius: 6, fill: new Fill({ color: colour }), stroke: white(2) });
    return new Style({ geometry: new Point(getCenter(extent)), image });
  }
  const text = label ? new Text({ text: label, font: "600 13px system-ui, sans-serif", stroke: white(4) }) : undefined;
  const zIndex = Object.keys(LOOKS).indexOf(look);
  return [
    // The clear fill lets a click find the inside.
    new Style({
      stroke: new Stroke({ color: casing, width: width + 1.5 }),
      fill: new Fill({ color: "#ffffff01" }),
      zIndex,
    }),
    new Style({ stroke: new Stroke({ color: colour, width }), text, zIndex }),
  ];
}

/** Outlines above all tiles. A footprint too small to see becomes a dot. */
export function Shapes({ shapes, z = 0 }: { shapes: Shape[]; z?: number }) {
  const source = useMemo(() => new VectorSource(), []);
  useOnMap(useMemo(() => new VectorLayer({ source, style: styleOf, zIndex: 1000 + z }), [source, z]));
  useEffect(() => {
    source.addFeatures(shapes.map((shape) => new Feature(shape)));
    return () => source.clear(true);
  }, [source, shapes]);
  return null;
}
