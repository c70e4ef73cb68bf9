// @ts-check
// The page's own words, in the browser's language.
import { portuguese } from "./portuguese.js";

export const language = navigator.languages.find((tag) => /^(pt|en)\b/.test(tag)) ?? "en";
const translations = new Map(language.startsWith("pt") ? Object.entries(portuguese) : []);

/**
 * Translates a text, and fills in {0}, {1} and so on.
 * @type {(text: string, ...values: unknown[]) => string}
 */
export const t = (text, ...values) =>
  (translations.get(text) ?? text).replace(/\{(\d)\}/g, (_, index) => String(values[index]));

/**
 * Turns a name such as --from-state or startDate into words.
 * @param {string} name
 */
export function inWords(name) {
  const words = name.replace(/^--/, "").replace(/([a-z])([A-Z])/g, "$1 $2").replace(/[-_.]/g, " ").toLowerCase();
  const english = words.charAt(0).toUpperCase() + words.slice(1);
  return translations.get(english) ?? english;
}

/** @type {(count: number) => string} */
export const number = (count) => count.toLocaleString(language);

/** @type {(share: unknown) => string} */
export const percent = (share) => `${Math.round(numberOf(share) * 100)}%`;

/** @type {(value: any) => number} */
export const numberOf = (value) => Number(value?.rawJSON ?? value ?? 0);

/**
 * A length of time in its largest unit.
 * @type {(seconds: unknown, secondsADay?: number) => string}
 */
export function duration(seconds, secondsADay = 86_400) {
  if (seconds === undefined || seconds === null) return "";
  /** @type {[string, number][]} */
  const units = [["day", secondsADay], ["hour", 3600], ["minute", 60]];
  const [unit, size] = units.find(([, size]) => numberOf(seconds) >= size) ?? ["second", 1];
  const amount = numberOf(seconds) / size;
  return amount.toLocaleString(language, { style: "unit", unit, unitDisplay: "short", maximumFractionDigits: amount < 10 ? 1 : 0 });
}

/**
 * Shortens a timestamp. One with an offset keeps the server's clock, and one in UTC gets the browser's. Other text stays.
 * @param {string} text
 */
export function moment(text) {
  if (!/^\d{4}-\d\d-\d\dT\d\d:\d\d:[\d.]+(Z|[+-]\d\d:?\d\d)$/.test(text)) return text;
  return (text.endsWith("Z") ? new Date(text).toLocaleString("sv") : text.replace("T", " ")).slice(0, 16);
}

/** @type {(text: string) => string} */
export const fold = (text) => text.normalize("NFD").replace(/\p{Mn}/gu, "").toLowerCase();
