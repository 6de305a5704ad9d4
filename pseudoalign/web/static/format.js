// Names, numbers, days and colours as the page shows them.

import { h } from "./dom.js";

const names = new Intl.DisplayNames(["en"], { type: "language" });

export function languageName(lang) {
  try {
    return names.of(lang);
  } catch {
    return lang; // A tag that the browser finds malformed.
  }
}

export const number = (value) => value.toLocaleString("en");
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

// The server counts days from 1 January of year 1, and gives 0 for none.
const EPOCH = 719163;
const DAY = 86400000;
export const dateOf = (day) => new Date((day - EPOCH) * DAY);
export const dayOf = (date) => Math.floor(new Date(date) / DAY) + EPOCH;
export const isoDay = (day) => dateOf(day).toISOString().slice(0, 10);
export const writtenDate = (date, parts = { dateStyle: "medium" }) =>
  new Date(date).toLocaleDateString("en-GB", { ...parts, timeZone: "UTC" });

// Each is legible on both the light and the dark ground.
const PALETTE = `3f7fe0 ec7a35 1fa98a d9509c 8a68e0 d4a514 22a8d0 dd4b4b 76ab2f a9744f 5f7f9e c06ad6
  2f8f55 f0909b 5257c9 b0a050 57c4b0 b8456b 7fb0f0 c75f1e 9c8fb8 178090 e8a866 8fc46f`.split(/\s+/);
export const GREY = "#9299a5";
export const colour = (index) => (index < 0 ? GREY : `#${PALETTE[index % PALETTE.length]}`);

/** The workspace's languages in order, which gives each its colour. */
export const languages = [];
export const languageColour = (lang) => colour(languages.indexOf(lang));

export const badge = (lang) => h("span.badge", { "--colour": languageColour(lang), title: languageName(lang) }, lang);

/** A document's language and date, then anything else. */
export const byline = (doc, ...more) =>
  h("span.byline", {}, badge(doc.lang), h("span", {}, doc.date ? writtenDate(doc.date) : "undated"), more);

/** Text of a document, running in its own direction. */
export const own = (name, doc, ...text) => h(name, { lang: doc.lang, dir: doc.direction }, text);
