/** Between the API's degrees and the map's Web Mercator metres. */
import type { Extent } from "ol/extent";
import MultiPolygon from "ol/geom/MultiPolygon";
import Polygon from "ol/geom/Polygon";
import { fromLonLat, toLonLat } from "ol/proj";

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

const projected = (ring: Position[]) => unwrap(ring).map((point) => fromLonLat(point));

export const polygonOf = (ring: Position[]) => new Polygon([projected(ring)]);

export const polygonsOf = (polygons: Position[][][]) => new MultiPolygon(polygons.map((rings) => rings.map(projected)));

export const degreesOf = (line: Position[]) => unwrap(line.map((point) => toLonLat(point)));

export function extentOf([west = 0, south = 0, east = 0, north = 0]: number[]): Extent {
  return [...fromLonLat([west, south]), ...fromLonLat([east < west ? east + 360 : east, north])];
}

/** Whether a shape holds a point, in whichever copy of the world the point was picked. */
export function holds(shape: Polygon | MultiPolygon, [x = 0, y = 0]: Position): boolean {
  const turns = Math.round((x - (shape.getFirstCoordinate()[0] ?? 0)) / TURN_M);
  return shape.intersectsCoordinate([x - turns * TURN_M, y]);
}

export const covers = (footprint: Position[] | null, point: Position) =>
  footprint !== null && holds(polygonOf(footprint), point);

/** The map's metres that a length on the ground takes up in the middle of `bounds`. */
export const mapLength = (lengthM: number, [, south = 0, , north = 0]: number[]) =>
  lengthM / Math.cos(((south + north) * Math.PI) / 360);

/** A view in degrees as the catalogue's `bounds`. It is rounded outwards, so that a small pan asks nothing new. */
export function boundsQuery([west = 0, south = 0, east = 0, north = 0]: number[]): string {
  const step = 2 ** Math.floor(Math.log2(Math.max(east - west, 0.01) / 16));
  const shift = 360 * Math.round((west + east) / 720);
  const [down, up] = [(x: number) => Math.floor(x / step) * step, (x: number) => Math.ceil(x / step) * step];
  const [left, right] = east - west >= 300 ? [-180, 180] : [down(west - shift), up(east - shift)];
  return [left, Math.max(down(south), -90), right, Math.min(up(north), 90)].map((x) => x.toFixed(4)).join(",");
}
