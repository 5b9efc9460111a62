import type { Accuracy } from "../api/schema";
import { percent } from "./format";

/** A model in one figure. Where one class is rare, overall accuracy would flatter, so it is that class's F1. */
export const headlineOf = ({ presence, overall_accuracy }: Accuracy) =>
  presence ? `F1 ${percent(presence.f1)}` : percent(overall_accuracy);
