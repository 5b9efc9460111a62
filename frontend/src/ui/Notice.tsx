import { CircleAlert, CircleCheck, Info, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { count } from "../text/format";

const ICONS = { info: Info, good: CircleCheck, warning: TriangleAlert, error: CircleAlert };

export function Notice({ tone = "info", children }: { tone?: keyof typeof ICONS; children: ReactNode }) {
  const Icon = ICONS[tone];
  return (
    <div className={`notice ${tone}`} role={tone === "error" || tone === "warning" ? "alert" : "status"}>
      <Icon />
      <div>{children}</div>
    </div>
  );
}

/** What sarcover assumed or noticed, folded away. */
export function Notes({ notes, open }: { notes: string[]; open?: boolean }) {
  const distinct = [...new Set(notes)];
  if (!distinct.length) return null;
  return (
    <details className="notes" open={open}>
      <summary>{count(distinct.length, "note")}</summary>
      <ul>
        {distinct.map((note) => (
          <li key={note}>{note}</li>
        ))}
      </ul>
    </details>
  );
}
