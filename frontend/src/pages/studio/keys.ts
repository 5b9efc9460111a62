/** The studio's keyboard shortcuts. */

export const SHORTCUTS = {
  segment: { key: "S", does: "Segment: label a piece of like ground" },
  brush: { key: "B", does: "Brush" },
  polygon: { key: "P", does: "Polygon" },
  move: { key: "M", does: "Move the map" },
  erase: { key: "E", does: "Eraser, on and off" },
  accept: { key: "A", does: "Accept the prediction, on and off" },
  smaller: { key: "[", does: "Finer segments, or a smaller brush" },
  larger: { key: "]", does: "Coarser segments, or a larger brush" },
  labels: { key: "L", does: "Show or hide the labels" },
  preview: { key: "V", does: "Show or hide the prediction" },
  fit: { key: "F", does: "See the whole scene" },
  suggestions: { key: "Q", does: "Where to label next, on and off" },
  agree: { key: "Y", does: "Yes, the guess is right" },
  skip: { key: "N", does: "Skip to the next suggestion" },
  help: { key: "?", does: "This help" },
};

export const tipFor = (command: keyof typeof SHORTCUTS) => `${SHORTCUTS[command].does} (${SHORTCUTS[command].key})`;

export type Command = keyof typeof SHORTCUTS | "undo" | "redo";
type Press = Pick<KeyboardEvent, "key" | "code" | "shiftKey" | "ctrlKey" | "metaKey" | "altKey">;

const DIGITS = "1234567890";

/** The key of the class at a position in the list: the digits, and then the digits with Shift. */
export const classKey = (index: number) => (index < 20 ? (index < 10 ? "" : "⇧") + DIGITS[index % 10] : undefined);

/** A command, or the position of a class. */
export function meaningOf({ key, code, shiftKey, ctrlKey, metaKey, altKey }: Press): Command | number | undefined {
  // A keyboard that is set to another script, such as Korean, still has its Latin letters' places.
  const letter = /^[ -~]$/.test(key) ? key.toUpperCase() : /^Key(.)$/.exec(code)?.[1];
  // Many keyboards type brackets with Alt, or with AltGr, which Windows reports as Ctrl and Alt.
  if (altKey) return letter === "[" ? "smaller" : letter === "]" ? "larger" : undefined;
  if (ctrlKey || metaKey)
    return letter === "Y" || (letter === "Z" && shiftKey) ? "redo" : letter === "Z" ? "undo" : undefined;
  const digit = /^Digit(\d)$/.exec(code)?.[1] ?? (/^\d$/.test(key) ? key : undefined);
  if (digit) return DIGITS.indexOf(digit) + (shiftKey ? 10 : 0);
  return (Object.keys(SHORTCUTS) as (keyof typeof SHORTCUTS)[]).find((command) => SHORTCUTS[command].key === letter);
}

export const isTyping = (target: EventTarget | null) =>
  target instanceof Element && target.matches("select, input:not([type=radio], [type=checkbox], [type=range])");
