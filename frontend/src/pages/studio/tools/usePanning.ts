import DoubleClickZoom from "ol/interaction/DoubleClickZoom";
import DragPan from "ol/interaction/DragPan";
import { useEffect, useState } from "react";
import { canvasOf, useInteraction, useMap } from "../../../map/context";
import { useMapKeys } from "../../../map/events";
import { isTyping } from "../keys";

/** Lets the other mouse buttons move the map whatever the tool, and says whether Space is held to do the same. */
export function usePanning(): boolean {
  const map = useMap();
  const [held, setHeld] = useState(false);
  useInteraction(
    useState(
      () => new DragPan({ condition: ({ originalEvent }) => "button" in originalEvent && originalEvent.button > 0 }),
    )[0],
  );
  useMapKeys((event) => {
    if (event.key.startsWith("Arrow")) canvasOf(map).dataset.aim = "centre";
    if (event.key !== " ") return;
    event.preventDefault();
    setHeld(true);
  });
  useEffect(() => {
    // Two quick clicks are two labels.
    map.getInteractions().forEach((each) => void (each instanceof DoubleClickZoom && each.setActive(false)));
    const [target, ending] = [canvasOf(map), new AbortController()];
    const { signal } = ending;
    /** The keys go to the map under the pointer, and not to the button that was pressed last. */
    function point({ buttons }: PointerEvent) {
      target.dataset.aim = "pointer";
      const field = document.activeElement;
      const halfTyped = isTyping(field) && field instanceof HTMLInputElement && field.value;
      if (!buttons && !halfTyped) target.focus({ preventScroll: true });
    }
    target.addEventListener("pointermove", point, { signal });
    target.addEventListener("pointerdown", () => target.focus({ preventScroll: true }), { signal });
    target.addEventListener("blur", () => delete target.dataset.aim, { signal });
    target.addEventListener("contextmenu", (event) => event.preventDefault(), { signal });
    window.addEventListener("keyup", ({ key }) => key === " " && setHeld(false), { signal });
    window.addEventListener("blur", () => setHeld(false), { signal });
    return () => ending.abort();
  }, [map]);
  return held;
}
