/** From a source's categories to the user's classes. */
import type { Assignment, Category } from "../../../api/schema";

type Named = { name: string; colour: string };
/** What the user has put in place of the proposals, by the category's code. An empty name leaves it out. */
export type Choices = Record<string, { name: string; colour?: string | null }>;

const folded = (name: string) => name.trim().toLowerCase();

/** Names that differ only in case are one class, whose spelling and colour are the first that it was given. */
export function assign(categories: Category[], choices: Choices, classes: Named[]): Assignment[] {
  const known = new Map<string, Choices[string]>(classes.map(({ name, colour }) => [folded(name), { name, colour }]));
  return categories.map((category) => {
    const { code } = category;
    const { name, colour } = choiceFor(category, choices);
    if (!folded(name)) return { code, name: null, colour: null };
    if (!known.has(folded(name))) known.set(folded(name), { name: name.trim(), colour });
    return { code, ...known.get(folded(name)) };
  });
}

export function choiceFor({ code, class_name, colour }: Category, choices: Choices): Choices[string] {
  return (Object.hasOwn(choices, code) && choices[code]) || { name: class_name ?? "", colour };
}

export const choicesOf = (assignments: Assignment[]): Choices =>
  Object.fromEntries(assignments.map(({ code, name, colour }) => [code, { name: name ?? "", colour }]));
