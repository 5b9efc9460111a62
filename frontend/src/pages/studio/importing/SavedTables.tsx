import { useMutation, useQuery } from "@tanstack/react-query";
import { Trash2 } from "lucide-react";
import { useState } from "react";
import { refresh } from "../../../api/cache";
import { api, at, body } from "../../../api/client";
import type { Assignment } from "../../../api/schema";
import { count } from "../../../text/format";
import { Button, IconButton } from "../../../ui/Button";
import { TextField } from "../../../ui/fields";
import { Notice } from "../../../ui/Notice";

type Props = { assignments: Assignment[]; onUse: (assignments: Assignment[]) => void };

export function SavedTables({ assignments, onUse }: Props) {
  const [name, setName] = useState("");
  const tables = useQuery({ queryKey: ["stored", "tables"], queryFn: () => body(api.GET("/api/tables")) });
  const change = useMutation({ mutationFn: (send: () => Promise<unknown>) => send(), onSettled: refresh });
  const saved = tables.data ?? [];
  const codes = new Set(assignments.map(({ code }) => code));
  const error = change.error ?? tables.error;
  function save() {
    if (name.trim())
      change.mutate(() => api.PUT("/api/tables", { body: { name, assignments } }), { onSuccess: () => setName("") });
  }
  return (
    <details>
      <summary>{saved.length ? "Use a saved table, or save this one" : "Save this table for other scenes"}</summary>
      <div className="inset">
        <ul className="rows" aria-label="Saved tables">
          {saved.map((table) => {
            const matches = table.assignments.filter(({ code }) => codes.has(code)).length;
            return (
              <li key={table.id}>
                <div>
                  {table.name}
                  <small>
                    Has {matches} of the {count(codes.size, "category", "categories")}
                  </small>
                </div>
                <Button aria-label={`Use ${table.name}`} disabled={!matches} onClick={() => onUse(table.assignments)}>
                  Use
                </Button>
                <IconButton
                  icon={Trash2}
                  label={`Delete ${table.name}`}
                  onClick={() => change.mutate(() => api.DELETE("/api/tables/{table_id}", at({ table_id: table.id })))}
                />
              </li>
            );
          })}
        </ul>
        <div className="with-button">
          <TextField
            label="Save this table as"
            value={name}
            onChange={(event) => setName(event.target.value)}
            onKeyDown={(event) => {
              if (event.key !== "Enter") return;
              event.preventDefault();
              save();
            }}
          />
          <Button busy={change.isPending} disabled={!name.trim()} onClick={save}>
            {saved.some((table) => table.name === name.trim()) ? "Replace" : "Save"}
          </Button>
        </div>
        {error && <Notice tone="error">{error.message}</Notice>}
      </div>
    </details>
  );
}
