// Connects the controls and the keys to the session, and the session to the page.

import { figuresOf, showCandidates, showEvaluation, showExplanation } from "./analysis.js";
import { BoardView } from "./board.js";
import { $, offer } from "./dom.js";
import { openLibrary } from "./library.js";
import { nodeUnder, showGraph, showMoves } from "./moves.js";
import { get } from "./server.js";
import { NOBODY, Session, TIMES } from "./session.js";
import { showSeats, showStatus, showTextBoard } from "./table.js";

const ADDRESS_DELAY_MS = 150; // browsers refuse a flood of changes, as from a key held down

const session = new Session(render);
const board = new BoardView($("board"), { onMove: play, onChoose: choose });
let games = [];
let addressTimer;
const shown = new Map();

/** Redraw a part only when what it shows has changed, so that it keeps its focus and its hover. */
function when(part, inputs, draw) {
  if (shown.get(part)?.every((input, index) => input === inputs[index])) return;
  shown.set(part, inputs);
  draw();
}

function render() {
  showStatus(session);
  const { game, node, flipped, playable, opponent, seat, time, analyst, analysing, record } = session;
  if (!game) return;
  if (session.isOpen) $("game").value = game.name;
  when("settings", [game, opponent, seat, time, analyst, analysing, record], showSettings);
  when("address", [session.address(), session.isOpen], () => {
    clearTimeout(addressTimer);
    addressTimer = setTimeout(keepAddress, ADDRESS_DELAY_MS);
  });
  $("first").disabled = $("back").disabled = !node.parent;
  $("last").disabled = $("forward").disabled = !node.children.length;
  $("undo").disabled = !session.undoable;
  showMoves(session);
  showGraph(session);
  const { view } = node;
  if (!view) return;

  when("position", [view, flipped, playable], () => {
    $("board").toggleAttribute("hidden", !view.board);
    $("text-board").hidden = Boolean(view.board);
    $("frame").classList.toggle("plain", !view.board);
    $("flip").disabled = !view.board;
    if (view.board) board.show(view.board, { last: view.last, flipped, playable });
    else showTextBoard(session, play);
  });
  when("announcement", [node], () => {
    $("announcer").textContent = node.parent ? `${game.seats[node.seat] ?? "Chance"}: ${node.text}` : "";
  });
  const figures = figuresOf(session);
  when("candidates", [view, node.analysis, analysing, flipped, opponent], () => {
    board.showCandidates(figures?.moves ?? []);
    showCandidates(session, figures, { onPoint: point, onPlay: play });
  });
  showSeats(session);
  showEvaluation(session, figures);
  when("explanation", [view, node.analysis, analysing, Boolean(session.doing)], () =>
    showExplanation(session, figures, null),
  );
}

function showSettings() {
  const { game, record } = session;
  const named = (names) => names.map((name) => [name, name]);
  const times = [...new Set([...TIMES, session.time])].sort((a, b) => a - b);
  document.title = `${game.name} · gbdtbots`;
  offer($("opponent"), [...named(game.players), [NOBODY, "None: move for every side"]], session.opponent);
  offer(
    $("seat"),
    game.seats.map((name, seat) => [seat, seat ? name : `${name}, first`]),
    session.seat,
  );
  offer(
    $("time"),
    times.map((time) => [time, `${time / 1000} s`]),
    session.time,
  );
  offer($("analyst"), named(game.analysts), session.analyst);
  $("seat").disabled = session.viewer === null;
  $("analyst").hidden = $("analysing").disabled = !session.analyst;
  $("analysing").checked = session.analysing && Boolean(session.analyst);
  $("record").hidden = !record;
  $("record").textContent = record
    ? `Game ${record.number} of batch ${record.batch} in the run ${record.species}`
    : "";
}

function keepAddress() {
  if (session.isOpen) history.replaceState(null, "", session.address());
}

/** Leave the present game in the browser's history, so that Back returns to it. */
function open(changes) {
  keepAddress();
  const query = new URLSearchParams({ game: session.game?.name, time: session.time, ...changes });
  history.pushState(null, "", `?${query}`);
  session.open(query, games);
}

function newGame() {
  keepAddress();
  history.pushState(null, "", location.search);
  if (session.record) session.opponent = session.game.players[0];
  session.newGame();
}

