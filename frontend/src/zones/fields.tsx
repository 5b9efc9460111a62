import { Upload } from "lucide-react";
import { useZoneSets } from "../api/queries";
import type { Zones } from "../api/schema";
import { IconButton } from "../ui/Button";
import { useDialog } from "../ui/Dialog";
import { SelectField } from "../ui/fields";
import { type Purpose, ZonesDialog } from "./dialogs";
import type { Grading } from "./grading";

type Props = { label: string; none: string; hint?: string; value?: string; onChange: (id: string) => void };

export function ZonesField({ none, value = "", ...field }: Props) {
  const sets = useZoneSets().data ?? [];
  return (
    <SelectField {...field} value={value} options={[["", none], ...sets.map(({ id, name }) => [id, name] as const)]} />
  );
}

/** Not for use in a dialog, which the upload's would replace. */
export function ZonesOrUpload({ purpose, ...field }: Props & { purpose: Purpose }) {
  const { open } = useDialog();
  return (
    <div className="with-button">
      <ZonesField {...field} />
      <IconButton
        icon={Upload}
        label={`Upload ${field.label.toLowerCase()}`}
        onClick={() => open(<ZonesDialog purpose={purpose} onAdded={field.onChange} />)}
      />
    </div>
  );
}

type Graded = { zones: Zones; grading: Grading; onChange: (grading: Grading) => void };

export function GradingFields({ zones, grading, onChange }: Graded) {
  if (!zones.fields.length) return <small>These zones have no column that sorts them into kinds.</small>;
  const choices = (values: string[] = []) => [["", "Choose…"] as const, ...values.map((each) => [each, each] as const)];
  const values = choices(zones.fields.find(({ name }) => name === grading.field)?.values);
  return (
    <div className="grading">
      <SelectField
        label="Column"
        value={grading.field}
        options={choices(zones.fields.map(({ name }) => name))}
        onChange={(field) => onChange({ field, high: "", low: "" })}
      />
      <SelectField
        label="High"
        value={grading.high}
        options={values}
        onChange={(high) => onChange({ ...grading, high })}
      />
      <SelectField label="Low" value={grading.low} options={values} onChange={(low) => onChange({ ...grading, low })} />
    </div>
  );
}
