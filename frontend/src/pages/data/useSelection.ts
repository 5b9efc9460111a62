import { useState } from "react";

export type Selection<Item> = {
  items: Item[];
  has(item: Item): boolean;
  set(items: Item[], selected: boolean): void;
  clear(): void;
};

/** Lasts across pages and searches. Items on the `present` page are given as they are now. */
export function useSelection<Item extends { id: string }>(present: Item[] = []): Selection<Item> {
  const [chosen, setChosen] = useState<Item[]>([]);
  const find = (among: Item[], item: Item) => among.find(({ id }) => id === item.id);
  return {
    items: chosen.map((item) => find(present, item) ?? item),
    has: (item) => Boolean(find(chosen, item)),
    set: (items, selected) =>
      setChosen((before) => [...before.filter((item) => !find(items, item)), ...(selected ? items : [])]),
    clear: () => setChosen([]),
  };
}
