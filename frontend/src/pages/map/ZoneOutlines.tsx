import { useMemo } from "react";
import { useZoneShapes } from "../../api/queries";
import { polygonsOf } from "../../map/geometry";
import { type Shape, Shapes } from "../../map/Shapes";

type Props = { zonesId?: string; look: "zone" | "inventory" | "context"; field?: string; high?: string };

/** Zones to measure are named. Those whose `field` is `high` stand out. */
export function ZoneOutlines({ zonesId, look, field = "", high }: Props) {
  const zones = useZoneShapes(zonesId).data?.zones;
  const shapes = useMemo(
    () =>
      (zones ?? []).map(
        ({ name, fields, polygons }): Shape => ({
          geometry: polygonsOf(polygons),
          label: look === "zone" ? name : undefined,
          look: high && fields?.[field] === high ? "vulnerable" : look,
        }),
      ),
    [zones, look, field, high],
  );
  return <Shapes shapes={shapes} z={look === "context" ? 1 : 2} />;
}
