// Paints a reason on the table's fields, and says what each ring and tint on show means.

import { $, html, put } from "./dom.js";

/** `marks` hold a field's `key`, a `side` and a `strength` to 1. The strongest on a field counts. */
export function markFields(marks = []) {
  for (const element of $("table").querySelectorAll("[data-key]")) {
    const mark = marks.find(({ key }) => key === element.dataset.key);
    element.querySelector(":scope > .glow")?.remove();
    if (mark) element.append(html("i", { class: `glow ${mark.side}`, style: { opacity: 0.4 + 0.6 * mark.strength } }));
  }
}

export function showLegend({ key = [], shapes, caption }) {
  const isShown = (selector) => Boolean($("table").querySelector(selector));
  const onBoard = (selector) => isShown(`#board:not([hidden]) ${selector}`);
  const share = onBoard(".badge") && $("board").querySelector(".badge").textContent.endsWith("%");
  const entries = [
    onBoard(".last") && ["ring last", "last move"],
    isShown(".field .new") && ["news", "just changed"],
    onBoard(".better") && ["outline dashed", "better move"],
    onBoard(".candidate") && ["outline candidate", share ? "best moves, % of the search" : "best moves"],
    ...key.map(([side, text]) => [`filled ${side}`, text]),
    shapes && [shapes[0].kind === "bar" ? "route" : "ring both", caption],
  ];
  put(
    $("key"),
    entries.filter(Boolean).map(([kind, text]) => html("span", { title: text }, html("i", { class: `swatch ${kind}` }), text)),
  );
}
