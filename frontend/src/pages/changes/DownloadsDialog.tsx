import { Download } from "lucide-react";
import { api, at } from "../../api/client";
import type { ChangeDetail, ReviewExport } from "../../api/schema";
import { useExport } from "../../jobs/useExport";
import { Button } from "../../ui/Button";
import { Dialog } from "../../ui/Dialog";

type Format = { format: ReviewExport["format"]; title: string; help: string };

const FORMATS: Format[] = [
  { format: "report", title: "Review report", help: "What you confirmed, with pictures of the largest. To print." },
  { format: "csv", title: "Patches (CSV)", help: "A row for each, with its place, its area and your decision." },
  { format: "geopackage", title: "Patches (GeoPackage)", help: "The same, with their outlines, for QGIS or ArcGIS." },
  { format: "geotiff", title: "Decisions (GeoTIFF)", help: "Unchanged, waiting, confirmed and rejected ground." },
];

export function DownloadsDialog({ change }: { change: ChangeDetail }) {
  const found = { "Hectares (CSV)": change.table, "Kinds of change (GeoTIFF)": change.raster };
  return (
    <Dialog title="Downloads">
      <h3>With your decisions</h3>
      <ul className="rows">
        {FORMATS.map((format) => (
          <Export key={format.format} id={change.id} {...format} />
        ))}
      </ul>
      <h3>As it was found, before any review</h3>
      <ul className="rows">
        {Object.entries(found).map(([title, address]) => (
          <li key={title}>
            <div>{title}</div>
            <a className="button plain" href={address} download aria-label={`Download ${title}`}>
              <Download /> Download
            </a>
          </li>
        ))}
      </ul>
    </Dialog>
  );
}

function Export({ id, format, title, help }: Format & { id: string }) {
  const job = useExport(() =>
    api.POST("/api/changes/{change_id}/exports", { ...at({ change_id: id }), body: { format } }),
  );
  return (
    <li>
      <div>
        {title}
        <small>{help}</small>
      </div>
      <Button icon={Download} busy={job.isPending} aria-label={`Download ${title}`} onClick={() => job.mutate()}>
        Download
      </Button>
    </li>
  );
}
