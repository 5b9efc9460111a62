import { useEffect, useEffectEvent } from "react";
import { isTyping } from "../studio/keys";
import { useCommands } from "../studio/useCommands";
import type { Queue } from "./useQueue";

/** Y and N decide, Ctrl+Z undoes, L shows or hides the line round the patch, and the arrows step. */
export function useReviewKeys(queue: Queue, toggleLine: () => void) {
  useCommands({
    agree: () => queue.decide("confirmed"),
    skip: () => queue.decide("rejected"),
    undo: queue.undo,
    labels: toggleLine,
  });
  const step = useEffectEvent(({ key, target, altKey }: KeyboardEvent) => {
    const patch = key === "ArrowRight" ? queue.next : key === "ArrowLeft" ? queue.previous : undefined;
    const hasOwnArrows = target instanceof Element && target.closest("dialog, [role=application], [type=radio]");
    if (patch && !altKey && !hasOwnArrows && !isTyping(target)) queue.open(patch);
  });
  useEffect(() => {
    const listener = (event: KeyboardEvent) => step(event);
    document.addEventListener("keydown", listener);
    return () => document.removeEventListener("keydown", listener);
  }, []);
}
