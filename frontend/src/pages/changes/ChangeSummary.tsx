import { Flag } from "lucide-react";
import type { Change } from "../../api/schema";
import { count, day, facts, figure } from "../../text/format";
import { Badge } from "../../ui/marks";
import { amount, inHectares } from "./words";

export function ChangeBadges({ change: { flag, simulated } }: { change: Change }) {
  return (
    <>
      {flag === "open" && (
        <Badge tone="warning">
          <Flag /> Flagged
        </Badge>
      )}
      {flag && flag !== "open" && <Badge>Flag {flag}</Badge>} {simulated && <Badge>Simulated</Badge>}
    </>
  );
}

/** What was found, and how far its review has come. */
export function ChangeSummary({ change, since }: { change: Change; since?: boolean }) {
  const { changed_ha, watched_ha, approximate, patches, waiting, confirmed, caution } = change;
  const found = changed_ha === null ? count(patches, "patch", "patches") : inHectares(changed_ha, approximate);
  const watched = watched_ha === null ? null : inHectares(watched_ha, approximate);
  return (
    <div>
      <strong>{patches ? `${found} changed` : "No change found"}</strong>
      {watched !== null && watched !== found && patches > 0 && `, of which ${watched} counts for the watch`}
      <p className="aside">
        {facts(
          since && `Since ${day(change.before_date)}`,
          confirmed.patches && `${amount(confirmed, approximate)} confirmed`,
          patches && (waiting ? `${figure(waiting)} to review` : "All reviewed"),
        )}
      </p>
      {caution && <p className="aside cautioned">{caution}</p>}
    </div>
  );
}
