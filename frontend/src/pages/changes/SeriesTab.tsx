import { ChartLine } from "lucide-react";
import { useState } from "react";
import { useFacets, useZoneShapes } from "../../api/queries";
import { SelectField, SettledField } from "../../ui/fields";
import { Empty } from "../../ui/states";
import { ZonesField } from "../../zones/fields";
import { AreaCodeField } from "./fields";
import { SeriesView } from "./SeriesView";
import { numberOrNull } from "./words";

export function SeriesTab() {
  const codes = useFacets().data?.area_codes ?? [];
  const [code = (codes.length === 1 && codes[0]) || "", setCode] = useState<string>();
  const [{ zones, zone }, setZones] = useState({ zones: "", zone: "" });
  const [[since, until], setPeriod] = useState(["", ""] as [string, string]);
  const names = useZoneShapes(zones || undefined).data?.zones.map(({ name }, at) => [String(at), name] as const) ?? [];
  const draft = {
    area_code: code || null,
    zones_id: zones || null,
    zone: numberOrNull(zone),
    since: since || null,
    until: until || null,
  };
  return (
    <div className="padded stack">
      <div className="series-fields">
        <AreaCodeField none="Any" value={code} onChange={setCode} />
        <ZonesField
          label="Zones"
          none="Everywhere"
          value={zones}
          onChange={(id) => setZones({ zones: id, zone: "" })}
        />
        {names.length > 1 && (
          <SelectField
            label="Zone"
            value={zone}
            options={[["", "All together"], ...names]}
            onChange={(at) => setZones({ zones, zone: at })}
          />
        )}
        <SettledField label="From" type="date" value={since} onSettle={(date) => setPeriod([date, until])} />
        <SettledField label="To" type="date" value={until} onSettle={(date) => setPeriod([since, date])} />
      </div>
      {code || zones ? (
        <SeriesView key={JSON.stringify(draft)} draft={draft} />
      ) : (
        <Empty icon={ChartLine} title="Choose an area code, or zones">
          <p>Every map of that ground that has a date becomes a point on the chart.</p>
        </Empty>
      )}
    </div>
  );
}
