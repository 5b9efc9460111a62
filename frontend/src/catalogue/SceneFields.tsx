import { useId } from "react";
import { useFacets } from "../api/queries";
import type { Scene, SceneChange } from "../api/schema";
import { MEANINGS, POLARISATIONS, type Polarisation, RADAR_BANDS, type RadarBand } from "../text/radar";
import { optionsOf, SelectField, TextField } from "../ui/fields";

export type Details = Pick<SceneChange, "name" | "area_code" | "date" | "radar_band" | "polarisations">;
type Known = {
  kind: Scene["kind"];
  name: string;
  area_code: string;
  date: string | null;
  radar_band: string | null;
  bands: string[];
  polarisations: (string | null)[];
};
type Props = { known: Known; edits: Details; onChange: (edits: Details) => void };

/** A scene's details: what is `known`, under the user's `edits`. */
export function SceneFields({ known, edits, onChange }: Props) {
  const shown = { ...known, ...edits };
  const edit = (more: Details) => onChange({ ...edits, ...more });
  const polarisations = known.bands.map((_, index) => (shown.polarisations?.[index] ?? null) as Polarisation | null);
  return (
    <>
      <TextField label="Name" required value={shown.name ?? ""} onChange={(e) => edit({ name: e.target.value })} />
      <div className="columns">
        <AreaCodeField value={shown.area_code ?? ""} onChange={(area_code) => edit({ area_code })} />
        <TextField
          label="Date"
          type="date"
          hint="The day the image was taken."
          max="9999-12-31"
          value={shown.date ?? ""}
          onChange={(e) => edit({ date: e.target.value || null })}
        />
      </div>
      {known.kind === "sar" && (
        <>
          <SelectField<RadarBand | "">
            label="Radar band"
            hint={MEANINGS.radarBand}
            value={(shown.radar_band ?? "") as RadarBand | ""}
            options={[["", "Not known"], ...optionsOf(RADAR_BANDS)]}
            onChange={(band) => edit({ radar_band: band || null })}
          />
          <div className="field">
            <div className="columns">
              {known.bands.map((band, index) => (
                <SelectField<Polarisation | "">
                  key={band}
                  label={known.bands.length > 1 ? `Polarisation of channel ${index + 1}` : "Polarisation"}
                  value={polarisations[index] ?? ""}
                  options={[["", "Not known"], ...optionsOf(POLARISATIONS)]}
                  onChange={(value) => edit({ polarisations: polarisations.with(index, value || null) })}
                />
              ))}
            </div>
            {known.bands.length > 0 && <small>{MEANINGS.polarisation}</small>}
          </div>
        </>
      )}
    </>
  );
}

export function AreaCodeField({ value, onChange }: { value: string; onChange: (code: string) => void }) {
  const list = useId();
  const codes = useFacets().data?.area_codes;
  return (
    <>
      <TextField
        label="Area code"
        hint={MEANINGS.areaCode}
        list={list}
        value={value}
        onChange={(event) => onChange(event.target.value)}
      />
      <datalist id={list}>
        {codes?.map((code) => (
          <option key={code} value={code} />
        ))}
      </datalist>
    </>
  );
}
