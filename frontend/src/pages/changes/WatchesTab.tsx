import { Binoculars, Flag } from "lucide-react";
import { Link } from "wouter";
import type { Watch } from "../../api/schema";
import { count, day, facts } from "../../text/format";
import { Badge } from "../../ui/marks";
import { Empty, Loaded } from "../../ui/states";
import { useWatches } from "./queries";
import { ruleOf, watchPath } from "./words";

export function WatchesTab() {
  return (
    <Loaded query={useWatches()}>
      {(watches) =>
        watches.length ? (
          <ul className="rows padded" aria-label="Watches">
            {watches.map((watch) => (
              <Row key={watch.id} watch={watch} />
            ))}
          </ul>
        ) : (
          <Empty icon={Binoculars} title="No area is watched yet">
            <p>Give the scenes of a place one area code, train a model for it, and press “Watch an area”.</p>
          </Empty>
        )
      }
    </Loaded>
  );
}

function Row({ watch }: { watch: Watch }) {
  const { id, settings, flagged, problem, problems, pending, scenes, latest } = watch;
  return (
    <li>
      <div>
        <Link href={watchPath(id)}>{settings.area_code}</Link>
        <p className="aside">{ruleOf(watch)}</p>
      </div>
      <div>
        <div className="badges">
          {flagged > 0 && (
            <Badge tone="warning">
              <Flag /> {flagged} flagged
            </Badge>
          )}
          {problems > 0 && <Badge tone="warning">{count(problems, "scene needs", "scenes need")} you</Badge>}
          {problem ? (
            <Badge tone="warning">Stopped</Badge>
          ) : (
            <Badge tone={pending ? "info" : "good"}>{pending ? "Working" : "Watching"}</Badge>
          )}
        </div>
        <p className="aside">{problem ?? facts(count(scenes, "scene"), latest && `the latest of ${day(latest)}`)}</p>
      </div>
    </li>
  );
}
