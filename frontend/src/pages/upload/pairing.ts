export type Pair<Named> = { image: Named; beside?: Named[]; labels?: Named; legend?: Named };

const LABEL_WORDS = /label|mask|truth|class|legend|lulc|cover|(?<![a-z])(gt|map)(?![a-z])/i;

/** An optical image's masks, metadata and header. */
const BESIDE =
  /(udm2?|qa_?pixel|(?<![a-z])scl(?![a-z])|cloud[ _-]?mask).*\.tiff?$|_mtl\.\w+$|metadata.*\.json$|\.(hdr|xml)$/i;

/** What the files of one Landsat or Sentinel-2 scene share in their names, where each band is a file. */
const familyOf = ({ name }: { name: string }) =>
  (/^(L[COTE]0\d_L2S[PR]_\d{6}_\d{8})/i.exec(name) ?? /^(|.*[_-])B(\d\d|8A)(_\d\dm)?\.tiff?$/i.exec(name))?.[1];

/** A table may be a grid of labels or a legend, so it is the labels only for want of a likelier file. */
const rank = ({ name }: { name: string }) =>
  /\.(csv|tsv|txt)$/i.test(name) ? (/legend|classes/i.test(name) ? 2 : 1) : 0;

function sharedStart(a: string, b: string): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}

/**
 * Sort files that were dropped together into images and their masks and labels, which go to the image with the most alike name.
 * Labels that fit no one image are returned as `spare`.
 */
export function pairFiles<Named extends { name: string }>(files: Named[], imageSuffixes: string[]) {
  const hasHeader = (name: string) => files.some((file) => file.name.toLowerCase() === `${name}.hdr`);
  const isImage = (name: string) => hasHeader(name) || imageSuffixes.some((suffix) => name.endsWith(suffix));
  const possible = files.filter(({ name }) => !BESIDE.test(name) && isImage(name.toLowerCase()));
  const likely = possible.filter(({ name }) => !LABEL_WORDS.test(name));
  const candidates = likely.length ? likely : possible;
  function headOf(file: Named) {
    const family = candidates.filter((each) => familyOf(file) !== undefined && familyOf(each) === familyOf(file));
    return family.find(({ name }) => /_ST_B\d/i.test(name)) ?? family[0];
  }
  const images = candidates.filter((file) => (headOf(file) ?? file) === file);
  const pairs: Pair<Named>[] = images.map((image) => ({ image }));
  const spare: Named[] = [];
  for (const file of files.filter((each) => !images.includes(each)).toSorted((a, b) => rank(a) - rank(b))) {
    const likeness = images.map(({ name }) => sharedStart(name, file.name));
    const [pair, ...rivals] = pairs.filter((_, index) => likeness[index] === Math.max(...likeness));
    const own = pairs.find(({ image }) => image === headOf(file)) ?? (BESIDE.test(file.name) && !rivals.length && pair);
    if (own) own.beside = [...(own.beside ?? []), file];
    else if (BESIDE.test(file.name)) spare.push(file);
    else if (pair && !rivals.length && !pair.labels) pair.labels = file;
    else if (pair && !rivals.length && !pair.legend && rank(file)) pair.legend = file;
    else spare.push(file);
  }
  return { pairs, spare };
}
