import { useState } from "react";

export const PLAIN_CONTRAST = { low: 0, high: 1 };
const FIRST = {
  showLabels: true,
  showPreview: true,
  labels: 0.8,
  preview: 0.35,
  radar: 1,
  /** As the tiles' `band`, or empty for the mean of all. */
  band: "",
  ...PLAIN_CONTRAST,
};

/** How the layers are shown. Several bands start in colour, where kinds of ground differ most. */
export function useDisplay(bandCount: number) {
  const [settings, setSettings] = useState({ ...FIRST, band: bandCount > 1 ? "-1" : "" });
  return { ...settings, set: (change: Partial<typeof FIRST>) => setSettings((now) => ({ ...now, ...change })) };
}

export type Display = ReturnType<typeof useDisplay>;
