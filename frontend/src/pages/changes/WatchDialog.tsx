import { useId, useState } from "react";
import { useLocation } from "wouter";
import { api, at, body } from "../../api/client";
import { useFacets, useModels } from "../../api/queries";
import type { Watch } from "../../api/schema";
import { FormDialog } from "../../ui/Form";
import { Check, SelectField, TextField } from "../../ui/fields";
import { Notice } from "../../ui/Notice";
import { ZonesField } from "../../zones/fields";
import { DoubtedField, LeastAreaField } from "./fields";
import { numberOrNull, watchPath } from "./words";

export function WatchDialog({ watch }: { watch?: Watch }) {
  const now = watch?.settings;
  const [codes, models] = [useFacets().data?.area_codes ?? [], useModels({ limit: 200 }).data?.items];
  const [code, setCode] = useState(now?.area_code ?? "");
  const [modelId, setModelId] = useState(now?.model_id);
  const [zones, setZones] = useState(now?.zones_id ?? "");
  const [classId, setClassId] = useState(String(now?.class_id ?? ""));
  const [, go] = useLocation();
  const list = useId();
  const model = models?.find(({ id, area_code }) =>
    modelId === undefined ? code && area_code === code : id === modelId,
  );
  const classes = model?.classes.map(({ id, name }) => [String(id), `Into or out of ${name}`] as const) ?? [];
  const watched = classes.some(([id]) => id === classId) ? classId : "";

  async function save(typed: (name: string) => string) {
    const settings = {
      area_code: code,
      model_id: model?.id ?? "",
      zones_id: zones || null,
      threshold_ha: Number(typed("threshold_ha")),
      class_id: numberOrNull(watched),
      min_area_ha: numberOrNull(typed("min_area_ha")),
      since: typed("since") || null,
      with_doubted: !!typed("with_doubted"),
      with_shared: !!typed("with_shared"),
    };
    if (watch) return api.PUT("/api/watches/{watch_id}", { ...at({ watch_id: watch.id }), body: settings });
    go(watchPath((await body(api.POST("/api/watches", { body: settings }))).id));
  }

  return (
    <FormDialog
      title={watch ? "Edit the watch" : "Watch an area"}
      submit={watch ? "Save" : "Start watching"}
      action={save}
      disabled={!model}
    >
      {models?.length === 0 && <Notice tone="warning">A watch needs a model. Train one on the Data page first.</Notice>}
      <TextField
        label="Area code"
        hint="Each scene with this code is classified, and compared with the one before. So are those that have it now."
        required
        list={list}
        value={code}
        onChange={(event) => setCode(event.target.value)}
      />
      <datalist id={list}>
        {codes.map((each) => (
          <option key={each} value={each} />
        ))}
      </datalist>
      <div className="pair">
        <SelectField
          label="Model"
          value={model?.id ?? ""}
          options={[["", "Choose…"], ...(models ?? []).map(({ id, name }) => [id, name] as const)]}
          onChange={setModelId}
        />
        <ZonesField label="Boundary" none="Whole scenes" value={zones} onChange={setZones} />
      </div>
      <div className="pair">
        <TextField
          label="Flag above, in ha"
          name="threshold_ha"
          type="number"
          required
          min={0}
          step="any"
          defaultValue={now?.threshold_ha ?? 1}
        />
        <SelectField
          label="Change that counts"
          value={watched}
          options={[["", "Any"], ...classes]}
          onChange={setClassId}
        />
      </div>
      <details>
        <summary>More settings</summary>
        <div className="stack">
          <LeastAreaField value={now?.min_area_ha} />
          <DoubtedField value={now?.with_doubted ?? true} />
          <TextField label="Leave out scenes before" name="since" type="date" defaultValue={now?.since ?? ""} />
          <Check
            label="Also take scenes that others share"
            hint="Anyone who shares a scene with this code then starts a job of yours. They are not told."
            name="with_shared"
            defaultChecked={now?.with_shared}
          />
        </div>
      </details>
    </FormDialog>
  );
}
