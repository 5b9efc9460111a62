import { keepPreviousData, skipToken, useQuery, useSuspenseQuery } from "@tanstack/react-query";
import { setVisit } from "./cache";
import { api, at, body } from "./client";
import type { paths } from "./schema";

export type Search = NonNullable<paths["/api/models"]["get"]["parameters"]["query"]>;
export type LayerSearch = NonNullable<paths["/api/layers"]["get"]["parameters"]["query"]>;

export const useVisit = () =>
  useSuspenseQuery({ queryKey: ["visit"], queryFn: () => body(api.GET("/api/auth/session")).then(setVisit) }).data;

export const useAbout = () =>
  useSuspenseQuery({ queryKey: ["about"], queryFn: () => body(api.GET("/api/about")), staleTime: Infinity }).data;

export const useFacets = () =>
  useQuery({ queryKey: ["stored", "facets"], queryFn: () => body(api.GET("/api/facets")) });

export const useScenes = (query: Search, enabled = true) =>
  useQuery({
    queryKey: ["stored", "scenes", query],
    queryFn: ({ signal }) => body(api.GET("/api/scenes", { params: { query }, signal })),
    placeholderData: keepPreviousData,
    enabled,
  });

export const useLayers = (query: LayerSearch, enabled = true) =>
  useQuery({
    queryKey: ["stored", "layers", query],
    queryFn: ({ signal }) => body(api.GET("/api/layers", { params: { query }, signal })),
    placeholderData: keepPreviousData,
    enabled,
  });

export const useModels = (query: Search) =>
  useQuery({
    queryKey: ["stored", "models", query],
    queryFn: ({ signal }) => body(api.GET("/api/models", { params: { query }, signal })),
    placeholderData: keepPreviousData,
  });

export const useScene = (scene_id: string | null | undefined) =>
  useQuery({
    queryKey: ["stored", "scene", scene_id],
    queryFn: scene_id ? () => body(api.GET("/api/scenes/{scene_id}", at({ scene_id }))) : skipToken,
  });

export const useLayer = (layer_id: string | undefined) =>
  useQuery({
    queryKey: ["stored", "layer", layer_id],
    queryFn: layer_id ? () => body(api.GET("/api/layers/{layer_id}", at({ layer_id }))) : skipToken,
  });

export const useZoneSets = () =>
  useQuery({ queryKey: ["stored", "zones"], queryFn: () => body(api.GET("/api/zones")) });

export const useZoneShapes = (zones_id: string | undefined) =>
  useQuery({
    queryKey: ["zones", zones_id],
    queryFn: zones_id ? () => body(api.GET("/api/zones/{zones_id}", at({ zones_id }))) : skipToken,
    staleTime: Infinity,
  });

export const useStudies = () =>
  useQuery({ queryKey: ["stored", "studies"], queryFn: () => body(api.GET("/api/studies")) });

export const useStudy = (study_id: string) =>
  useQuery({
    queryKey: ["study", study_id],
    queryFn: () => body(api.GET("/api/studies/{study_id}", at({ study_id }))),
    staleTime: Infinity,
  });

export const useUsers = (enabled = true) =>
  useQuery({
    queryKey: ["stored", "users"],
    queryFn: () => body(api.GET("/api/users")),
    refetchInterval: 60_000,
    enabled,
  });
