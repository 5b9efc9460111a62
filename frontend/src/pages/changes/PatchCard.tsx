import { ChevronLeft, ChevronRight, CircleCheck, Check as Tick, Undo2, X } from "lucide-react";
import { getCenter } from "ol/extent";
import { useEffect, useState } from "react";
import type { ChangeDetail, ChangedPatch, Look } from "../../api/schema";
import { count, day, facts, figure, metres, position, sentence } from "../../text/format";
import { Button, IconButton } from "../../ui/Button";
import { Check, Segmented } from "../../ui/fields";
import { Badge } from "../../ui/marks";
import { Notice } from "../../ui/Notice";
import { Empty, Failure, Loading } from "../../ui/states";
import { ColourKey } from "./ColourKey";
import type { Queue } from "./useQueue";
import { useReviewKeys } from "./useReviewKeys";
import { amount } from "./words";

const REACHES = [
  ["close", "Close"],
  ["wide", "Wide"],
] as const;
const SIDES = ["before", "after"] as const;

type Props = { change: ChangeDetail; queue: Queue };

export function PatchCard({ change, queue }: Props) {
  const [lookKey, setLookKey] = useState<Look["key"]>("image");
  const [reach, setReach] = useState<"close" | "wide">("close");
  const [lined, setLined] = useState(true);
  useReviewKeys(queue, () => setLined(!lined));
  const look = change.looks.find(({ key }) => key === lookKey) ?? change.looks[0];
  const { current: patch, next, previous, pages } = queue;
  const query = look && `.png?look=${look.key}&wide=${reach === "wide"}`;
  useEffect(() => {
    for (const side of next?.pictures && query ? SIDES : []) new Image().src = `${next?.pictures}/${side}${query}`;
  }, [next?.pictures, query]);
  const across = reach === "wide" ? patch?.wide_m : patch?.across_m;
  return (
    <section className="card stack patch" aria-label="Review">
      {patch ? (
        <>
          <header className="split">
            <Title patch={patch} change={change} />
            <div className="ways">
              <Check label="Outline" checked={lined} onChange={() => setLined(!lined)} />
              {look && change.looks.length > 1 && (
                <Segmented
                  label="Pictures"
                  value={look.key}
                  options={change.looks.map(({ key, title }) => [key, title] as const)}
                  onChange={setLookKey}
                />
              )}
              <Segmented label="How much ground" value={reach} options={REACHES} onChange={setReach} />
            </div>
          </header>
          {look ? (
            <div className="pair">
              {SIDES.map((side) => (
                <figure key={`${patch.number} ${side}`}>
                  <img src={`${patch.pictures}/${side}${query}`} alt={`Patch ${patch.number}, ${side}`} />
                  <img src={`${patch.pictures}/outline${query}`} alt="" hidden={!lined} />
                  <figcaption>
                    {facts(
                      sentence(side),
                      day(change[`${side}_date`]),
                      side === "after" && patch.backed === false && "No change in the radar",
                    )}
                  </figcaption>
                </figure>
              ))}
            </div>
          ) : (
            <Notice>There are no pictures, since what was compared has been deleted or made private.</Notice>
          )}
        </>
      ) : pages.error ? (
        <Failure error={pages.error} retry={pages.refetch} />
      ) : pages.isPending ? (
        <Loading />
      ) : (
        <Finished change={change} queue={queue} />
      )}
      <div className="deciding">
        <span className="icons">
          <IconButton
            icon={ChevronLeft}
            label="Previous patch (←)"
            disabled={!previous}
            onClick={() => queue.open(previous)}
          />
          <IconButton icon={ChevronRight} label="Next patch (→)" disabled={!next} onClick={() => queue.open(next)} />
          <IconButton icon={Undo2} label="Undo (Ctrl+Z)" disabled={!queue.canUndo} onClick={queue.undo} />
        </span>
        <Button icon={X} disabled={!patch} aria-keyshortcuts="N" onClick={() => queue.decide("rejected")}>
          Reject <kbd aria-hidden>N</kbd>
        </Button>
        <Button
          look="primary"
          icon={Tick}
          disabled={!patch}
          aria-keyshortcuts="Y"
          onClick={() => queue.decide("confirmed")}
        >
          Confirm <kbd aria-hidden>Y</kbd>
        </Button>
      </div>
      {patch && look?.key === "classes" && change.from_to && <ColourKey entries={change.from_to.classes} />}
      {patch && look && (
        <p className="aside">
          {look.help} {across && `Each picture is ${metres(across)} across.`}
        </p>
      )}
    </section>
  );
}

function Title({ patch, change }: { patch: ChangedPatch; change: ChangeDetail }) {
  const { number, what, decision, bounds, change_db } = patch;
  const [lon = 0, lat = 0] = getCenter(bounds ?? []);
  return (
    <div aria-live="polite">
      <h2>
        {sentence(what)}, {amount(patch, change.approximate)}{" "}
        {decision !== "waiting" && (
          <Badge tone={decision === "confirmed" ? "good" : "plain"}>{sentence(decision)}</Badge>
        )}
      </h2>
      <p className="aside">
        {facts(
          `Patch ${figure(number)} of ${figure(change.patches)}`,
          change_db !== null && `${figure(change_db, 1)} dB`,
          bounds && position(lon, lat),
        )}
      </p>
    </div>
  );
}

function Finished({ change: { waiting, confirmed, approximate }, queue }: Props) {
  return (
    <Empty icon={CircleCheck} title={waiting ? "That is all of this list" : "Everything is reviewed"}>
      <p>You have confirmed {amount(confirmed, approximate)} of change. The downloads carry your decisions.</p>
      {waiting > 0 && (
        <Button onClick={queue.restart}>Show the {count(waiting, "patch", "patches")} still to review</Button>
      )}
    </Empty>
  );
}
