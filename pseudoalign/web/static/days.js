// Days as the server counts them: from 1 January of year 1, with 0 for none.

const EPOCH = 719163;
const DAY = 86400000;
export const dateOf = (day) => new Date((day - EPOCH) * DAY);
export const dayOf = (date) => Math.floor(new Date(date) / DAY) + EPOCH;
export const isoDay = (day) => dateOf(day).toISOString().slice(0, 10);

const written = (parts = { dateStyle: "medium" }) => new Intl.DateTimeFormat("en-GB", { ...parts, timeZone: "UTC" });
const usual = written();
export const writtenDate = (date, parts) => (parts ? written(parts) : usual).format(new Date(date));
export const writtenDates = (first, last) => usual.formatRange(new Date(first), new Date(last));

const MOST_BARS = 160;
const STRAY_SHARE = 0.02;
const monthOf = (day) => dateOf(day).getUTCFullYear() * 12 + dateOf(day).getUTCMonth();

/** The first day of each step of so many months, from the one that holds `first` to the one after `last`. */
export function monthStarts(first, last, months) {
  const starts = [];
  for (let month = monthOf(first) - (monthOf(first) % months); !(starts.at(-1) > last); month += months) {
    starts.push(dayOf(new Date(0).setUTCFullYear(0, month, 1)));
  }
  return starts;
}

export const MONTH_STEPS = [1, 3, 6, 12, 24, 60, 120, 240, 600, 1200, 6000, 24000];

/** Where the bars of a histogram start, and where the last ends: days, weeks, months or years of the calendar. */
export function barEdges(first, last) {
  for (const step of [1, 7]) {
    const start = first - ((first - 1) % step); // Day 1 was a Monday.
    const count = Math.ceil((last + 1 - start) / step);
    if (count <= MOST_BARS / (step > 1 ? 2 : 1)) return Array.from({ length: count + 1 }, (_, at) => start + at * step);
  }
  const months = MONTH_STEPS.find((step) => (monthOf(last) - monthOf(first)) / step < MOST_BARS);
  return monthStarts(first, last, months);
}

/** The first and last day, less a few strays far from all others. `counts` are pairs of a day and its documents. */
export function mainSpan(counts) {
  const sorted = counts.toSorted(([a], [b]) => a - b);
  const total = sorted.reduce((sum, [, count]) => sum + count, 0);
  const past = (list, few = total < 4 ? 0 : Math.ceil(total * STRAY_SHARE)) => list.find(([, n]) => (few -= n) < 0)[0];
  const [low, high] = [past(sorted), past(sorted.toReversed())];
  const near = sorted.filter(([day]) => Math.max(low - day, day - high) <= Math.max(high - low, 31));
  return [near[0][0], near.at(-1)[0]];
}
