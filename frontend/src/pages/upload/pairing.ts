export type Pair<Named> = { image: Named; labels?: Named; legend?: Named };

const LABEL_WORDS = /label|mask|truth|class|legend|lulc|cover|(?<![a-z])(gt|map)(?![a-z])/i;

/** A table may be a grid of labels or a legend, so it is the labels only for want of a likelier file. */
const rank = ({ name }: { name: string }) =>
  /\.(csv|tsv|txt)$/i.test(name) ? (/legend|classes/i.test(name) ? 2 : 1) : 0;

function sharedStart(a: string, b: string): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}

/**
 * Sort files that were dropped together into images and their labels, which go to the image with the most alike name.
 * Labels that fit no one image are returned as `spare`.
 */
export function pairFiles<Named extends { name: string }>(files: Named[], imageSuffixes: string[]) {
  const possible = files.filter(({ name }) => imageSuffixes.some((suffix) => name.toLowerCase().endsWith(suffix)));
  const likely = possible.filter(({ name }) => !LABEL_WORDS.test(name));
  const images = likely.length ? likely : possible;
  const pairs: Pair<Named>[] = images.map((image) => ({ image }));
  const spare: Named[] = [];
  for (const file of files.filter((each) => !images.includes(each)).toSorted((a, b) => rank(a) - rank(b))) {
    const likeness = images.map(({ name }) => sharedStart(name, file.name));
    const [pair, ...rivals] = pairs.filter((_, index) => likeness[index] === Math.max(...likeness));
    if (pair && !rivals.length && !pair.labels) pair.labels = file;
    else if (pair && !rivals.length && !pair.legend && rank(file)) pair.legend = file;
    else spare.push(file);
  }
  return { pairs, spare };
}
