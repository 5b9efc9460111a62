import { useMemo } from "react";
import { useParams } from "wouter";
import { type Search, useLayer, useLayers, useScene, useScenes } from "../../api/queries";
import { siteOfLayer, siteOfScene } from "./sites";

/** The newest sites that a search finds. `total` counts them all. */
export function useSites(search: Search, enabled: boolean) {
  const scenes = useScenes({ ...search, order: "date", limit: 100 }, enabled);
  const layers = useLayers({ ...search, order: "date", limit: 50, alone: true }, enabled);
  const sites = useMemo(
    () => [...(scenes.data?.items.map(siteOfScene) ?? []), ...(layers.data?.items.map(siteOfLayer) ?? [])],
    [scenes.data, layers.data],
  );
  return {
    sites,
    total: (scenes.data?.total ?? 0) + (layers.data?.total ?? 0),
    loading: scenes.isPending || layers.isPending,
    error: scenes.error ?? layers.error,
  };
}

export type Found = ReturnType<typeof useSites>;

/** The site that the page's address names, by its scene or by one of its layers. */
export function useChosenSite() {
  const { kind, id } = useParams();
  const layer = useLayer(kind === "layer" ? id : undefined);
  const scene = useScene(kind === "scene" ? id : layer.data?.scene_id);
  const error = layer.error ?? scene.error;
  const site = useMemo(() => {
    if (error) return undefined;
    if (scene.data) return siteOfScene(scene.data);
    return layer.data && !layer.data.scene_id ? siteOfLayer(layer.data) : undefined;
  }, [scene.data, layer.data, error]);
  return { named: Boolean(id), site, error, layerId: kind === "layer" ? id : undefined };
}
