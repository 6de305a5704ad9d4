// The map. Dots are blended straight into a pixel buffer, which is quick on any machine, with or without a GPU.

import { $, fill, h, painter } from "./dom.js";
import { GREY, colour, languageColour } from "./format.js";
import { Points } from "./points.js";

const MARGIN = 44;
const FEW = 2000;
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/** "#rrggbb" as the low three bytes of a pixel. */
function pixel(hex) {
  const rgb = parseInt(hex.slice(1), 16);
  return (rgb >> 16) | (rgb & 0xff00) | ((rgb & 0xff) << 16);
}

/** A soft-edged disc, as pairs of an offset in the buffer and an opacity out of 256. */
function disc(radius, opacity, width) {
  const reach = Math.ceil(radius);
  const parts = [];
  for (let y = -reach; y <= reach; y++) {
    for (let x = -reach; x <= reach; x++) {
      const cover = clamp(radius + 0.5 - Math.hypot(x, y), 0, 1);
      if (cover > 0.1) parts.push(y * width + x, 256 * cover * opacity);
    }
  }
  return Int32Array.from(parts);
}

function stamp(pixels, at, shape, ink) {
  for (let k = 0; k < shape.length; k += 2) {
    const under = pixels[at + shape[k]];
    const share = shape[k + 1];
    const redBlue = (Math.imul(ink & 0xff00ff, share) + Math.imul(under & 0xff00ff, 256 - share)) >>> 8;
    const green = ((ink & 0xff00) * share + (under & 0xff00) * (256 - share)) >>> 8;
    pixels[at + shape[k]] = 0xff000000 | (redBlue & 0xff00ff) | (green & 0xff00);
  }
}

export class DocumentMap {
  #view = { x: 0, y: 0, zoom: 1 };
  #look = { colouring: "topic", hits: [], pair: [], topic: null };
  #labels = [];
  #boxes = [];
  #radius = 1;
  #hovered = -1;
  #image = null;

  /** `describe(i)` promises a point's tooltip; `onPoint(i)` and `onTopic(number)` hear of clicks. */
  constructor(root, { describe, onPoint, onTopic }) {
    Object.assign(this, { root, describe, onPoint, onTopic, canvas: $("canvas", root) });
    this.redraw = painter(this.canvas, (context, ratio) => this.#draw(context, ratio));
    this.load({});
    this.#listen();
  }

  /** Take the server's columns in place of all that the map held. */
  load(columns) {
    const points = (this.points = new Points(columns));
    this.count = points.count;
    this.screenX = new Float32Array(this.count);
    this.screenY = new Float32Array(this.count);
    const reach = (values) => values.reduce((most, value) => (Math.abs(value) > most ? Math.abs(value) : most), 0.05);
    this.reach = [reach(points.x), reach(points.y)];
    this.#hover(-1);
    this.name([]);
  }

  /** Change any of: `colouring`, the chosen `topic`, the `hits` to ring, and the `pair` to join. */
  show(look) {
    Object.assign(this.#look, look);
    this.root.classList.toggle("by-language", this.#look.colouring === "language");
    this.redraw();
  }

  /** Write each topic's name by the middle of its documents. */
  name(names) {
    const { topics, x, y } = this.points;
    const members = names.map(() => []);
    for (let i = 0; i < Math.min(this.count, 20000); i++) members[topics[i]]?.push(i);
    const quantile = (rows, values, share) =>
      Float32Array.from(rows, (i) => values[i]).sort()[Math.floor(share * (rows.length - 1))];
    this.#labels = names.map((name, topic) => ({
      topic,
      x: quantile(members[topic], x, 0.5),
      levels: [1, 0.5, 0].map((share) => quantile(members[topic], y, share)),
      element: h("span", { "--colour": colour(topic) }, name),
    }));
    fill(
      $(".labels", this.root),
      this.#labels.map((label) => label.element),
    );
    this.redraw();
  }

