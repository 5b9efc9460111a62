import { Check, X } from "lucide-react";
import { useEffect, useRef } from "react";
import type { ChangeDetail } from "../../api/schema";
import { figure, sentence } from "../../text/format";
import { Button } from "../../ui/Button";
import { SelectField } from "../../ui/fields";
import type { Queue } from "./useQueue";
import { amount } from "./words";

const DECISIONS = [
  ["waiting", "To review"],
  ["confirmed", "Confirmed"],
  ["rejected", "Rejected"],
  ["", "All"],
] as const;

export function PatchList({ change, queue }: { change: ChangeDetail; queue: Queue }) {
  const { items, current, filter, pages } = queue;
  const list = useRef<HTMLOListElement>(null);
  const number = current?.number;
  useEffect(() => {
    // Only the list scrolls, and never the page.
    const row = list.current?.querySelector<HTMLElement>(`[data-number="${number}"]`);
    if (row) list.current?.scrollTo({ top: row.offsetTop - list.current.clientHeight / 2 });
  }, [number]);
  const done = change.confirmed.patches + change.rejected.patches;
  return (
    <section className="card stack queue" aria-label="Patches">
      <div>
        <div className="split">
          <h2>Patches, largest first</h2>
          <span className="aside">{figure(change.waiting)} to review</span>
        </div>
        <progress value={done} max={done + change.waiting} aria-label="Reviewed" />
      </div>
      <div className="pair">
        <SelectField
          label="Show"
          value={filter.decision ?? ""}
          options={DECISIONS}
          onChange={(decision) => queue.show({ what: filter.what, decision: decision || undefined })}
        />
        <SelectField
          label="Kind"
          value={filter.what ?? ""}
          options={[["", "Any"], ...change.kinds.map(({ what }) => [what, sentence(what)] as const)]}
          onChange={(what) => queue.show({ decision: filter.decision, what: what || undefined })}
        />
      </div>
      <ol className="leads" ref={list}>
        {(filter.start ?? 1) > 1 && (
          <li>
            <Button look="link" onClick={() => queue.show({})}>
              Back to the largest
            </Button>
          </li>
        )}
        {items.map((patch) => (
          <li key={patch.number} data-number={patch.number} className={patch.decision}>
            <button type="button" aria-pressed={patch.number === number} onClick={() => queue.open(patch)}>
              <strong>{patch.number}</strong>
              <span>{sentence(patch.what)}</span>
              <span className="number">{amount(patch)}</span>
              {patch.decision === "confirmed" && <Check role="img" aria-label="Confirmed" />}
              {patch.decision === "rejected" && <X role="img" aria-label="Rejected" />}
            </button>
          </li>
        ))}
        {pages.hasNextPage && (
          <li>
            <Button look="link" busy={pages.isFetching} onClick={() => pages.fetchNextPage()}>
              Show more
            </Button>
          </li>
        )}
      </ol>
    </section>
  );
}
