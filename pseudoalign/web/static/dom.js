// Building the page. Users' text only ever becomes text nodes and attribute values.

export const $ = (selector, root = document) => root.querySelector(selector);

/** An element from "tag.class.class", properties (those that start with "--" are CSS), and children. */
export function h(name, properties, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const [key, value] of Object.entries(properties ?? {})) {
    if (key.startsWith("--")) element.style.setProperty(key, value);
    else element[key] = value;
  }
  return fill(element, children);
}

/** Replace the children, leaving out those that are null, false or empty. */
export function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity))
    if (child != null && child !== false && child !== "") element.append(child);
  return element;
}

const builtFrom = new WeakMap();

/** Fill an element anew, unless `sources` are what they were last time. The focus stays on the control of its name. */
export function refill(element, sources, build) {
  const last = builtFrom.get(element);
  if (last?.length === sources.length && last.every((source, at) => source === sources[at])) return;
  builtFrom.set(element, sources);
  const focused = element.contains(document.activeElement) && document.activeElement.name;
  fill(element, build());
  if (focused) $(`[name="${CSS.escape(focused)}"]`, element)?.focus({ preventScroll: true });
}

const shownFor = new WeakMap();

/** Whether `subject` differs from that of the last call for this element. */
export function turnsTo(element, subject) {
  const turns = shownFor.get(element) !== subject;
  shownFor.set(element, subject);
  return turns;
}

/** Press the button of a group that has this value. */
export function press(group, value) {
  for (const button of group.children) button.ariaPressed = button.value === value;
}

export function onPress(group, act) {
  for (const button of group.children) button.onclick = () => act(button.value);
}

/** Keep a canvas at the screen's resolution, and call `draw` at most once a frame. Returns the way to ask for that. */
export function painter(canvas, draw) {
  let asked = false;
  function paint() {
    asked = false;
    const ratio = Math.min(devicePixelRatio, 2);
    const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((size) => Math.round(size * ratio));
    if (!width || !height) return;
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    draw(canvas.getContext("2d"), ratio);
  }
  function ask() {
    if (!asked) requestAnimationFrame(paint);
    asked = true;
  }
  new ResizeObserver(ask).observe(canvas);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", ask);
  return ask;
}
