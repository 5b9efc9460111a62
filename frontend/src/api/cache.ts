import { QueryClient } from "@tanstack/react-query";
import type { Visit } from "./schema";

export const cache = new QueryClient({
  // The server may be on this very machine, so being offline is no reason to stop asking.
  defaultOptions: { queries: { networkMode: "always", retry: false }, mutations: { networkMode: "always" } },
});

/** Fetch again all that is stored on the server. The keys of such queries start with "stored". */
export function refresh(): Promise<void> {
  return cache.invalidateQueries({ queryKey: ["stored"] });
}

export const SIGNED_OUT: Visit = { user: null, csrf: null, needs_setup: false };

export const currentVisit = () => cache.getQueryData<Visit>(["visit"]);

/** Nothing that one user has fetched outlives their visit. */
export function setVisit(visit: Visit): Visit {
  if (visit.user?.id !== currentVisit()?.user?.id) {
    cache.removeQueries({ predicate: (query) => query.queryKey[0] !== "visit" });
  }
  cache.setQueryData(["visit"], visit);
  return visit;
}
