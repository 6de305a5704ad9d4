// The histogram of dates. Drag across it for a range, drag a range to move it, click to clear it.

import { $, painter } from "./dom.js";
import { colour, counted, dateOf, dayOf, writtenDate } from "./format.js";

const AXIS = 20;
const MOST_BARS = 120;
const BAR_DAYS = [1, 2, 7, 14, 30, 91, 365];
const TICK_MONTHS = [1, 2, 3, 6, 12, 24, 60, 120, 240, 600, 1200, 6000, 24000];

export class Timeline {
  #range = null;
  #bars = [];

  /** `onRange(range, settled)` gets [first day, last day] or null, all through a drag and once at its end. */
  constructor(root, points, onRange) {
    Object.assign(this, { points, onRange, canvas: $("canvas", root) });
    const dated = points.days.filter(Boolean);
    root.hidden = !dated.length;
    this.first = dated.reduce((a, b) => Math.min(a, b), Infinity);
    this.last = dated.reduce((a, b) => Math.max(a, b), 0);
    const span = Math.max(this.last - this.first + 1, 1);
    this.step = BAR_DAYS.find((days) => span / days <= MOST_BARS) ?? Math.ceil(span / MOST_BARS);
    this.barCount = Math.ceil(span / this.step);
    const undated = points.count - dated.length;
    $(".hint", root).textContent = undated
      ? `A range leaves out ${counted(undated, "undated document")}`
      : "Drag to choose dates";
    this.redraw = painter(this.canvas, (context, ratio) => this.#draw(context, ratio));
    this.#listen();
  }

  show({ visible, topic, range, colouring }) {
    const { count, days, topics, languages } = this.points;
    this.#range = range;
    this.#bars = Array.from({ length: this.barCount }, () => []);
    for (let i = 0; i < count; i++) {
      if (!days[i] || !visible[languages[i]] || (topic !== null && topics[i] !== topic)) continue;
      const bar = this.#bars[((days[i] - this.first) / this.step) | 0];
      // Dozens of topics in one bar would be a blur, so together they make the plain layer 0.
      const layer = 1 + (colouring === "language" ? languages[i] : (topic ?? -1));
      bar[layer] = (bar[layer] ?? 0) + 1;
    }
    this.redraw();
  }

  #x(day) {
    return ((day - this.first) / (this.step * this.barCount)) * this.canvas.clientWidth;
  }

  #day({ offsetX }) {
    const day = this.first + Math.floor((offsetX / this.canvas.clientWidth) * this.step * this.barCount);
    return Math.min(Math.max(day, this.first), this.last);
  }

  #draw(context, ratio) {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    const { color: ink, fontFamily } = getComputedStyle(this.canvas);
    const floor = height - AXIS;
    const tallest = Math.max(1, ...this.#bars.map((bar) => bar.reduce((a, b) => a + b, 0)));
    const [first, last] = this.#range ?? [0, Infinity];
    const across = width / this.barCount;
    context.setTransform(ratio, 0, 0, ratio, 0, 0);
    context.clearRect(0, 0, width, height);
    this.#bars.forEach((bar, at) => {
      const day = this.first + at * this.step;
      let top = floor;
      context.globalAlpha = day + this.step > first && day <= last ? 0.9 : 0.2;
      bar.forEach((count, layer) => {
        const size = (count / tallest) * (floor - 4);
        context.fillStyle = layer ? colour(layer - 1) : "#8797b5";
        context.fillRect(at * across, (top -= size), across * 0.78, size);
      });
    });
    context.fillStyle = ink;
    if (this.#range) {
      const [left, right] = [Math.max(this.#x(first), 0), Math.min(this.#x(last + 1), width)];
      context.globalAlpha = 0.09;
      context.fillRect(left, 0, right - left, floor);
      context.globalAlpha = 1;
      for (const x of [left, right - 1.5]) context.fillRect(x, 0, 1.5, floor);
    }
    context.globalAlpha = 1;
    context.font = `11px ${fontFamily}`;
    for (const [day, text] of this.#ticks(Math.max(width / 75, 2))) {
      const x = this.#x(day);
      context.fillRect(x, floor, 1, 5);
      if (x + context.measureText(text).width < width) context.fillText(text, x, height - 3);
    }
  }

  *#ticks(most) {
    const span = this.last - this.first + 1;
    if (span < 70) {
      for (let day = this.first; day <= this.last; day += Math.ceil(span / most)) yield [day, writtenDate(dateOf(day))];
      return;
    }
    const months = TICK_MONTHS.find((count) => span / 30.4 / count <= most) ?? TICK_MONTHS.at(-1);
    const start = dateOf(this.first);
    for (let month = Math.floor((start.getUTCFullYear() * 12) / months) * months; ; month += months) {
      const date = new Date(0).setUTCFullYear(0, month, 1);
      if (dayOf(date) > this.last) return;
      if (dayOf(date) >= this.first)
        yield [dayOf(date), writtenDate(date, { year: "numeric", month: months < 12 ? "short" : undefined })];
    }
  }

  #listen() {
    let drag = null;
    this.canvas.onpointerdown = (event) => {
      this.canvas.setPointerCapture(event.pointerId);
      const day = this.#day(event);
      const [first, last] = this.#range ?? [];
      const near = (edge) => Math.abs(this.#x(edge) - event.offsetX) < 6;
      // Taking hold of one edge is the same as starting afresh from the other.
      const anchor = near(first) ? last : near(last + 1) ? first : day >= first && day <= last ? null : day;
      drag = { x: event.offsetX, day, anchor, range: this.#range, moved: false };
    };
    this.canvas.onpointermove = (event) => {
      if (!drag || !(drag.moved ||= Math.abs(event.offsetX - drag.x) > 3)) return;
      const day = this.#day(event);
      const ends = drag.anchor === null ? drag.range.map((end) => end + day - drag.day) : [drag.anchor, day];
      this.onRange([Math.min(...ends), Math.max(...ends)], false);
    };
    this.canvas.onpointerup = this.canvas.onpointercancel = () => {
      if (drag) this.onRange(drag.moved ? this.#range : null, true);
      drag = null;
    };
  }
}
