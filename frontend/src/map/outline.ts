/** The bundled map of countries, and lines of latitude and longitude, for when there is no base map. */
import TopoJSON from "ol/format/TopoJSON";
import MultiPolygon from "ol/geom/MultiPolygon";
import type Polygon from "ol/geom/Polygon";
import Graticule from "ol/layer/Graticule";
import Group from "ol/layer/Group";
import VectorImage from "ol/layer/VectorImage";
import VectorSource from "ol/source/Vector";
import { Fill, Stroke, Text } from "ol/style";
import countriesUrl from "world-atlas/countries-50m.json?url";
import { polygonsOf } from "./geometry";

const FONT = "11px system-ui, sans-serif";

async function loadCountries() {
  const topology: unknown = await (await fetch(countriesUrl)).json();
  const features = new TopoJSON({ layers: ["countries"] }).readFeatures(topology);
  for (const feature of features) {
    const shape = feature.getGeometry() as Polygon | MultiPolygon;
    const polygons = shape instanceof MultiPolygon ? shape.getCoordinates() : [shape.getCoordinates()];
    feature.setGeometry(polygonsOf(polygons));
  }
  return features;
}

let countries: ReturnType<typeof loadCountries> | undefined;

export function outlineLayer() {
  const source = new VectorSource();
  countries ??= loadCountries();
  countries.then(
    (features) => source.addFeatures(features),
    () => (countries = undefined),
  );
  const land = new VectorImage({
    source,
    style: {
      "fill-color": "#f3f1ea",
      "stroke-color": "#b4bec6",
      "stroke-width": 0.8,
      "text-value": ["get", "name"],
      "text-font": FONT,
      "text-fill-color": "#77828c",
    },
  });
  const label = { font: FONT, fill: new Fill({ color: "#6b7683" }) };
  const lines = new Graticule({
    minZoom: 6,
    targetSize: 220,
    showLabels: true,
    strokeStyle: new Stroke({ color: "#14283a14" }),
    lonLabelPosition: 1,
    lonLabelStyle: new Text({ ...label, textBaseline: "top", offsetY: 4 }),
    latLabelStyle: new Text({ ...label, textAlign: "end", offsetX: -4 }),
  });
  return new Group({ layers: [land, lines], zIndex: -2 });
}
