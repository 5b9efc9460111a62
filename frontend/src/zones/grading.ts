import type { ZoneField } from "../api/schema";

/** The field that sorts context polygons, and its values for high and for low vulnerability. */
export type Grading = { field: string; high: string; low: string };

const HIGH = /^(high|alt[ao]|haute?|hoch)$/i;
const LOW = /^(low|baj[ao]|baix[ao]|bass[eao]|niedrig)$/i;

/** What was `chosen`, where the zones have it. The rest is filled in only from words that leave no doubt. */
export function gradingOf(fields: ZoneField[], chosen: Partial<Grading>): Grading {
  const telling = fields.filter(({ values }) => [HIGH, LOW].every((word) => values.some((value) => word.test(value))));
  const likely = telling.length ? telling : fields;
  const own = fields.find(({ name }) => name === chosen.field) ?? (likely.length === 1 ? likely[0] : undefined);
  const values = own?.values ?? [];
  const value = (given: string | undefined, word: RegExp) =>
    values.find((each) => each === given) ?? values.find((each) => word.test(each)) ?? "";
  return { field: own?.name ?? "", high: value(chosen.high, HIGH), low: value(chosen.low, LOW) };
}
