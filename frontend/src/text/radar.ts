import type { SceneChange } from "../api/schema";

export type RadarBand = NonNullable<SceneChange["radar_band"]>;
export type Polarisation = NonNullable<NonNullable<SceneChange["polarisations"]>[number]>;

export const RADAR_BANDS: Record<RadarBand, string> = {
  P: "P band, about 70 cm (Biomass)",
  L: "L band, about 24 cm (ALOS, NISAR)",
  S: "S band, about 10 cm (NovaSAR)",
  C: "C band, about 6 cm (Sentinel-1)",
  X: "X band, about 3 cm (ICEYE, Capella)",
  Ku: "Ku band, about 2 cm",
  K: "K band, about 1.3 cm",
  Ka: "Ka band, about 0.8 cm",
};

export const POLARISATIONS: Record<Polarisation, string> = {
  VV: "VV: vertical out, vertical back",
  VH: "VH: vertical out, horizontal back",
  HH: "HH: horizontal out, horizontal back",
  HV: "HV: horizontal out, vertical back",
};

export const MEANINGS = {
  radarBand: "The radar's wavelength. The same ground looks different in each, so a model keeps to one.",
  polarisation: "Which way the radar's waves were turned. Your supplier states it, often in the file's name.",
  areaCode: "Your own short name for the place, to find its scenes together.",
  decibels: "Its strength in decibels: low for calm water, and high for buildings.",
  greys: "In radar, smooth ground such as water and roads is dark, plants are grey, and buildings are bright.",
  uncalibrated: "These decibels are not calibrated, so only differences within this image mean anything.",
  simulated: "Made by a computer for practice. It shows no real place.",
  byHand: "The image was placed by hand, so positions and hectares are approximate.",
};

/** Band names for a reader. A file that names none has b1, b2 and so on, and a lone one of those says nothing. */
export function channels(bands: string[]): string[] {
  return bands.map((band) => band.replace(/^b(\d+)$/, bands.length > 1 ? "channel $1" : ""));
}
