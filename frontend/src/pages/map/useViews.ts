import { useState } from "react";
import type { View } from "../../api/schema";
import { type Drawn, isScene } from "../../catalogue/entries";

/** The ways to draw an entry, with the usual one first. */
export function viewsOf(entry: Drawn): View[] {
  if (isScene(entry)) return entry.views;
  const classes = { key: "classes", title: "Classes", tiles: entry.tiles, picture: entry.picture, ramp: null };
  return [...(entry.likelihood ? [entry.likelihood] : []), classes, ...(entry.trust?.views ?? [])];
}

/** The view that the user has chosen of each entry. */
export function useViews() {
  const [keys, setKeys] = useState<Record<string, string>>({});
  function of(entry: Drawn) {
    const views = viewsOf(entry);
    return (views.find(({ key }) => key === keys[entry.id]) ?? views[0]) as View;
  }
  return {
    of,
    set: (entry: Drawn, key: string) => setKeys({ ...keys, [entry.id]: key }),
    /** The entries, with the tiles and the pictures of their views. */
    drawn: (entries: Drawn[]) =>
      entries.map((each): Drawn => ({ ...each, tiles: of(each).tiles, picture: of(each).picture })),
  };
}

export type Views = ReturnType<typeof useViews>;
