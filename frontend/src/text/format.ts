const LOCALE = "en-GB";
const NONE = "–";

export const figure = (value: number, decimals = 0) =>
  value.toLocaleString(LOCALE, { minimumFractionDigits: decimals, maximumFractionDigits: decimals }).replace("-", "−");

export const percent = (share: number | null, decimals = 1) =>
  share === null ? NONE : `${figure(share * 100, decimals)}%`;

export const count = (n: number, one: string, many = `${one}s`) => `${figure(n)} ${n === 1 ? one : many}`;

export const sentence = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

export function hectares(area: number | null, approximate = false): string {
  if (area === null) return NONE;
  return (approximate ? "≈ " : "") + figure(area, area >= 1000 ? 0 : area >= 10 ? 1 : 2);
}

export const metres = (length: number) => `${length.toLocaleString(LOCALE, { maximumSignificantDigits: 3 })} m`;

export function bytes(size: number): string {
  const power = Math.min(Math.floor(Math.log10(Math.max(size, 1)) / 3), 3);
  const value = size / 1000 ** power;
  return `${figure(value, power && value < 10 ? 1 : 0)} ${["bytes", "kB", "MB", "GB"][power]}`;
}

/** A day of acquisition is the same in every time zone. */
export const day = (date: string | null) =>
  date ? new Date(date).toLocaleDateString(LOCALE, { dateStyle: "medium", timeZone: "UTC" }) : "No date";

/** A time from the server, which is UTC whether or not it says so, on the user's own clock. */
export const moment = (time: string) =>
  new Date(/(Z|[+-]\d\d:\d\d)$/.test(time) ? time : `${time}Z`).toLocaleString(LOCALE, {
    dateStyle: "medium",
    timeStyle: "short",
  });

export const position = (lon: number, lat: number) =>
  `${Math.abs(lat).toFixed(5)}° ${lat < 0 ? "S" : "N"}, ${Math.abs(lon).toFixed(5)}° ${lon < 0 ? "W" : "E"}`;

/** Short facts on one line, without those that are absent. */
export const facts = (...parts: (string | null | undefined | false | 0)[]) => parts.filter(Boolean).join(" · ");
