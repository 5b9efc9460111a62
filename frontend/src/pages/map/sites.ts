import type { Layer, Scene } from "../../api/schema";
import { type Drawn, mainLayer } from "../../catalogue/entries";
import { sentence } from "../../text/format";

/** A scene with its layers, or a layer whose scene the user cannot see. `head` is whichever gives it its name. */
export type Site = { head: Drawn; scene?: Scene; layers: Layer[] };
export type MapStyle = "map" | "image" | "classes";
export type Time = { until: string | null; undated: boolean };

/** Only so many sites are drawn as tiles. The rest are outlines. */
export const DRAWN = 6;

export const siteOfScene = (scene: Scene): Site => ({ head: scene, scene, layers: scene.layers });
export const siteOfLayer = (layer: Layer): Site => ({ head: layer, layers: [layer] });

export const inTime = ({ head }: Site, { until, undated }: Time) =>
  !until || (head.date ? head.date <= until : undated);

/** The sites from the top down: the chosen one, and then the newest. */
export function stack(sites: Site[], chosen: Site | undefined, time: Time): Site[] {
  const others = sites
    .filter(({ head }) => head.id !== chosen?.head.id)
    .sort((a, b) => (b.head.date ?? "").localeCompare(a.head.date ?? ""));
  return [...(chosen ? [chosen] : []), ...others].filter((site) => site.head.tiles && inTime(site, time));
}

export const shownLayer = ({ layers }: Site, pickedId?: string) =>
  layers.find(({ id }) => id === pickedId) ?? mainLayer(layers);

/** What a style draws of a site, from the bottom up. */
export function entriesOf(site: Site, style: MapStyle, pickedId?: string): Drawn[] {
  const entries = [style !== "map" && site.scene, style === "classes" && shownLayer(site, pickedId)];
  return entries.filter((entry) => !!entry);
}

export type Side = { id: string; site: Site; label: string; entries: Drawn[] };

/** All that can stand on one side of a swipe: each scene's image, and each layer over it. */
export function sidesOf(sites: Site[]): Side[] {
  return sites.flatMap((site) => {
    const image = site.scene ? [site.scene] : [];
    return [
      ...image.map(({ id, name }) => ({ id, site, label: `${name}: image`, entries: image })),
      ...site.layers.map((layer) => ({ id: layer.id, site, label: layer.name, entries: [...image, layer] })),
    ];
  });
}

/** A layer's name where its scene's name stands beside it. */
export function shortName(layer: Layer, scene: Scene): string {
  const prefix = `${scene.name}: `;
  return layer.name.startsWith(prefix) ? sentence(layer.name.slice(prefix.length)) : layer.name;
}
