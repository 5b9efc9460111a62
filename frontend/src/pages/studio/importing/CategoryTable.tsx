import { X } from "lucide-react";
import { useId } from "react";
import type { Assignment, Category, StudioClass } from "../../../api/schema";
import { percent } from "../../../text/format";
import { IconButton } from "../../../ui/Button";
import { type Choices, choiceFor } from "./assignments";

type Props = {
  categories: Category[];
  classes: StudioClass[];
  choices: Choices;
  /** What the choices come to, in the categories' order. */
  assignments: Assignment[];
  onChange: (choices: Choices) => void;
};

export function CategoryTable({ categories, classes, choices, assignments, onChange }: Props) {
  const listId = useId();
  const total = categories.reduce((sum, { pixels }) => sum + pixels, 0) || 1;
  const names = new Set([...classes, ...assignments].flatMap(({ name }) => name ?? []));
  function recolour(name: string, colour: string) {
    const alike = assignments.filter((each) => each.name === name).map(({ code }) => [code, { name, colour }]);
    onChange({ ...choices, ...Object.fromEntries(alike) });
  }
  function row(category: Category, index: number) {
    const choice = choiceFor(category, choices);
    const { name, colour } = assignments[index] ?? {};
    const rename = (to: string) => onChange({ ...choices, [category.code]: { ...choice, name: to } });
    return (
      <tr key={category.code}>
        <th scope="row">
          {category.name} {category.code !== category.name && <span className="aside">{category.code}</span>}
        </th>
        <td className="number aside">{percent(category.pixels / total)}</td>
        <td>
          <div className="with-button">
            <input
              type="color"
              aria-label={`Colour for ${category.name}`}
              value={colour ?? "#e3e8ed"}
              disabled={!name || classes.some((each) => each.name === name)}
              onChange={(event) => name && recolour(name, event.target.value)}
            />
            <input
              aria-label={`Class for ${category.name}`}
              placeholder="Left out"
              list={listId}
              maxLength={200}
              value={choice.name}
              onChange={(event) => rename(event.target.value)}
            />
            <IconButton icon={X} label={`Leave out ${category.name}`} disabled={!name} onClick={() => rename("")} />
          </div>
        </td>
      </tr>
    );
  }
  return (
    <>
      {/* Enter picks a name from the list, and must not start the import. */}
      <table
        className="categories"
        onKeyDown={(event) =>
          event.key === "Enter" && event.target instanceof HTMLInputElement && event.preventDefault()
        }
      >
        <thead>
          <tr>
            <th>Category</th>
            <th>Share</th>
            <th>Your class</th>
          </tr>
        </thead>
        <tbody>{categories.map(row)}</tbody>
      </table>
      <datalist id={listId}>
        {[...names].map((name) => (
          <option key={name} value={name} />
        ))}
      </datalist>
    </>
  );
}
