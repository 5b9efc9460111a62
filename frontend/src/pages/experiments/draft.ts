import { useState } from "react";
import { cache } from "../../api/cache";
import type { ExperimentDraft } from "../../api/schema";

export type Draft = Required<Omit<ExperimentDraft, "name">>;

const KEY = ["experiment draft"];
const BLANK: Draft = {
  scene_ids: [],
  pool: false,
  presets: ["default", "forest"],
  features: ["own"],
  sensors: [[]],
  legends: [{}],
  folds: 5,
  minutes: 10,
  patch_px: null,
  force: false,
};

cache.setQueryDefaults(KEY, { gcTime: Infinity });

export const draftFor = (scene_ids: string[], pool: boolean) => cache.setQueryData(KEY, { ...BLANK, scene_ids, pool });

/** The choices last for the visit, so that an experiment can be changed a little and run again. */
export function useDraft() {
  const [draft, setDraft] = useState(() => cache.getQueryData<Draft>(KEY) ?? BLANK);
  function change(changes: Partial<Draft>) {
    const changed = { ...draft, ...changes };
    cache.setQueryData(KEY, changed);
    setDraft(changed);
  }
  return [draft, change] as const;
}
