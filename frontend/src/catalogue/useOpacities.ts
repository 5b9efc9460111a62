import { useState } from "react";
import { refresh } from "../api/cache";
import { toast } from "../ui/Toasts";
import { change, type Drawn } from "./entries";

const timers = new Map<string, ReturnType<typeof setTimeout>>();

/** An owner's opacity is kept on the server, once the slider rests. A viewer's is kept in this browser. */
function remember(entry: Drawn, opacity: number) {
  if (!entry.mine) return localStorage.setItem(`opacity:${entry.id}`, String(opacity));
  const save = () => change(entry, { opacity }).then(refresh, (error: Error) => toast(error.message, "error"));
  clearTimeout(timers.get(entry.id));
  timers.set(entry.id, setTimeout(save, 300));
}

function remembered(entry: Drawn): number {
  const local = entry.mine ? null : localStorage.getItem(`opacity:${entry.id}`);
  return local === null ? entry.opacity : Number(local);
}

export function useOpacities() {
  const [moved, setMoved] = useState<Record<string, number>>({});
  return {
    of: (entry: Drawn) => moved[entry.id] ?? remembered(entry),
    set(entry: Drawn, opacity: number) {
      setMoved({ ...moved, [entry.id]: opacity });
      remember(entry, opacity);
    },
  };
}

export type Opacities = ReturnType<typeof useOpacities>;
