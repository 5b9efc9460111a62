import type { Layer } from "../../api/schema";

export function Estimates(_: { layer: Layer; zonesId?: string }) {
  return null;
}
