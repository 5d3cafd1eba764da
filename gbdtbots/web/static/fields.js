// Draws the groups that the server has made of a position's fields: numbers, dice and cards.

import { dot, html } from "./dom.js";

const COLOURS = "white black grey gray red orange yellow gold green blue purple pink brown".split(" ");
// Of the nine places on a die, row by row.
export const PIPS = [[], [4], [2, 6], [2, 4, 6], [0, 2, 6, 8], [0, 2, 4, 6, 8], [0, 2, 3, 5, 6, 8]];

const colourOf = (name) => COLOURS.find((colour) => colour === name?.toLowerCase());

export const die = (face) =>
  html(
    "span",
    { class: "cube", role: "img", "aria-label": `A die that shows ${face}` },
    PIPS[face]?.map((pip) => html("i", { style: { gridArea: `${1 + Math.floor(pip / 3)} / ${1 + (pip % 3)}` } })) ??
      html("b", {}, String(face)),
  );

function card(item, context) {
  const line = ({ title, items }) =>
    html(
      "span",
      { class: `line ${items.length === 1 && !items[0].of ? "single" : ""}` },
      html("small", {}, title),
      html("span", { class: "items" }, items.map((each) => drawn(each, context))),
    );
  const isBand = ({ items }) => items.length === 1 && items[0].kind === "word" && colourOf(items[0].text);
  const band = item.lines.find(isBand);
  const move = context.onPlay && item.move;
  return html(
    move ? "button" : "span",
    { class: "playing-card", "data-card-move": move, onclick: () => move && context.onPlay(move) },
    band && html("span", { class: "band", "data-colour": colourOf(band.items[0].text), title: band.title }, band.items[0].text),
    item.text && html("b", { class: `${item.lines.length ? "" : "large"} ${/[♥♦]/.test(item.text) ? "red-suit" : ""}` }, item.text),
    item.lines.filter((each) => each !== band).map(line),
    (move || item.note) && html("span", { class: "foot" }, move || item.note),
  );
}

function face(item, context) {
  const { kind, text, seat, of } = item;
  if (kind === "card") return card(item, context);
  if (kind === "die") return die(Number(text));
  if (kind === "slot") return html("span", { class: "playing-card slot" });
  if (kind === "back") return html("span", { class: "playing-card back", role: "img", "aria-label": "Face down" });
  const colour = colourOf(of) ?? (kind === "word" && colourOf(text));
  const shown = { seat: [dot(seat), !of && context.seats[seat]], hidden: "?", none: "–" }[kind] ?? text;
  return html(
    "span",
    { class: `chip ${kind}-chip ${text === "0" ? "zero" : ""}`, "data-colour": colour, title: of },
    of && html("small", { class: colourOf(of) && "unseen" }, of),
    html("b", {}, shown),
  );
}

function drawn(item, context) {
  const element = face(item, context);
  if (item.key) element.dataset.key = item.key;
  if (item.is_new) element.classList.add("new");
  if (item.change && item.kind === "number")
    element.append(html("sup", {}, `${item.change > 0 ? "+" : "−"}${Math.abs(item.change)}`));
  return element;
}

/** `context` holds the `seats`' names and, if the user may move, `onPlay`. */
export function groupsOf(groups, context) {
  const row = ({ label, items }) =>
    html(
      "div",
      { class: "items" },
      label && html("small", { class: "row-label" }, label),
      items.map((item) => drawn(item, context)),
    );
  return (groups ?? []).map(({ title, means, key, mark, rows }) =>
    html(
      "div",
      { class: `field ${rows.length === 1 && rows[0].items.length === 1 ? "lone" : ""}`, title: means, "data-key": key },
      html("h3", {}, mark && html("i", { class: `swatch ${mark}` }), title),
      rows.map(row),
    ),
  );
}
