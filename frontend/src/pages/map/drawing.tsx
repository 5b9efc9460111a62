import { useMemo } from "react";
import type { Drawn } from "../../catalogue/entries";
import type { Opacities } from "../../catalogue/useOpacities";
import { polygonOf } from "../../map/geometry";
import { type Shape, Shapes } from "../../map/Shapes";
import { type Prepare, Tiles } from "../../map/Tiles";
import type { Site } from "./sites";

/** Scenes and layers, from the bottom up. */
export function EntryTiles({
  entries,
  opacities,
  prepare,
}: {
  entries: Drawn[];
  opacities: Opacities;
  prepare?: Prepare;
}) {
  return entries.map(
    (entry, z) =>
      entry.tiles &&
      entry.bounds && (
        <Tiles
          key={entry.id}
          url={entry.tiles}
          bounds={entry.bounds}
          z={z}
          opacity={opacities.of(entry)}
          prepare={prepare}
        />
      ),
  );
}

export function Footprints({ sites, chosen }: { sites: Site[]; chosen?: Site }) {
  const shapes = useMemo(
    () =>
      sites.toReversed().flatMap((site): Shape[] => {
        const { id, footprint } = site.head;
        return footprint
          ? [{ id, geometry: polygonOf(footprint), look: site === chosen ? "chosen" : "footprint" }]
          : [];
      }),
    [sites, chosen],
  );
  return <Shapes shapes={shapes} />;
}
