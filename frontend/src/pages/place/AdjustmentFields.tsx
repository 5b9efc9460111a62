import { useState } from "react";
import { TextField } from "../../ui/fields";
import type { Adjustment, Draft } from "./adjustment";

type Spec = { key: keyof Adjustment; label: string; min: number; max: number; factor?: number };

const FIELDS: Spec[] = [
  { key: "east_m", label: "Metres east", min: -1e6, max: 1e6 },
  { key: "north_m", label: "Metres north", min: -1e6, max: 1e6 },
  { key: "scale", label: "Size, per cent", min: 1, max: 10_000, factor: 100 },
  { key: "rotation_deg", label: "Degrees clockwise", min: -360, max: 360 },
];

export function AdjustmentFields({ draft, onChange }: { draft: Draft; onChange: (draft: Draft) => void }) {
  // Half-typed text, such as a lone minus, stays in its field without reaching the draft.
  const [typing, setTyping] = useState<{ key: string; text: string }>();
  return (
    <div className="pair">
      {FIELDS.map(({ key, factor = 1, ...field }) => (
        <TextField
          key={key}
          {...field}
          type="number"
          step="any"
          required
          value={typing?.key === key ? typing.text : Number((draft[key] * factor).toFixed(2))}
          onBlur={() => setTyping(undefined)}
          onChange={({ target }) => {
            setTyping({ key, text: target.value });
            if (target.validity.valid) onChange({ ...draft, [key]: target.valueAsNumber / factor });
          }}
        />
      ))}
    </div>
  );
}
