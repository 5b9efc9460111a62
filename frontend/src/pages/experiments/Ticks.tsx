import { Check } from "../../ui/fields";

export type Tick<Value> = { value: Value; label: string; help?: string | null; disabled?: boolean };
type Props<Value> = { options: Tick<Value>[]; chosen: Value[]; onChange: (chosen: Value[]) => void; stray?: string };

const keyOf = (value: unknown) => JSON.stringify(value);

/** Any number of several options, whose values are compared by their content. `stray` names a choice that is not among them. */
export function Ticks<Value>({ options, chosen, onChange, stray }: Props<Value>) {
  const offered = options.map(({ value }) => keyOf(value));
  const strays: Tick<Value>[] = stray
    ? chosen.filter((value) => !offered.includes(keyOf(value))).map((value) => ({ value, label: stray }))
    : [];
  return [...options, ...strays].map(({ value, label, help, disabled }) => {
    const others = chosen.filter((each) => keyOf(each) !== keyOf(value));
    return (
      <Check
        key={keyOf(value)}
        label={label}
        hint={help}
        disabled={disabled}
        checked={others.length < chosen.length}
        onChange={({ target }) => onChange(target.checked ? [...chosen, value] : others)}
      />
    );
  });
}
