import type { SamplePoint } from "../../api/schema";

export type Verdict = SamplePoint["answer"];

/** The first point after `from` that has no answer, going round. `from` itself comes last. */
export function nextOpen(answers: Verdict[], from: number): number | undefined {
  for (let step = 1; step <= answers.length; step++) {
    const index = (from + step) % answers.length;
    if (answers[index] === null) return index;
  }
  return undefined;
}

/** No more decimals than the width of the range deserves. */
export function decimalsFor([low = 0, high = 0]: number[]): number {
  const reach = (high - low) / 2;
  return reach >= 20 ? 0 : reach >= 2 ? 1 : 2;
}
