/** Between the API's degrees and the map's Web Mercator metres. */
import type { Extent } from "ol/extent";
import Polygon from "ol/geom/Polygon";
import { fromLonLat } from "ol/proj";

export type Position = number[];

const TURN_M = 2 * Math.PI * 6378137;

/** Longitudes that run on past 180 where the ring crosses it, in place of a jump across the world. */
export function unwrap(ring: Position[]): [number, number][] {
  let last = ring[0]?.[0] ?? 0;
  return ring.map(([lon = 0, lat = 0]) => {
    last = lon - 360 * Math.round((lon - last) / 360);
    return [last, lat];
  });
}

export const polygonOf = (ring: Position[]) => new Polygon([unwrap(ring).map((point) => fromLonLat(point))]);

export function extentOf([west = 0, south = 0, east = 0, north = 0]: number[]): Extent {
  return [...fromLonLat([west, south]), ...fromLonLat([east < west ? east + 360 : east, north])];
}

/** Whether a footprint holds a point, in whichever copy of the world the point was picked. */
export function covers(footprint: Position[] | null, [x = 0, y = 0]: Position): boolean {
  if (!footprint) return false;
  const polygon = polygonOf(footprint);
  const turns = Math.round((x - (polygon.getFirstCoordinate()[0] ?? 0)) / TURN_M);
  return polygon.intersectsCoordinate([x - turns * TURN_M, y]);
}

/** A view in degrees as the catalogue's `bounds`. It is rounded outwards, so that a small pan asks nothing new. */
export function boundsQuery([west = 0, south = 0, east = 0, north = 0]: number[]): string {
  const step = 2 ** Math.floor(Math.log2(Math.max(east - west, 0.01) / 16));
  const shift = 360 * Math.round((west + east) / 720);
  const [down, up] = [(x: number) => Math.floor(x / step) * step, (x: number) => Math.ceil(x / step) * step];
  const [left, right] = east - west >= 300 ? [-180, 180] : [down(west - shift), up(east - shift)];
  return [left, Math.max(down(south), -90), right, Math.min(up(north), 90)].map((x) => x.toFixed(4)).join(",");
}
