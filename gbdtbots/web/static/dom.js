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
  element.replaceChildren(...children.flat(2).filter(Boolean));
  return element;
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
export const percent = (share) => (share > 0 && share < 0.005 ? "<1%" : `${Math.round(100 * share)}%`);

export function signed(value) {
  const digits = Math.abs(value).toFixed(2);
  return digits === "0.00" ? digits : `${value < 0 ? "−" : "+"}${digits}`;
}
