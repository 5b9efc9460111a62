import type { Studio } from "../../../api/schema";
import { classOf } from "../bench";

/** The findings about two classes, with those classes. One that names a class which has since gone is left out. */
export function withClasses<Finding extends { class_id: number; other_id: number }>(
  studio: Studio,
  findings: Finding[],
) {
  return findings.flatMap((finding, rank) => {
    const [item, other] = [classOf(studio, finding.class_id), classOf(studio, finding.other_id)];
    return item && other ? [{ ...finding, item, other, rank }] : [];
  });
}
