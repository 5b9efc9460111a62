/** What scenes, layers and models have in common. */
import { api, at } from "../api/client";
import type { Layer, Model, Scene } from "../api/schema";

export type Drawn = Scene | Layer;
export type Entry = Drawn | Model;

export const isScene = (entry: Entry): entry is Scene => "layers" in entry;
export const isLayer = (entry: Entry): entry is Layer => "revision" in entry;

export const nounOf = (entry: Entry) => (isScene(entry) ? "scene" : isLayer(entry) ? entry.kind : "model");
export const mapPathOf = (entry: Drawn) => `/map/${isScene(entry) ? "scene" : "layer"}/${entry.id}`;
export const studioPathOf = (scene: Scene) => `/studio/${scene.id}`;
export const canMove = (scene: Scene) => scene.mine && scene.kind !== "stack";
export const pictureOf = (entry: Drawn, size: number) => `${entry.picture}&size=${size}`;

/** The layer that is shown until the user picks another: the newest map, or else the labels. */
export const mainLayer = (layers: Layer[]) => layers.find(({ kind }) => kind === "map") ?? layers[0];

export function change(entry: Entry, body: { name?: string; shared?: boolean; opacity?: number }): Promise<unknown> {
  if (isScene(entry)) return api.PATCH("/api/scenes/{scene_id}", { ...at({ scene_id: entry.id }), body });
  if (isLayer(entry)) return api.PATCH("/api/layers/{layer_id}", { ...at({ layer_id: entry.id }), body });
  return api.PATCH("/api/models/{model_id}", { ...at({ model_id: entry.id }), body });
}

export function remove(entry: Entry): Promise<unknown> {
  if (isScene(entry)) return api.DELETE("/api/scenes/{scene_id}", at({ scene_id: entry.id }));
  if (isLayer(entry)) return api.DELETE("/api/layers/{layer_id}", at({ layer_id: entry.id }));
  return api.DELETE("/api/models/{model_id}", at({ model_id: entry.id }));
}
