import { Check, SkipForward, X } from "lucide-react";
import type MultiPolygon from "ol/geom/MultiPolygon";
import { useEffect, useEffectEvent, useMemo, useRef } from "react";
import type { StudioClass } from "../../api/schema";
import { useMap } from "../../map/context";
import { polygonsOf } from "../../map/geometry";
import { type Shape, Shapes } from "../../map/Shapes";
import { percent } from "../../text/format";
import { Button, IconButton } from "../../ui/Button";
import { Swatch } from "../../ui/marks";
import { Failure } from "../../ui/states";
import { classOf, useBench } from "./bench";
import { frameArea } from "./framing";
import { classKey, SHORTCUTS } from "./keys";
import { useClearView } from "./useClearView";
import { useCommands } from "./useCommands";
import { useSuggestion } from "./useSuggestion";

/** Takes the user from one doubtful segment to the next. An answer is their own label, even where it agrees. */
export function Suggestions() {
  const map = useMap();
  const { studio, editor, toolbox } = useBench();
  const { current, finished, error, retry, skip } = useSuggestion();
  const card = useRef<HTMLElement>(null);
  const geometry = useMemo(() => current && polygonsOf(current.polygons), [current]);
  const guess = classOf(studio, current?.class_id);

  const visit = useEffectEvent((area: MultiPolygon) =>
    frameArea(map, studio, area.getExtent(), card.current?.offsetHeight),
  );
  useEffect(() => geometry && visit(geometry), [geometry]);
  useClearView(true);
  function answer(chosen?: StudioClass) {
    if (!chosen || !current || !geometry) return;
    const shape = { kind: "segment" as const, point: current.point, level: current.level };
    void editor.edit({ action: "paint", class_id: chosen.id, shape }, { geometry, colour: chosen.colour });
  }
  useCommands({ agree: () => answer(guess), skip, pick: (index) => answer(studio.classes[index]) });

  return (
    <section
      ref={card}
      className="floating question"
      aria-label="Where to label next"
      aria-busy={!current && !finished}
    >
      <Shapes shapes={useMemo((): Shape[] => (geometry ? [{ geometry, look: "asked" }] : []), [geometry])} />
      <header>
        <div role="status">
          <h2>{finished ? "There is nothing more to ask" : "What is in the yellow outline?"}</h2>
          <p className="aside">
            {finished && "Every segment is labelled or skipped."}
            {!finished && !current && !error && "Choosing the next segment…"}
            {current &&
              (guess ? `Best guess: ${guess.name}, ${percent(current.confidence, 0)} confidence` : "No guess yet")}
          </p>
        </div>
        {studio.preview_tiles && (
          <Button look="primary" icon={Check} disabled={!guess} onClick={() => answer(guess)}>
            That's right <kbd aria-hidden>{SHORTCUTS.agree.key}</kbd>
          </Button>
        )}
        <Button icon={SkipForward} disabled={!current} onClick={skip}>
          Skip <kbd aria-hidden>{SHORTCUTS.skip.key}</kbd>
        </Button>
        <IconButton icon={X} label="Stop the suggestions" onClick={toolbox.toggleSuggestions} />
      </header>
      {error && <Failure error={error} retry={retry} />}
      <div className="chips">
        {studio.classes.map((each, index) => (
          <button
            key={each.id}
            type="button"
            className={each === guess ? "chip guessed" : "chip"}
            aria-disabled={!current}
            onClick={() => answer(each)}
          >
            <Swatch colour={each.colour} />
            <span>{each.name}</span>
            <kbd aria-hidden>{classKey(index)}</kbd>
          </button>
        ))}
      </div>
    </section>
  );
}
