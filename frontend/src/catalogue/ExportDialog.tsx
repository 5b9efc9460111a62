import { Download } from "lucide-react";
import { useState } from "react";
import { api, at, body } from "../api/client";
import type { ExportDraft } from "../api/schema";
import { useExport } from "../jobs/useExport";
import { Button } from "../ui/Button";
import { Copyable } from "../ui/Copyable";
import { Dialog } from "../ui/Dialog";
import { Form } from "../ui/Form";
import { Check } from "../ui/fields";
import { Notice } from "../ui/Notice";
import { type Drawn, isLayer, isScene } from "./entries";

type Format = { format: ExportDraft["format"]; name: string; use: string };

const GEOTIFF: Format = { format: "geotiff", name: "GeoTIFF", use: "An image that QGIS and ArcGIS put in its place." };
const LAYER_FORMATS: Format[] = [
  GEOTIFF,
  { format: "geopackage", name: "GeoPackage", use: "A polygon for each patch of a class." },
  { format: "csv", name: "CSV grid", use: "The class number of every pixel, row by row." },
  { format: "hectares", name: "Table of hectares", use: "The area of each class, for a spreadsheet." },
  { format: "report", name: "Report", use: "One page to read, print or send." },
];

const STACK: Format = { ...GEOTIFF, name: "Zip of GeoTIFFs", use: "One image for each sensor, lined up." };
const LIKELIHOOD: Format = { format: "likelihood", name: "Likelihood", use: "A GeoTIFF of values from 0 to 1." };
const TRUST: Format = {
  format: "trust",
  name: "Confidence and doubts",
  use: "Two bands that say where to trust the map.",
};

function formatsOf(entry: Drawn): Format[] {
  if (isScene(entry)) return [entry.kind === "stack" ? STACK : GEOTIFF];
  return [...(entry.likelihood ? [LIKELIHOOD] : []), ...LAYER_FORMATS, ...(entry.trust ? [TRUST] : [])];
}

export function ExportDialog({ entry }: { entry: Drawn }) {
  return (
    <Dialog title={`Export ${entry.name}`}>
      <ul className="rows">
        {formatsOf(entry).map((format) => (
          <FormatRow key={format.format} entry={entry} {...format} />
        ))}
      </ul>
      {entry.tiles && <QgisAddress name={entry.name} tiles={entry.tiles} />}
    </Dialog>
  );
}

function FormatRow({ entry, format, name, use }: Format & { entry: Drawn }) {
  const [with_predicted, setWithPredicted] = useState(false);
  const saving = useExport(() =>
    isScene(entry)
      ? api.POST("/api/scenes/{scene_id}/exports", at({ scene_id: entry.id }))
      : api.POST("/api/layers/{layer_id}/exports", { ...at({ layer_id: entry.id }), body: { format, with_predicted } }),
  );
  return (
    <li>
      <div>
        <strong>{name}</strong>
        <p className="aside">{use}</p>
        {format === "csv" && isLayer(entry) && entry.kind === "labels" && (
          <Check
            label="With accepted predictions, if any"
            hint="A grid cannot mark them, so they would pass for your own labels."
            checked={with_predicted}
            onChange={(event) => setWithPredicted(event.target.checked)}
          />
        )}
        {saving.error && <Notice tone="error">{saving.error.message}</Notice>}
      </div>
      <Button icon={Download} aria-label={`Download ${name}`} busy={saving.isPending} onClick={() => saving.mutate()}>
        Download
      </Button>
    </li>
  );
}

function QgisAddress({ name, tiles }: { name: string; tiles: string }) {
  const [token, setToken] = useState("");
  async function create() {
    const draft = { name: `QGIS: ${name}`.slice(0, 200), scope: "tiles" as const };
    setToken((await body(api.POST("/api/account/tokens", { body: draft }))).secret);
  }
  return (
    <section className="inset stack">
      <div>
        <h3>Open it live in QGIS</h3>
        <p className="aside">
          In QGIS, choose Layer, Add Layer, Add XYZ Layer, New, and paste the address. Whoever has it can see all the
          tiles that you can, until you revoke its token on your Account page.
        </p>
      </div>
      {token ? (
        <Copyable label="Tile address" text={`${location.origin}${tiles}&token=${token}`} />
      ) : (
        <Form submit="Create an address" action={create} />
      )}
    </section>
  );
}
