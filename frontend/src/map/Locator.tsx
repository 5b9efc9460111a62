import { useEffect, useMemo } from "react";
import { useMap } from "./context";
import { type Position, polygonOf } from "./geometry";
import { MapCanvas, MapView } from "./MapView";
import { Shapes } from "./Shapes";

/** A small map that shows where in the world a footprint lies. */
export default function Locator({ footprint }: { footprint: Position[] }) {
  return (
    <div className="locator">
      <MapView>
        <MapCanvas label="Where the image lies" />
        <Footprint footprint={footprint} />
      </MapView>
    </div>
  );
}

function Footprint({ footprint }: { footprint: Position[] }) {
  const map = useMap();
  const geometry = useMemo(() => polygonOf(footprint), [footprint]);
  useEffect(() => map.getView().fit(geometry, { padding: [30, 30, 30, 30], maxZoom: 5 }), [map, geometry]);
  return <Shapes shapes={useMemo(() => [{ geometry, look: "chosen" }], [geometry])} />;
}
