import { useMutation } from "@tanstack/react-query";
import { Plus } from "lucide-react";
import { useState } from "react";
import { Button } from "../../../ui/Button";
import { Swatch } from "../../../ui/marks";
import { Notice } from "../../../ui/Notice";
import { taughtClasses, useBench } from "../bench";

const COMMON = [
  { name: "Water", colour: "#2f80ed" },
  { name: "Built-up", colour: "#e5484d" },
  { name: "Forest", colour: "#1e8a4c" },
  { name: "Farmland", colour: "#f2c744" },
  { name: "Grass", colour: "#97d65b" },
  { name: "Bare ground", colour: "#b98a5e" },
];

export function NewClassForm() {
  const { studio, editor, toolbox } = useBench();
  const [typed, setTyped] = useState("");
  const adding = useMutation({
    mutationFn: editor.addClass,
    onSuccess: (added) => toolbox.tool !== "suggestions" && toolbox.choose(added),
    onError: (_, { name }) => setTyped((now) => now || name),
  });
  const taken = new Set(studio.classes.map(({ name }) => name.toLowerCase()));
  const offered = taughtClasses(studio).length < 2 ? COMMON.filter(({ name }) => !taken.has(name.toLowerCase())) : [];
  return (
    <>
      <form
        className="with-button"
        onSubmit={(event) => {
          event.preventDefault();
          if (!typed.trim()) return;
          const name = typed.trim();
          adding.mutate({
            name,
            colour: COMMON.find((each) => each.name.toLowerCase() === name.toLowerCase())?.colour,
          });
          setTyped("");
        }}
      >
        <input
          aria-label="Name of a new class"
          placeholder="Name a new class"
          required
          maxLength={200}
          value={typed}
          onChange={(event) => setTyped(event.target.value)}
        />
        <Button type="submit" icon={Plus}>
          Add
        </Button>
      </form>
      {adding.error && <Notice tone="error">{adding.error.message}</Notice>}
      {offered.length > 0 && (
        <div className="chips">
          {offered.map((each) => (
            <button
              key={each.name}
              type="button"
              className="chip"
              aria-label={`Add ${each.name}`}
              onClick={() => adding.mutate(each)}
            >
              <Swatch colour={each.colour} /> {each.name} <Plus />
            </button>
          ))}
        </div>
      )}
    </>
  );
}
