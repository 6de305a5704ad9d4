// The histogram of dates. Drag across it for a range, drag a range to move it, click a bar to choose it.

import { MONTH_STEPS, barEdges, dateOf, monthStarts, writtenDate } from "./days.js";
import { painter } from "./dom.js";
import { sum } from "./format.js";

const AXIS = 20;

export class Histogram {
  #edges = [];
  #layers = [];
  #range = null;

  /** `onRange(range, settled)` gets [first day, last day] or null, all through a drag and once at its end. */
  constructor(canvas, onRange) {
    Object.assign(this, { canvas, onRange });
    this.redraw = painter(canvas, (context, ratio) => this.#draw(context, ratio));
    this.#listen();
  }

  /** Each layer has a `colour`, and `days` with their `counts`. The `range` may be open at either end, or null. */
  show(span, layers, range) {
    [this.#edges, this.#layers, this.#range] = [barEdges(...span), layers, range];
    this.redraw();
  }

  /** -1 for a day outside the histogram. */
  #barOf(day) {
    return day < this.#edges.at(-1) ? this.#edges.findLastIndex((edge) => edge <= day) : -1;
  }

  #x(day) {
    const [edges, bar] = [this.#edges, this.#barOf(day)];
    if (bar < 0) return day < edges[0] ? 0 : this.canvas.clientWidth;
    return (bar + (day - edges[bar]) / (edges[bar + 1] - edges[bar])) * this.#across();
  }

  #across() {
    return this.canvas.clientWidth / (this.#edges.length - 1);
  }

  #barAt({ offsetX }) {
    return this.#clamped(Math.floor(offsetX / this.#across()));
  }

  #clamped(bar) {
    return Math.min(Math.max(bar, 0), this.#edges.length - 2);
  }

  /** For each bar, the documents of each layer between two days. */
  #bars(first, last) {
    const bars = this.#edges.slice(1).map(() => this.#layers.map(() => 0));
    this.#layers.forEach(({ days, counts }, layer) =>
      days.forEach((day, at) => {
        const bar = day && day >= first && day <= last && bars[this.#barOf(day)];
        if (bar) bar[layer] += counts[at];
      }),
    );
    return bars;
  }

  #draw(context, ratio) {
    if (!this.#edges.length) return;
    const { clientWidth: width, clientHeight: height } = this.canvas;
    const { color: ink, fontFamily } = getComputedStyle(this.canvas);
    const [floor, across] = [height - AXIS, this.#across()];
    const [first, last] = this.#range ?? [0, Infinity];
    const all = this.#bars(0, Infinity);
    const tallest = Math.max(1, ...all.map(sum));
    context.setTransform(ratio, 0, 0, ratio, 0, 0);
    context.clearRect(0, 0, width, height);
    // Only the documents in the range are lit, also in a bar that it cuts.
    [all, this.#bars(first, last)].forEach((bars, isLit) => {
      context.globalAlpha = isLit ? 0.9 : 0.2;
      bars.forEach((bar, at) => {
        let top = floor;
        bar.forEach((count, layer) => {
          const bottom = Math.floor(top);
          top -= (count / tallest) * (floor - 4);
          context.fillStyle = this.#layers[layer].colour;
          context.fillRect((at + 0.11) * across, Math.floor(top), across * 0.78, bottom - Math.floor(top));
        });
      });
    });
    context.fillStyle = ink;
    if (this.#range) {
      const [left, right] = [this.#x(first), this.#x(last + 1)];
      context.globalAlpha = 0.09;
      context.fillRect(left, 0, right - left, floor);
      context.globalAlpha = 1;
      for (const x of [left, right - 1]) context.fillRect(x, 0, 1, floor);
    }
    context.globalAlpha = 1;
    context.font = `11px ${fontFamily}`;
    for (const [day, text] of this.#ticks(Math.max(width / 80, 2))) {
      const x = this.#x(day);
      context.fillRect(x, floor, 1, 5);
      if (x + context.measureText(text).width < width) context.fillText(text, x, height - 3);
    }
  }

  #ticks(most) {
    const [first, last] = [this.#edges[0], this.#edges.at(-1) - 1];
    const span = last - first + 1;
    if (span < 70) {
      const days = this.#edges.slice(0, -1).filter((_, at) => at % Math.ceil(span / most) === 0);
      return days.map((day) => [day, writtenDate(dateOf(day))]);
    }
    const months = MONTH_STEPS.find((count) => span / 30.4 / count <= most) ?? MONTH_STEPS.at(-1);
    const parts = { year: "numeric", month: months < 12 ? "short" : undefined };
    const starts = monthStarts(first, last, months).filter((day) => day >= first && day <= last);
    return starts.map((day) => [day, writtenDate(dateOf(day), parts)]);
  }

  #listen() {
    const between = (...bars) => {
      const [first, last] = [Math.min(...bars), Math.max(...bars)].map((bar) => this.#clamped(bar));
      return [this.#edges[first], this.#edges[last + 1] - 1];
    };
    let drag = null;
    this.canvas.onpointerdown = (event) => {
      this.canvas.setPointerCapture(event.pointerId);
      const [left, right] = this.#range ? [this.#x(this.#range[0]), this.#x(this.#range[1] + 1)] : [];
      const [first, last] = [left + 0.5, right - 0.5].map((offsetX) => this.#barAt({ offsetX }));
      const [bar, near] = [this.#barAt(event), (x) => Math.abs(x - event.offsetX) < 5];
      const isInside = bar >= first && bar <= last;
      // Taking hold of one edge is the same as starting afresh from the other.
      const anchor = near(left) ? last : near(right) ? first : isInside ? null : bar;
      drag = { x: event.offsetX, bar, anchor, ends: [first, last], range: isInside ? null : between(bar) };
    };
    this.canvas.onpointermove = (event) => {
      if (!drag || !(drag.moved ||= Math.abs(event.offsetX - drag.x) > 3)) return;
      const bar = this.#barAt(event);
      drag.range = between(
        ...(drag.anchor === null ? drag.ends.map((end) => end + bar - drag.bar) : [drag.anchor, bar]),
      );
      this.onRange(drag.range, false);
    };
    this.canvas.onpointerup = this.canvas.onpointercancel = () => {
      if (drag) this.onRange(drag.range, true);
      drag = null;
    };
  }
}
