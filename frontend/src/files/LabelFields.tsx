import { FileField } from "./FileField";
import type { Slot } from "./useUploads";

export function LabelFields({ labels, legend }: { labels: Slot; legend: Slot }) {
  return (
    <>
      <FileField
        label="Label file"
        kind="labels"
        slot={labels}
        hint="Polygons (GeoPackage, GeoJSON, a zipped shapefile), an image of classes, or a CSV grid of the image's size."
      />
      {labels.transfers.length > 0 && (
        <FileField label="Legend file (optional)" kind="legend" slot={legend} hint="The classes' names and colours." />
      )}
    </>
  );
}
