// Elements are built from nodes and text, never from markup, so that no name can become HTML.

export const $ = (id) => document.getElementById(id);

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name === "style") Object.assign(element.style, value);
    else if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value);
  }
  return put(element, ...children);
}

/** Replace an element's children. Lists are flattened, and anything false or empty is left out. */
export function put(element, ...children) {
  element.replaceChildren(...children.flat(3).filter(Boolean));
  return element;
}

/** As `put`, but the focus stays at its place among the buttons, or on the list until there are some again. */
export function refill(element, ...children) {
  const buttons = () => [...element.querySelectorAll("button")];
  const hasFocus = element.contains(document.activeElement);
  const place = buttons().indexOf(document.activeElement);
  if (place >= 0) element.focusedPlace = place;
  put(element, ...children);
  const next = buttons()[element.focusedPlace] ?? buttons().at(-1) ?? element;
  if (hasFocus) next.focus({ preventScroll: true });
}

export const html = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** `options` holds [value, label] pairs. */
export function offer(select, options, chosen) {
  put(
    select,
    options.map(([value, label]) => html("option", { value }, label)),
  );
  select.value = chosen;
}

const SEAT_COLOURS = 6;
export const seatClass = (seat) => (seat == null || seat < 0 ? "" : `seat-${seat % SEAT_COLOURS}`);
export const dot = (seat) => html("span", { class: `dot ${seatClass(seat)}` });
export const named = (name, seat) => html("span", { class: `named ${seatClass(seat)}` }, name);
export const percent = (share) => (share > 0 && share < 0.005 ? "<1%" : `${Math.round(100 * share)}%`);

/** A value from −1 to 1 as the share of the points that it promises. */
export const chances = (value) => `${Math.round(50 + 50 * value)}%`;

export function signed(value) {
  const digits = Math.abs(value).toFixed(2);
  return digits === "0.00" ? digits : `${value < 0 ? "−" : "+"}${digits}`;
}
