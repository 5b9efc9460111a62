import { useEffect, useEffectEvent } from "react";
import { type Command, isTyping, meaningOf } from "./keys";

type Handlers = Partial<Record<Command, () => void>> & { pick?: (index: number) => void };

const REPEATING: unknown[] = ["undo", "redo", "smaller", "larger"];

/** Obeys shortcuts anywhere on the page, but for in a dialog or a field. */
export function useCommands(handlers: Handlers) {
  const obey = useEffectEvent((event: KeyboardEvent) => {
    const meaning = meaningOf(event);
    if (meaning === undefined || isTyping(event.target) || document.querySelector("dialog[open]")) return;
    if (event.repeat && !REPEATING.includes(meaning)) return;
    event.preventDefault();
    if (typeof meaning === "number") handlers.pick?.(meaning);
    else handlers[meaning]?.();
  });
  useEffect(() => {
    const listener = (event: KeyboardEvent) => obey(event);
    document.addEventListener("keydown", listener);
    return () => document.removeEventListener("keydown", listener);
  }, []);
}
