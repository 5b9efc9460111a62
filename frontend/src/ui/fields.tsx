import { type ComponentProps, type ReactNode, useId, useState } from "react";
import { percent } from "../text/format";

type Labelled = { label: string; hint?: ReactNode };
type Control = { id: string; "aria-describedby"?: string };

function Field({ label, hint, children }: Labelled & { children: (control: Control) => ReactNode }) {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {children({ id, "aria-describedby": hint ? `${id}-hint` : undefined })}
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
}

export function TextField({ label, hint, ...input }: Labelled & ComponentProps<"input">) {
  return (
    <Field label={label} hint={hint}>
      {(control) => <input maxLength={200} {...control} {...input} />}
    </Field>
  );
}

type Settled = Labelled & ComponentProps<"input"> & { value: string; onSettle: (text: string) => void };

/** Reports its text only when the user leaves it or presses Enter, for values that cost work to try. */
export function SettledField({ value, onSettle, ...field }: Settled) {
  const [typed, setTyped] = useState<string | null>(null);
  const settle = () => {
    if (typed !== null && typed !== value) onSettle(typed.trim());
    setTyped(null);
  };
  return (
    <TextField
      {...field}
      value={typed ?? value}
      onChange={(event) => setTyped(event.target.value)}
      onBlur={settle}
      onKeyDown={(event) => {
        if (event.key !== "Enter") return;
        event.preventDefault();
        settle();
      }}
    />
  );
}

export const NewPasswordField = ({ label = "Password" }) => (
  <TextField
    label={label}
    name="password"
    type="password"
    autoComplete="new-password"
    required
    minLength={10}
    hint="At least 10 characters. A few unrelated words make a good one."
  />
);

export type Options<Value extends string> = readonly (readonly [value: Value, label: string])[];
type Choosing<Value extends string> = Labelled & {
  value: Value;
  options: Options<Value>;
  onChange: (value: Value) => void;
};

export const optionsOf = <Value extends string>(labels: Record<Value, string>) =>
  Object.entries(labels) as [Value, string][];

export function SelectField<Value extends string>({ label, hint, value, options, onChange }: Choosing<Value>) {
  return (
    <Field label={label} hint={hint}>
      {(control) => (
        <select {...control} value={value} onChange={(event) => onChange(event.target.value as Value)}>
          {options.map(([option, text]) => (
            <option key={option} value={option}>
              {text}
            </option>
          ))}
        </select>
      )}
    </Field>
  );
}

export function Segmented<Value extends string>({ label, value, options, onChange }: Choosing<Value>) {
  const name = useId();
  return (
    <fieldset className="segmented" aria-label={label}>
      {options.map(([option, text]) => (
        <label key={option}>
          <input type="radio" name={name} checked={option === value} onChange={() => onChange(option)} />
          {text}
        </label>
      ))}
    </fieldset>
  );
}

export function Check({ label, hint, ...input }: Labelled & ComponentProps<"input">) {
  return (
    <label className="check">
      <input type="checkbox" {...input} />
      <span>
        {label}
        {hint && <small>{hint}</small>}
      </span>
    </label>
  );
}

/** One of several large radio buttons. */
export function ChoiceCard({ children, ...input }: ComponentProps<"input">) {
  return (
    <label className="choice">
      <input type="radio" {...input} />
      {children}
    </label>
  );
}

type Sliding = Labelled & { value: number; onChange(to: number): void };
type Range = { min?: number; max: number; step?: number; text: string };

export function Slider({ label, value, onChange, text, min, max, step }: Sliding & Range) {
  return (
    <label className="slider">
      <span>{label}</span>
      <input
        type="range"
        {...{ min, max, step, value }}
        aria-valuetext={text}
        onChange={(event) => onChange(event.target.valueAsNumber)}
      />
      <span aria-hidden>{text}</span>
    </label>
  );
}

export const OpacitySlider = (slider: Sliding) => (
  <Slider {...slider} max={1} step={0.05} text={percent(slider.value, 0)} />
);
