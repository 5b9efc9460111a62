import { useFacets } from "../../api/queries";
import { Check, SelectField, TextField } from "../../ui/fields";

type Text = { value: string; onChange: (value: string) => void };

export function AreaCodeField({ none, ...field }: Text & { none: string }) {
  const codes = useFacets().data?.area_codes ?? [];
  return (
    <SelectField label="Area code" options={[["", none], ...codes.map((code) => [code, code] as const)]} {...field} />
  );
}

export const LeastAreaField = ({ value }: { value?: number | null }) => (
  <TextField
    label="Least area, in hectares"
    hint="Smaller patches are ignored. A football pitch is about 0.7. Leave it empty for a size that suits the pixels."
    name="min_area_ha"
    type="number"
    min={0}
    step="any"
    defaultValue={value ?? ""}
  />
);

export const DoubtedField = ({ value }: { value: boolean }) => (
  <Check
    label="Also count ground that the model doubts"
    hint="New buildings often look unlike anything that it has learnt. This finds them, with more mistakes to reject."
    name="with_doubted"
    defaultChecked={value}
  />
);
