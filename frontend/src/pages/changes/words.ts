import type { Change, Tally, Watch } from "../../api/schema";
import { count, day, hectares } from "../../text/format";

export const reviewPath = ({ id }: { id: string }) => `/changes/review/${id}`;
export const watchPath = (id: string) => `/changes/watches/${id}`;

export const inHectares = (area_ha: number | null, approximate = false) => `${hectares(area_ha, approximate)} ha`;

/** In pixels where the images have no place on the map. */
export const amount = ({ area_ha, pixels }: Pick<Tally, "area_ha" | "pixels">, approximate = false) =>
  area_ha === null ? count(pixels, "pixel") : inHectares(area_ha, approximate);

export const period = ({ before_date, after_date }: Change) => `${day(before_date)} to ${day(after_date)}`;

export const numberOrNull = (text: string) => (text === "" ? null : Number(text));

export function ruleOf({ settings, class_name, boundary_name }: Watch): string {
  const what = class_name ? `change into or out of ${class_name}` : "change";
  return `Flags more than ${settings.threshold_ha} ha of ${what}${boundary_name ? ` inside “${boundary_name}”` : ""}`;
}
