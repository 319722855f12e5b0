// The chosen language, and its words, sizes and times.

import * as enCodes from "./locales/en-codes.js";
import en from "./locales/en.js";
import * as zhCodes from "./locales/zh-codes.js";
import zh from "./locales/zh.js";

const SAVED = "doclane.language";

export const WORDS = { en: withCodes(en, enCodes), "zh-Hans": withCodes(zh, zhCodes) };

/** A code's title is `error.CODE` or `warning.CODE`, and its advice has `advice.` before that. */
function withCodes(words, { errors, ownErrors, warnings }) {
  const keyed = (kind, codes) =>
    Object.entries(codes).flatMap(([code, [title, advice]]) => [
      [`${kind}.${code}`, title],
      [`advice.${kind}.${code}`, advice],
    ]);
  const entries = [...keyed("error", { ...errors, ...ownErrors }), ...keyed("warning", warnings)];
  return { ...words, ...Object.fromEntries(entries) };
}

export const errorCodes = () => Object.keys(enCodes.errors);

export let language =
  localStorage.getItem(SAVED) ?? (navigator.language.startsWith("zh") ? "zh-Hans" : "en");

export function setLanguage(chosen) {
  language = chosen;
  localStorage.setItem(SAVED, chosen);
}

/** The words for a name that the service chose, or undefined if this console has none. */
export function known(key) {
  return WORDS[language === "en" ? "en" : "zh-Hans"][key];
}

export function t(key, values = {}) {
  return (known(key) ?? key).replace(/\{(\w+)\}/g, (_, name) => {
    const value = values[name];
    return typeof value === "number" ? value.toLocaleString(language) : value;
  });
}

/** Such as named("state", "running"). A name from a newer service is shown as it is. */
export function named(kind, name) {
  return known(`${kind}.${name}`) ?? name;
}

export function formatSize(bytes) {
  const power = Math.min(Math.floor(Math.log2(bytes || 1) / 10), 3);
  const amount = (bytes / 1024 ** power).toLocaleString(language, { maximumFractionDigits: 1 });
  return `${amount} ${["B", "kB", "MB", "GB"][power]}`;
}

export function formatTime(time) {
  return new Date(time).toLocaleString(language, { dateStyle: "medium", timeStyle: "medium" });
}
