/** The user's side of a placement: gestures in, numbers out. The server works out where the image then lies. */
import type { Scene } from "../../api/schema";
import { facts, figure, metres } from "../../text/format";

type Stored = Scene["placement"];
export type Adjustment = Required<Omit<Stored, "corners">>;
export type Draft = Adjustment & { corners?: { lat: number | string; lon: number | string }[] | null };

export const UNMOVED: Adjustment = { east_m: 0, north_m: 0, scale: 1, rotation_deg: 0 };

export const draftOf = (placement: Stored): Draft => ({ corners: null, ...UNMOVED, ...placement });

const round = (value: number, decimals: number) => Number(value.toFixed(decimals));

/** A draft with a further change, which adds to its shift and rotation and multiplies its scale. */
export function adjusted(draft: Draft, change: Partial<Adjustment>): Draft {
  const { east_m, north_m, scale, rotation_deg } = { ...UNMOVED, ...change };
  const turned = draft.rotation_deg + rotation_deg;
  return {
    ...draft,
    east_m: round(draft.east_m + east_m, 2),
    north_m: round(draft.north_m + north_m, 2),
    scale: round(Math.min(Math.max(draft.scale * scale, 0.01), 100), 4),
    rotation_deg: round(turned - 360 * Math.round(turned / 360), 2),
  };
}

/** The change that takes one adjustment to another. */
export const between = (from: Adjustment, to: Adjustment): Adjustment => ({
  east_m: to.east_m - from.east_m,
  north_m: to.north_m - from.north_m,
  scale: to.scale / from.scale,
  rotation_deg: to.rotation_deg - from.rotation_deg,
});

/** The scale and the clockwise turn of a handle that is dragged about a centre, on a map with north up. */
export function swing([x = 0, y = 0]: number[], from: number[], to: number[]) {
  const polar = ([east = 0, north = 0]: number[]) =>
    [Math.hypot(east - x, north - y), Math.atan2(east - x, north - y)] as const;
  const [[near, start], [far, end]] = [polar(from), polar(to)];
  return { scale: far / near, rotation_deg: ((end - start) * 180) / Math.PI };
}

export function describe({ corners, east_m, north_m, scale, rotation_deg }: Draft, georeferenced: boolean): string {
  return facts(
    corners ? "By its corners" : georeferenced ? "As in the file" : "Not placed",
    east_m && `${metres(Math.abs(east_m))} ${east_m > 0 ? "east" : "west"}`,
    north_m && `${metres(Math.abs(north_m))} ${north_m > 0 ? "north" : "south"}`,
    scale !== 1 && `scaled to ${figure(scale * 100, 1)}%`,
    rotation_deg && `turned ${figure(rotation_deg, 1)}°`,
  );
}
