import { useState } from "react";
import type { Search } from "../../api/queries";
import { useDebounced } from "../../ui/useDebounced";

export const PAGE_SIZE = 20;

/** The filters as the user has set them, and the query that follows. A new filter goes back to the first page. */
export function useSearch() {
  const [filters, setFilters] = useState<Search>({});
  const [offset, setOffset] = useState(0);
  const text = useDebounced(filters.text);
  function replace(next: Search) {
    setFilters(Object.fromEntries(Object.entries(next).filter(([, value]) => value)));
    setOffset(0);
  }
  return {
    filters,
    narrowed: Boolean(text) || Object.keys(filters).some((key) => key !== "order"),
    query: { ...filters, text, offset, limit: PAGE_SIZE },
    setOffset,
    filter: (more: Search) => replace({ ...filters, ...more }),
    clear: () => replace({ order: filters.order }),
  };
}

export type Searching = ReturnType<typeof useSearch>;
