import { useState } from "react";
import type { Studio } from "../../api/schema";

export const PLAIN_CONTRAST = { low: 0, high: 1 };
const FIRST = {
  showLabels: true,
  showPreview: true,
  labels: 0.7,
  preview: 0.35,
  radar: 1,
  /** As the tiles' `band`, empty for the mean of all, or "auto". */
  band: "auto",
  ...PLAIN_CONTRAST,
};

/** How the layers are shown. A clear view, for judging ground, has its own settings for what would cover it. */
export function useDisplay(studio: Studio) {
  const [usual, setUsual] = useState(FIRST);
  const [clear, setClear] = useState({ showPreview: false, labels: 0.3 });
  const [judges, countJudges] = useState(0);
  const settings = judges ? { ...usual, ...clear } : usual;
  function set({ showPreview = settings.showPreview, labels = settings.labels, ...rest }: Partial<typeof FIRST>) {
    if (judges) setClear({ showPreview, labels });
    setUsual((now) => ({ ...now, ...rest, ...(!judges && { showPreview, labels }) }));
  }
  const { low, high, showPreview } = settings;
  // Kinds of ground differ most in colour, but those colours would mix with the prediction's.
  const automatic = studio.bands.length > 1 && !(showPreview && studio.preview_tiles) ? "-1" : "";
  const band = settings.band === "auto" ? automatic : settings.band;
  return {
    ...settings,
    radarTiles: `${studio.scene_tiles}&low=${low}&high=${high}${band && `&band=${band}`}`,
    set,
    countJudges,
  };
}

export type Display = ReturnType<typeof useDisplay>;
