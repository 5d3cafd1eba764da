// The keys that work anywhere on the page. The board takes the plain arrows and Enter while it has the focus.

import { $ } from "./dom.js";

const STEPS = {
  ArrowLeft: "back",
  ArrowRight: "forward",
  ArrowUp: "first",
  ArrowDown: "last",
  Home: "first",
  End: "last",
};
const SHORTCUTS = {
  j: "back",
  k: "forward",
  u: "undo",
  f: "flip",
  a: "toggle-analysis",
  b: "to-board",
  r: "review",
  n: "next-fault",
  p: "previous-fault",
  "?": "open-help",
};
const UNFOCUSED = { Enter: "to-move-box", " ": "play-best" };

function actionOf({ target, key }) {
  if (target === $("move")) return !target.value && STEPS[key];
  if (target.tagName === "SELECT") return undefined;
  return STEPS[key] ?? SHORTCUTS[key] ?? (target === document.body && UNFOCUSED[key]);
}

/** `act` gets the name of an action. */
export function connectKeys(act) {
  document.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.target.closest("dialog")) return;
    const action = actionOf(event);
    if (event.key === "Escape") event.target.blur();
    if (event.key === "Escape" && !$("resume").hidden) act("resume");
    if (!action) return;
    event.preventDefault();
    act(action);
  });
  // A button that is clicked takes no focus, so the board keeps its cursor, and Space and Enter their meaning.
  document.addEventListener("mousedown", (event) => {
    if (!event.target.closest("main button, nav button")) return;
    event.preventDefault();
    if (document.activeElement !== $("board")) document.activeElement.blur();
  });
}
