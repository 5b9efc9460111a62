import { createContext, useContext } from "react";
import type { Studio } from "../../api/schema";
import { mapLength } from "../../map/geometry";
import type { Editor, Stroke } from "./saving/editor";
import type { Saving } from "./saving/editQueue";
import type { Toolbox } from "./tools/useToolbox";
import type { Display } from "./useDisplay";

/** What all parts of the studio share. */
export type Bench = { studio: Studio; editor: Editor; saving: Saving<Stroke>; toolbox: Toolbox; display: Display };

export const BenchContext = createContext<Bench | null>(null);

export function useBench(): Bench {
  const bench = useContext(BenchContext);
  if (!bench) throw new Error("This belongs inside the studio.");
  return bench;
}

/** The side of one of the scene's pixels, in the map's metres. */
export const pixelSideOf = (studio: Studio) => mapLength(studio.pixel_size_m, studio.bounds);

export const classOf = (studio: Studio, id: number | null | undefined) => studio.classes.find((each) => each.id === id);

/** The classes that have labels of the user's own, which are all that a model is tested on. */
export const taughtClasses = (studio: Studio) => studio.classes.filter((each) => each.pixels > each.predicted_pixels);
