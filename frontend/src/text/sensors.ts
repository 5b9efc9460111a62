import type { Model, Scene } from "../api/schema";
import { count } from "./format";
import { channels } from "./radar";

export const KINDS: Record<Scene["kind"], string> = {
  sar: "Radar",
  optical: "Optical",
  hyperspectral: "Hyperspectral",
  temperature: "Temperature",
  stack: "Stack",
};

export const VIEW_MEANINGS: Record<string, string> = {
  true: "As the eye would see it.",
  false: "Near infrared is shown as red, so living plants are bright red.",
  bands: "The file does not say which colours its bands are, so three are shown as red, green and blue.",
  temperature: "Of the surface itself, which in sunshine is hotter than the air. Clouds are left clear.",
};

export const needsOf = ({ sensors, bands }: Model) => (sensors.length ? sensors : channels(bands)).join(", ");

/** What a scene holds, in a few words. */
export function contentOf({ kind, sensors, bands, radar_band, polarisations }: Scene): string {
  if (kind === "stack") return sensors.map(({ title }) => title).join(", ");
  if (kind === "sar") return [radar_band && `${radar_band} band`, ...polarisations].filter(Boolean).join(", ");
  return kind === "temperature" ? "" : count(bands.length, "band");
}
