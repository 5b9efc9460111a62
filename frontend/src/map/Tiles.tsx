import TileLayer from "ol/layer/Tile";
import { unByKey } from "ol/Observable";
import XYZ from "ol/source/XYZ";
import { useEffect, useEffectEvent, useLayoutEffect, useState } from "react";
import { toast } from "../ui/Toasts";
import { useMap, useOnMap } from "./context";
import { extentOf } from "./geometry";

/** Clips or moves what a layer is about to draw. The context is in the map's own pixels. */
export type Prepare = (context: CanvasRenderingContext2D) => void;
type Props = { url: string; bounds?: number[]; z: number; opacity?: number; prepare?: Prepare; onDrawn?: () => void };

/** When `url` changes, each old tile stays until its successor has come. `onDrawn` says that all in view have. */
export function Tiles({ url, bounds, z, opacity = 1, prepare, onDrawn }: Props) {
  const map = useMap();
  const [source] = useState(() => new XYZ({ maxZoom: 22, interpolate: false, transition: 0 }));
  const [layer] = useState(() => new TileLayer({ source }));
  useLayoutEffect(() => source.setUrl(url), [source, url]);
  useLayoutEffect(() => layer.setExtent(bounds && extentOf(bounds)), [layer, bounds]);
  useLayoutEffect(() => layer.setOpacity(opacity), [layer, opacity]);
  useLayoutEffect(() => layer.setZIndex(z), [layer, z]);
  useOnMap(layer);
  useEffect(() => {
    const key = source.once("tileloaderror", () =>
      toast("Part of the image could not be loaded. Reload the page to try again.", "error"),
    );
    return () => unByKey(key);
  }, [source]);
  const drawn = useEffectEvent(() => layer.getRenderer()?.renderComplete && onDrawn?.());
  useEffect(() => {
    const key = layer.on("postrender", () => void drawn());
    return () => unByKey(key);
  }, [layer]);
  useEffect(() => {
    map.render();
    if (!prepare) return;
    const keys = [
      layer.on("prerender", ({ context, inversePixelTransform }) => {
        if (!(context instanceof CanvasRenderingContext2D)) return;
        const toCanvas = new DOMMatrix(inversePixelTransform);
        context.save();
        context.setTransform(toCanvas);
        prepare(context);
        context.setTransform(context.getTransform().multiply(toCanvas.inverse()));
      }),
      layer.on("postrender", ({ context }) => context instanceof CanvasRenderingContext2D && context.restore()),
    ];
    return () => unByKey(keys);
  }, [map, layer, prepare]);
  return null;
}