function play(move) {
  if (session.doing !== "loading") session.play(move);
}

function point(move) {
  board.preview(move);
  if (session.node.view) showExplanation(session, figuresOf(session), move);
}

function choose(move, by) {
  showStatus(session, move && by === "tap" ? `Tap again to play ${move}` : "");
  $("move").placeholder = move ?? "Type a move";
  if (move && by === "key") $("announcer").textContent = move;
  if (session.node.view) showExplanation(session, figuresOf(session), move);
}

async function share() {
  keepAddress();
  try {
    await navigator.clipboard.writeText(location.href);
    $("share").textContent = "Copied";
    setTimeout(() => ($("share").textContent = "Copy link"), 1500);
  } catch {
    // Browsers offer the clipboard to localhost and HTTPS alone.
    $("link").querySelector("input").value = location.href;
    $("link").showModal();
    $("link").querySelector("input").select();
  }
}

const actions = {
  first: () => session.go(session.root),
  back: () => session.go(session.node.parent),
  forward: () => session.go(session.node.children[0]),
  last: () => session.go(session.node.end()),
  undo: () => session.undo(),
  flip: () => {
    session.flipped = !session.flipped;
    render();
  },
  review: () => session.review(),
  share,
  "new-game": newGame,
  "open-help": () => $("help").showModal(),
  "open-library": () => openLibrary(session, (record) => open({ record, ply: 0, analysis: "off" })),
};
for (const [id, action] of Object.entries(actions)) $(id).onclick = () => session.isOpen && action();

$("game").onchange = () =>
  open({ game: $("game").value, ...(session.analysing || session.record ? {} : { analysis: "off" }) });
$("opponent").onchange = () => session.set({ opponent: $("opponent").value });
$("seat").onchange = () => session.set({ seat: Number($("seat").value) });
$("time").onchange = () => session.set({ time: Number($("time").value) });
$("analyst").onchange = () => session.set({ analyst: $("analyst").value });
$("analysing").onchange = () => session.set({ analysing: $("analysing").checked });
$("graph").onclick = (event) => session.go(nodeUnder(session, event));
$("move").oninput = () => board.preview($("move").value.trim());
$("typed").onsubmit = (event) => {
  event.preventDefault();
  if (session.isOpen && $("move").value.trim()) session.play($("move").value, () => ($("move").value = ""));
};

const STEPS = {
  ArrowLeft: actions.back,
  ArrowRight: actions.forward,
  ArrowUp: actions.first,
  ArrowDown: actions.last,
  Home: actions.first,
  End: actions.last,
};
const SHORTCUTS = {
  u: actions.undo,
  f: actions.flip,
  a: () => $("analysing").click(),
  b: () => ($("legal").firstChild && !$("text-board").hidden ? $("legal").firstChild : $("board")).focus(),
  "?": actions["open-help"],
};
const UNFOCUSED = {
  Enter: () => $("move").focus(),
  " ": () => {
    const best = figuresOf(session)?.moves[0];
    if (best && session.playable) play(best.move);
  },
};

document.addEventListener("keydown", (event) => {
  const { target, key } = event;
  if (!session.isOpen || event.ctrlKey || event.metaKey || event.altKey || target.closest("dialog")) return;
  let action;
  if (key === "Escape") action = () => target.blur();
  else if (target === $("move")) action = !target.value && STEPS[key];
  else if (target.tagName !== "SELECT")
    action = STEPS[key] ?? SHORTCUTS[key] ?? (target === document.body && UNFOCUSED[key]);
  if (!action) return;
  event.preventDefault();
  action();
});

// A button that was clicked with a pointer gives up the focus, so that Space and Enter keep their meaning.
document.addEventListener(
  "click",
  (event) => event.detail && event.target.closest("main button, nav button")?.blur(),
);

const openAddress = () => session.open(new URLSearchParams(location.search), games);
addEventListener("popstate", () => {
  clearTimeout(addressTimer);
  openAddress();
});
try {
  games = await get("games");
  offer(
    $("game"),
    games.map((name) => [name, name]),
    new URLSearchParams(location.search).get("game"),
  );
  openAddress();
} catch (error) {
  Object.assign(session, { doing: "", error: error.message });
  render();
}
