/** Round values from 0 up to the first that is at least `top`, about `steps` apart. */
export function ticksTo(top: number, steps = 4): number[] {
  const rough = (top || 1) / steps;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((each) => each * power >= rough) ?? 10);
  return Array.from({ length: Math.max(Math.ceil(top / step), 1) + 1 }, (_, at) => Number((at * step).toPrecision(6)));
}

/** Of ascending places, the positions of those whose labels keep `gap` apart. The last is always among them. */
export function spaced(places: number[], gap: number): number[] {
  const kept: number[] = [];
  let edge = Infinity;
  for (const [at, place] of [...places.entries()].reverse()) {
    if (edge - place < gap) continue;
    kept.unshift(at);
    edge = place;
  }
  return kept;
}
