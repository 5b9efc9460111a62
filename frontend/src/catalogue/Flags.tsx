import { MEANINGS } from "../text/radar";
import { Badge } from "../ui/marks";
import type { Entry } from "./entries";

/** What a reader must know before trusting an entry. */
export function Flags({ entry }: { entry: Entry }) {
  return (
    <>
      {"simulated" in entry && entry.simulated && (
        <Badge tone="warning" title={MEANINGS.simulated}>
          Simulated
        </Badge>
      )}
      {"tiles" in entry && !entry.tiles && <Badge tone="warning">Not placed</Badge>}
      {"tiles" in entry && entry.placed_by_hand && <Badge title={MEANINGS.byHand}>Placed by hand</Badge>}
    </>
  );
}
