import { GraduationCap, Import } from "lucide-react";
import { api } from "../../api/client";
import { useModels } from "../../api/queries";
import type { Model } from "../../api/schema";
import { ModelDialog } from "../../catalogue/ModelDialog";
import { FileField } from "../../files/FileField";
import { useClearing } from "../../files/useClearing";
import { useSlot } from "../../files/useUploads";
import { follow } from "../../jobs/follow";
import { headlineOf } from "../../text/accuracy";
import { count, facts } from "../../text/format";
import { needsOf } from "../../text/sensors";
import { Button } from "../../ui/Button";
import { useDialog } from "../../ui/Dialog";
import { FormDialog } from "../../ui/Form";
import { TextField } from "../../ui/fields";
import { Empty } from "../../ui/states";
import { Filters } from "./Filters";
import { Listing } from "./Listing";
import { useSearch } from "./useSearch";

const COLUMNS = {
  Accuracy: ({ accuracy, imported, report }: Model) => (
    <>
      <p>{accuracy ? <strong>{headlineOf(accuracy)}</strong> : imported ? "Imported" : "Not tested"}</p>
      <a className="aside" href={report} target="_blank" rel="noreferrer">
        Report
      </a>
    </>
  ),
  Needs: (model: Model) => (
    <>
      <p>{model.radar_band && `${model.radar_band} band`}</p>
      <p className="aside">{needsOf(model)}</p>
    </>
  ),
};

export function ModelsTab() {
  const { open } = useDialog();
  const search = useSearch();
  return (
    <>
      <Filters search={search}>
        <Button icon={Import} onClick={() => open(<ImportDialog />)}>
          Import a model
        </Button>
      </Filters>
      <Listing
        label="Models"
        page={useModels(search.query)}
        search={search}
        name={(model) => (
          <Button look="link" onClick={() => open(<ModelDialog model={model} />)}>
            {model.name}
          </Button>
        )}
        about={(model) => facts(model.area_code, model.preset_title, count(model.classes.length, "class", "classes"))}
        columns={COLUMNS}
        empty={
          <Empty icon={GraduationCap} title="No models yet">
            <p>Select labelled scenes and press Train, or import a model that you were sent.</p>
          </Empty>
        }
      />
    </>
  );
}

function ImportDialog() {
  const slot = useSlot();
  const handOver = useClearing(slot);
  const [upload_id = ""] = slot.ids;
  const add = (typed: (name: string) => string) =>
    handOver(follow(api.POST("/api/models/imports", { body: { upload_id, name: typed("name").trim() || null } })));
  return (
    <FormDialog title="Import a model" submit="Import" action={add} disabled={!upload_id}>
      <FileField label="Model file" kind="model" slot={slot} hint="A model that was downloaded from sarcover." />
      <TextField label="Name (optional)" name="name" />
    </FormDialog>
  );
}
