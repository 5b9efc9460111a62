import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { api, at, body } from "../../api/client";
import type { Watch } from "../../api/schema";

export const PAGE = 25;
export const changeKey = (id: string) => ["stored", "change", id];

/** A watch works by itself, so its pages look again while it has something to do. */
const pace = (watches: Watch[] = []) => (watches.some(({ pending, problem }) => pending && !problem) ? 1000 : 20_000);

export const useChanges = (offset: number) =>
  useQuery({
    queryKey: ["stored", "changes", offset],
    queryFn: () => body(api.GET("/api/changes", { params: { query: { offset, limit: PAGE } } })),
    placeholderData: keepPreviousData,
  });

export const useChange = (change_id: string) =>
  useQuery({
    queryKey: changeKey(change_id),
    queryFn: () => body(api.GET("/api/changes/{change_id}", at({ change_id }))),
  });

export const useWatches = () =>
  useQuery({
    queryKey: ["stored", "watches"],
    queryFn: () => body(api.GET("/api/watches")),
    refetchInterval: ({ state }) => pace(state.data),
  });

export const useWatch = (watch_id: string) =>
  useQuery({
    queryKey: ["stored", "watch", watch_id],
    queryFn: () => body(api.GET("/api/watches/{watch_id}", at({ watch_id }))),
    refetchInterval: ({ state }) => pace(state.data && [state.data]),
  });
