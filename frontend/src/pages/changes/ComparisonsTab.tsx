import { ChevronLeft, ChevronRight, GitCompareArrows, Pencil, Trash2 } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { api, at } from "../../api/client";
import type { Change } from "../../api/schema";
import { facts } from "../../text/format";
import { IconButton } from "../../ui/Button";
import { useDialog } from "../../ui/Dialog";
import { FormDialog } from "../../ui/Form";
import { TextField } from "../../ui/fields";
import { Empty, Loaded } from "../../ui/states";
import { ChangeBadges, ChangeSummary } from "./ChangeSummary";
import { PAGE, useChanges } from "./queries";
import { period, reviewPath } from "./words";

export function ComparisonsTab() {
  const [offset, setOffset] = useState(0);
  return (
    <Loaded query={useChanges(offset)}>
      {({ items, total }) =>
        total ? (
          <>
            <ul className="rows padded" aria-label="Comparisons">
              {items.map((change) => (
                <Comparison key={change.id} change={change} />
              ))}
            </ul>
            {(total > PAGE || offset > 0) && (
              <div className="paging">
                <span className="aside">{`${offset + 1} to ${offset + items.length} of ${total}`}</span>
                <IconButton
                  icon={ChevronLeft}
                  label="Newer"
                  disabled={!offset}
                  onClick={() => setOffset(offset - PAGE)}
                />
                <IconButton
                  icon={ChevronRight}
                  label="Older"
                  disabled={offset + PAGE >= total}
                  onClick={() => setOffset(offset + PAGE)}
                />
              </div>
            )}
          </>
        ) : (
          <Empty icon={GitCompareArrows} title="Nothing compared yet">
            <p>Upload two radar scenes of one place, and press “Compare two dates”. You need no model for that.</p>
          </Empty>
        )
      }
    </Loaded>
  );
}

function Comparison({ change }: { change: Change }) {
  const { open } = useDialog();
  const source = change.watch_id ? "By a watch" : change.kind === "maps" ? "Maps" : "Radar scenes";
  return (
    <li>
      <div>
        <Link href={reviewPath(change)}>{change.name}</Link> <ChangeBadges change={change} />
        <p className="aside">{facts(source, period(change))}</p>
      </div>
      <ChangeSummary change={change} />
      <span className="icons">
        <IconButton icon={Pencil} label={`Rename ${change.name}`} onClick={() => open(<Rename change={change} />)} />
        <IconButton icon={Trash2} label={`Delete ${change.name}`} onClick={() => open(<Delete change={change} />)} />
      </span>
    </li>
  );
}

function Rename({ change: { id, name } }: { change: Change }) {
  const rename = (typed: (name: string) => string) =>
    api.PATCH("/api/changes/{change_id}", { ...at({ change_id: id }), body: { name: typed("name") } });
  return (
    <FormDialog title="Rename the comparison" submit="Save" action={rename}>
      <TextField label="Name" name="name" required defaultValue={name} />
    </FormDialog>
  );
}

function Delete({ change: { id, name } }: { change: Change }) {
  const remove = () => api.DELETE("/api/changes/{change_id}", at({ change_id: id }));
  return (
    <FormDialog title="Delete the comparison?" submit="Delete" danger action={remove}>
      <p>
        <strong>{name}</strong> will be deleted, with its report and your decisions. This cannot be undone.
      </p>
    </FormDialog>
  );
}
