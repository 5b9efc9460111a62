import { getCenter, getWidth } from "ol/extent";
import { useEffect, useMemo, useRef } from "react";
import { useMap } from "../../map/context";
import { type Position, polygonOf } from "../../map/geometry";
import { Pinned } from "../../map/Pinned";
import { Shapes } from "../../map/Shapes";

/** At first, a pixel of the map is this wide on the screen. */
const SQUARE_PX = 8;

/** The pixel in question, in the middle of the view. The user's zoom is kept from point to point. */
export function Target({ outline }: { outline: Position[] }) {
  const map = useMap();
  const zoomed = useRef(false);
  const square = useMemo(() => polygonOf([...outline, ...outline.slice(0, 1)]), [outline]);
  const middle = useMemo(() => getCenter(square.getExtent()), [square]);
  useEffect(() => {
    if (!zoomed.current) map.getView().setResolution(getWidth(square.getExtent()) / SQUARE_PX);
    zoomed.current = true;
    map.getView().setCenter(middle);
  }, [map, square, middle]);
  return (
    <>
      <Shapes shapes={useMemo(() => [{ geometry: square, look: "asked" }], [square])} />
      <Pinned at={middle}>
        <span className="sight" />
      </Pinned>
    </>
  );
}
