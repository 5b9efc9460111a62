import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useEffect, useRef } from "react";
import { refresh } from "../api/cache";
import { api, body } from "../api/client";
import { isActive } from "./follow";

/** Enough for as many jobs as one user may have waiting. */
const RECENT = 100;

export const useJobs = () =>
  useQuery({
    queryKey: ["stored", "jobs"],
    queryFn: () => body(api.GET("/api/jobs", { params: { query: { limit: RECENT } } })),
    placeholderData: keepPreviousData,
    refetchInterval: ({ state }) => (state.data?.items.some(isActive) ? 1000 : 20_000),
  });

/** Keeps every page up to date with what jobs make, and gives the number that are under way. */
export function useJobWatch(): number {
  const jobs = useJobs().data?.items;
  const ended = useRef<Set<string>>(null);
  useEffect(() => {
    if (!jobs) return;
    const [before, now] = [ended.current, jobs.filter((job) => !isActive(job)).map((job) => job.id)];
    ended.current = new Set(now);
    if (before && now.some((id) => !before.has(id))) void refresh();
  }, [jobs]);
  return jobs?.filter(isActive).length ?? 0;
}
