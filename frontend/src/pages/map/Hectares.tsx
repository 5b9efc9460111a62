import { useQuery } from "@tanstack/react-query";
import { Download, PenLine, Trash2, Upload } from "lucide-react";
import { useEffect, useState } from "react";
import { api, at } from "../../api/client";
import { useZoneSets } from "../../api/queries";
import type { Layer, ZoneAreas } from "../../api/schema";
import { follow } from "../../jobs/follow";
import { useExport } from "../../jobs/useExport";
import { count, hectares, percent } from "../../text/format";
import { MEANINGS } from "../../text/radar";
import { Button, IconButton } from "../../ui/Button";
import { useDialog } from "../../ui/Dialog";
import { SelectField } from "../../ui/fields";
import { Swatch } from "../../ui/marks";
import { Notice } from "../../ui/Notice";
import { Loaded } from "../../ui/states";
import { DeleteZones, ZonesDialog } from "../../zones/dialogs";
import { Estimates } from "../sample/Estimates";
import { ZoneOutlines } from "./ZoneOutlines";
import { ZoneSketch } from "./ZoneSketch";

const LISTED = 50;

export function Hectares({ layer, onSketching }: { layer: Layer; onSketching: (sketching: boolean) => void }) {
  const { open } = useDialog();
  const sets = useZoneSets().data ?? [];
  const [zonesId, setZonesId] = useState("");
  const [sketching, setSketching] = useState(false);
  const zones = sets.find(({ id }) => id === zonesId);
  useEffect(() => {
    onSketching(sketching);
    return () => onSketching(false);
  }, [sketching, onSketching]);

  if (sketching) return <ZoneSketch onSaved={setZonesId} onEnd={() => setSketching(false)} />;
  return (
    <>
      {layer.tiles && (
        <>
          <div className="with-button">
            <SelectField
              label="Measure within"
              value={zones?.id ?? ""}
              options={[["", "The whole scene"], ...sets.map(({ id, name }) => [id, name] as const)]}
              onChange={setZonesId}
            />
            {zones && (
              <IconButton
                icon={Trash2}
                label="Delete these zones"
                onClick={() => open(<DeleteZones zones={zones} />)}
              />
            )}
          </div>
          <div className="pair">
            <Button icon={PenLine} onClick={() => setSketching(true)}>
              Draw zones
            </Button>
            <Button icon={Upload} onClick={() => open(<ZonesDialog purpose="measure" onAdded={setZonesId} />)}>
              Upload zones
            </Button>
          </div>
        </>
      )}
      <ZoneOutlines zonesId={zones?.id} look="zone" />
      <Areas layer={layer} zonesId={zones?.id} />
      {layer.kind === "map" && <Estimates layer={layer} zonesId={zones?.id} />}
    </>
  );
}

function Areas({ layer, zonesId }: { layer: Layer; zonesId?: string }) {
  const [path, body] = [at({ layer_id: layer.id }), { zones_id: zonesId }];
  const query = useQuery({
    // The tiles' address changes with the layer's pixels and its placement.
    queryKey: ["hectares", layer.id, layer.revision, layer.tiles, zonesId],
    queryFn: async ({ signal }) =>
      (await follow(api.POST("/api/layers/{layer_id}/hectares", { ...path, body }), { signal })).hectares,
    staleTime: Infinity,
  });
  const saving = useExport(() =>
    api.POST("/api/layers/{layer_id}/exports", { ...path, body: { ...body, format: "hectares" } }),
  );
  return (
    <Loaded query={query} label="Measuring">
      {(result) =>
        result && (
          <>
            {result.approximate && <Notice tone="warning">{MEANINGS.byHand}</Notice>}
            {result.zones.slice(0, LISTED).map((zone, index) => (
              <ZoneTable key={index} zone={zone} titled={!!zonesId} layer={layer} approximate={result.approximate} />
            ))}
            {result.zones.length > LISTED && <p>The table has {count(result.zones.length - LISTED, "more zone")}.</p>}
            <p className="aside">
              These are counts of pixels, so they carry the errors of the {layer.kind}.
              {!layer.tiles && " Hectares need the image to be placed."}
            </p>
            <Button look="link" icon={Download} busy={saving.isPending} onClick={() => saving.mutate()}>
              Download the table
            </Button>
          </>
        )
      }
    </Loaded>
  );
}

type TableProps = { zone: ZoneAreas; titled: boolean; layer: Layer; approximate: boolean };

function ZoneTable({ zone, titled, layer, approximate }: TableProps) {
  const rest = (name: string, area: number | null) =>
    !!area && (
      <tr>
        <th scope="row">{name}</th>
        <td>{hectares(area, approximate)}</td>
        <td />
      </tr>
    );
  return (
    <table className="numbers" aria-label={titled ? undefined : "Hectares of each class"}>
      {titled && <caption>{zone.zone}</caption>}
      <thead>
        <tr>
          <th>Class</th>
          <th>Hectares</th>
          <th>Share</th>
        </tr>
      </thead>
      <tbody>
        {zone.classes
          .filter(({ pixels }) => pixels > 0)
          .map(({ id, name, area_ha, share }) => (
            <tr key={id}>
              <th scope="row">
                <Swatch colour={layer.classes.find((each) => each.id === id)?.colour ?? "transparent"} /> {name}
              </th>
              <td>{hectares(area_ha, approximate)}</td>
              <td>{percent(share)}</td>
            </tr>
          ))}
      </tbody>
      <tfoot>
        {rest(layer.kind === "map" ? "Not mapped" : "Unlabelled", zone.missing_ha)}
        {rest("Total", zone.area_ha)}
      </tfoot>
    </table>
  );
}
