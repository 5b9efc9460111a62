import type { ReactNode } from "react";
import { moment } from "../text/format";
import { Badge } from "./marks";

type Props<Revision> = {
  revisions: Revision[];
  describe: (revision: Revision) => string;
  action: (revision: Revision) => ReactNode;
};

/** A history, newest first, with a way back to each earlier state. */
export function Revisions<Revision extends { revision: number; created: string }>(props: Props<Revision>) {
  return (
    <ul className="rows">
      {props.revisions.map((revision, index) => (
        <li key={revision.revision}>
          <div>
            {props.describe(revision)}
            <p className="aside">{moment(revision.created)}</p>
          </div>
          {index ? props.action(revision) : <Badge tone="info">Current</Badge>}
        </li>
      ))}
    </ul>
  );
}
