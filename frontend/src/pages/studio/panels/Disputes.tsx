import { fromExtent } from "ol/geom/Polygon";
import { useMemo, useState } from "react";
import type { Dispute } from "../../../api/schema";
import { canvasOf, useMap } from "../../../map/context";
import { extentOf } from "../../../map/geometry";
import { type Shape, Shapes } from "../../../map/Shapes";
import { count, facts, percent } from "../../../text/format";
import { Button } from "../../../ui/Button";
import { Swatch } from "../../../ui/marks";
import { useBench } from "../bench";
import { frameArea } from "../framing";
import { useClearView } from "../useClearView";
import { withClasses } from "./pairs";

const AT_A_TIME = 10;
/** Below this there is a long tail of labels that are mostly right. */
const STRONG_DOUBT = 0.25;

export function Disputes({ disputes }: { disputes: Dispute[] }) {
  const map = useMap();
  const { studio, toolbox } = useBench();
  const [more, setMore] = useState(0);
  const [visited, setVisited] = useState<number[]>();
  useClearView(visited !== undefined);
  const all = withClasses(studio, disputes);
  const strong = all.filter(({ doubt }) => doubt >= STRONG_DOUBT).length;
  const listed = Math.min(strong, AT_A_TIME) + more;
  const outline = useMemo(
    (): Shape[] => (visited ? [{ geometry: fromExtent(extentOf(visited)), look: "asked" }] : []),
    [visited],
  );
  return (
    <section aria-label="Labels that may be wrong">
      <Shapes shapes={outline} />
      <h3>Labels that may be wrong</h3>
      <p className="aside">
        {listed
          ? "The model can be wrong too. Look at each, and label it again if you agree."
          : "None is in much doubt."}
      </p>
      <ul className="rows">
        {all.slice(0, listed).map(({ rank, item, other, doubt, pixels, bounds }) => (
          <li key={rank} aria-current={bounds === visited}>
            <div>
              Labelled <Swatch colour={item.colour} /> {item.name}, but looks like <Swatch colour={other.colour} />{" "}
              {other.name}
              <small>{facts(`${percent(doubt, 0)} doubt`, count(pixels, "pixel"))}</small>
            </div>
            <Button
              onClick={() => {
                setVisited(bounds);
                toolbox.choose(other);
                frameArea(map, studio, extentOf(bounds));
                canvasOf(map).scrollIntoView({ block: "nearest" });
              }}
            >
              Show
            </Button>
          </li>
        ))}
      </ul>
      {all.length > listed && (
        <Button look="link" onClick={() => setMore(more + AT_A_TIME)}>
          {listed < strong ? "Show more" : "Show slighter doubts"}
        </Button>
      )}
    </section>
  );
}
