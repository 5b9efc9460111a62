import { useState } from "react";
import { useVisit, useZoneSets } from "../../api/queries";
import { type Grading, gradingOf } from "../../zones/grading";

type Chosen = Partial<Grading> & { inventoryId?: string; contextId?: string };

/** The inventory and the context polygons, which are drawn and which the studies use. This browser remembers them. */
export function useOverlays() {
  const key = `overlays:${useVisit().user?.id}`;
  const [chosen, setChosen] = useState<Chosen>(() => JSON.parse(localStorage.getItem(key) ?? "{}"));
  const sets = useZoneSets().data;
  const [inventory, context] = [chosen.inventoryId, chosen.contextId].map((id) => sets?.find((each) => each.id === id));
  return {
    inventory,
    context,
    grading: gradingOf(context?.fields ?? [], chosen),
    choose(more: Chosen) {
      setChosen({ ...chosen, ...more });
      localStorage.setItem(key, JSON.stringify({ ...chosen, ...more }));
    },
  };
}

export type Overlays = ReturnType<typeof useOverlays>;