  /** Zoom about a spot, given from the middle of the map. A factor of 0 shows everything. */
  zoom(factor, right = 0, down = 0) {
    const view = this.#view;
    const [[scaleX, scaleY], before] = [this.#scales(), view.zoom];
    view.zoom = factor ? clamp(view.zoom * factor, 0.5, 400) : 1;
    const change = 1 - before / view.zoom;
    [view.x, view.y] = factor ? [view.x + (right * change) / scaleX, view.y - (down * change) / scaleY] : [0, 0];
    this.redraw();
  }

  /** Pixels to a unit, across and down. Only nearness has meaning, so the map may stretch to fill its pane. */
  #scales() {
    const room = (size) => Math.max(size / 2 - MARGIN, size / 4);
    const [wide, high] = [this.canvas.clientWidth, this.canvas.clientHeight].map(room);
    const scales = [wide / this.reach[0], high / this.reach[1]];
    return scales.map((scale) => this.#view.zoom * Math.min(scale, 1.5 * Math.min(...scales)));
  }

  #draw(context, ratio) {
    const { width, height } = this.canvas;
    const { points, screenX, screenY } = this;
    const view = this.#view;
    const [scaleX, scaleY] = this.#scales();
    const { names: languages } = points;
    const radiusOf = (count) => clamp((0.36 * (scaleX * scaleY) ** 0.4) / count ** 0.36, 1, 5);
    // The fewer dots pass the filters, the larger they are. The others stay as small as they were.
    const radius = radiusOf(this.count);
    this.#radius = radiusOf(points.shownCount);
    const left = width / ratio / 2 - view.x * scaleX;
    const top = height / ratio / 2 + view.y * scaleY;
    // Each language sits a little to its own side, or a translation would hide its original.
    const side = (wave) =>
      languages.map((_, i) => (languages.length > 1 ? radius * wave((2 * Math.PI * i) / languages.length) : 0));
    const [sideX, sideY] = [side(Math.sin), side(Math.cos)];
    for (let i = 0; i < this.count; i++) {
      screenX[i] = left + points.x[i] * scaleX + sideX[points.languages[i]];
      screenY[i] = top - points.y[i] * scaleY - sideY[points.languages[i]];
    }
    const locate = (doc) => {
      const language = languages.indexOf(doc.lang);
      return [left + doc.position[0] * scaleX + sideX[language], top - doc.position[1] * scaleY - sideY[language]];
    };
    context.putImageData(this.#dots([radius * ratio, this.#radius * ratio], ratio), 0, 0);
    context.setTransform(ratio, 0, 0, ratio, 0, 0);
    this.#emphasise(context, locate);
    this.#placeLabels((label) => [left + label.x * scaleX, ...label.levels.map((y) => top - y * scaleY)]);
  }

  #dots(radii, ratio) {
    const { width, height } = this.canvas;
    const { points, screenX, screenY } = this;
    if (this.#image?.width !== width || this.#image.height !== height) this.#image = new ImageData(width, height);
    const pixels = new Int32Array(this.#image.data.buffer);
    const [red, green, blue] = getComputedStyle(this.root).backgroundColor.match(/\d+/g);
    pixels.fill(0xff000000 | (blue << 16) | (green << 8) | red);

    const keys = this.#look.colouring === "topic" ? points.topics : points.languages;
    const inkCount = Math.max(points.names.length, this.#labels.length);
    const inks = Int32Array.from({ length: inkCount }, (_, i) => pixel(colour(i)));
    const grey = pixel(GREY);
    const edge = Math.ceil(radii[1]) + 1;
    const opacity = (points.shownCount < FEW ? 0.9 : 0.65) * (this.#look.hits.length ? 0.5 : 1);
    for (const shown of [0, 1]) {
      const shape = disc(radii[shown], shown ? opacity : this.count < FEW ? 0.2 : 0.1, width);
      for (let i = 0; i < this.count; i++) {
        if (points.shown[i] !== shown) continue;
        const x = screenX[i] * ratio;
        const y = screenY[i] * ratio;
        if (x > edge && x < width - edge && y > edge && y < height - edge) {
          stamp(pixels, (y | 0) * width + (x | 0), shape, shown ? inks[keys[i]] : grey);
        }
      }
    }
    return this.#image;
  }

  #emphasise(context, locate) {
    const { color: ink, backgroundColor: ground } = getComputedStyle(this.root);
    const { hits, pair, colouring } = this.#look;
    const size = Math.max(this.#radius, 3.5);
    const dot = (doc, outline) => {
      context.beginPath();
      context.arc(...locate(doc), size + 1, 0, 2 * Math.PI);
      context.fillStyle = colouring === "topic" ? colour(doc.topic) : languageColour(doc.lang);
      context.strokeStyle = outline;
      context.fill();
      context.stroke();
    };
    context.lineWidth = 1.5;
    for (const hit of hits.toReversed()) if (hit.position) dot(hit, ground);
    const placed = pair.filter((doc) => doc.position);
    context.lineWidth = 2;
    context.strokeStyle = ink;
    context.beginPath();
    for (const doc of placed) context.lineTo(...locate(doc));
    context.stroke();
    for (const doc of placed) dot(doc, ink);
    if (this.#hovered >= 0) {
      context.beginPath();
      context.arc(this.screenX[this.#hovered], this.screenY[this.#hovered], size + 3, 0, 2 * Math.PI);
      context.stroke();
    }
  }

  /** Larger topics come first. A name that would cover another moves aside, or waits for a closer zoom. */
  #placeLabels(locate) {
    const taken = (this.#boxes = []);
    const { clientWidth: width, clientHeight: height } = this.canvas;
    for (const label of this.#labels) {
      label.width ||= label.element.offsetWidth;
      const [middle, top, level, bottom] = locate(label);
      const x = clamp(middle, label.width / 2 + 4, width - label.width / 2 - 4);
      const free = (y) =>
        taken.every((other) => Math.abs(other.y - y) > 21 || Math.abs(other.x - x) > (other.width + label.width) / 2);
      const spots = this.count < FEW ? [top - 20, bottom + 20, level] : [level, level - 22, level + 22];
      const y = spots.find((spot) => spot > 10 && spot < height - 10 && free(spot));
      const visible = middle > 0 && middle < width && y !== undefined;
      if (visible) taken.push({ x, y, width: label.width, topic: label.topic });
      label.element.style.visibility = visible ? "visible" : "hidden";
      label.element.style.opacity = (this.#look.topic ?? label.topic) === label.topic ? 1 : 0.45;
      label.element.style.translate = `${Math.round(x - label.width / 2)}px ${Math.round(y - 10)}px`;
    }
  }

  #labelAt({ offsetX, offsetY }) {
    return this.#boxes.find(({ x, y, width }) => Math.abs(offsetX - x) < width / 2 && Math.abs(offsetY - y) < 10);
  }

  /** A dot wins over a name that lies on it, but only if the pointer is right on the dot. */
  #nearest(event) {
    const { offsetX, offsetY } = event;
    let [best, least] = [-1, (this.#labelAt(event) ? this.#radius + 1 : 14) ** 2];
    for (let i = 0; i < this.count; i++) {
      const distance = (this.screenX[i] - offsetX) ** 2 + (this.screenY[i] - offsetY) ** 2;
      if (distance < least && this.points.shown[i]) [best, least] = [i, distance];
    }
    return best;
  }

  #hover(i) {
    if (i === this.#hovered) return;
    const tip = $(".tip", this.root);
    this.#hovered = i;
    tip.hidden = true;
    this.redraw();
    // A pointer that is only passing asks the server nothing.
    setTimeout(async () => {
      const content = i >= 0 && i === this.#hovered && (await this.describe(i));
      if (!content || i !== this.#hovered) return;
      fill(tip, content).hidden = false;
      const x = clamp(this.screenX[i] - tip.offsetWidth / 2, 6, this.canvas.clientWidth - tip.offsetWidth - 6);
      const above = this.screenY[i] - tip.offsetHeight - 14;
      tip.style.translate = `${Math.round(x)}px ${Math.round(above > 6 ? above : this.screenY[i] + 14)}px`;
    }, 50);
  }

  #listen() {
    const canvas = this.canvas;
    let drag = null;
    canvas.onpointerdown = (event) => {
      canvas.setPointerCapture(event.pointerId);
      drag = { from: event, view: { ...this.#view }, moved: false };
    };
    canvas.onpointermove = (event) => {
      if (!drag) {
        this.#hover(this.#nearest(event));
        return void canvas.classList.toggle("pointing", this.#hovered >= 0 || Boolean(this.#labelAt(event)));
      }
      const [right, down] = [event.clientX - drag.from.clientX, event.clientY - drag.from.clientY];
      drag.moved ||= Math.hypot(right, down) > 4;
      if (!drag.moved) return;
      this.#view.x = drag.view.x - right / this.#scales()[0];
      this.#view.y = drag.view.y + down / this.#scales()[1];
      this.#hover(-1);
      this.redraw();
    };
    canvas.onpointerup = (event) => {
      const [i, label] = drag && !drag.moved ? [this.#nearest(event), this.#labelAt(event)] : [-1];
      drag = null;
      this.#hover(-1);
      if (i >= 0) this.onPoint(i);
      else if (label) this.onTopic(label.topic);
    };
    canvas.onpointercancel = () => (drag = null);
    canvas.onpointerleave = () => this.#hover(-1);
    this.root.onwheel = (event) => {
      event.preventDefault();
      const box = canvas.getBoundingClientRect();
      const amount = event.deltaY * (event.deltaMode ? 0.05 : event.ctrlKey ? 0.01 : 0.002);
      this.#hover(-1);
      this.zoom(Math.exp(-amount), event.clientX - box.x - box.width / 2, event.clientY - box.y - box.height / 2);
    };
  }
}
