// Connects the controls to the session, and the session to the page.

import { addressOf } from "./address.js";
import { figuresOf, seatValuesOf, showCandidates, showEvaluation } from "./analysis.js";
import { BoardView } from "./board.js";
import { $, offer } from "./dom.js";
import { connectKeys } from "./keys.js";
import { markFields, showLegend } from "./legend.js";
import { openLibrary } from "./library.js";
import { nodeUnder, showGraph, showMoves } from "./moves.js";
import { leadingReason, showReasons } from "./reasons.js";
import { get, watchProgress } from "./server.js";
import { Session } from "./session.js";
import { connectSetup, showSetup } from "./setup.js";
import { nextFault, showComment, showSummary } from "./summary.js";
import { fitBoard, showButtons, showProspects, showRecent, showSeats, showShared, showStatus } from "./table.js";

const ADDRESS_DELAY_MS = 150; // browsers refuse a flood of changes, as from a key held down

const session = new Session({ onChange: render, onLeave: () => leave(location.search) });
const board = new BoardView($("board"), { onMove: play, onChoose: choose });
let games = [];
let addressTimer = null;
let pointed = null; // the move whose reasons are shown in place of the best one's
const shown = new Map();

/** Redraw a part only when what it shows has changed, so that it keeps its focus and its hover. */
function when(part, inputs, draw) {
  if (shown.get(part)?.every((input, index) => input === inputs[index])) return;
  shown.set(part, inputs);
  draw();
}

function render() {
  showStatus(session);
  if (!session.game) return;
  const { game, node, review, player, seat, nextSeat, time, analyst, analysing, record } = session;
  if (session.isOpen) $("game").value = game.name;
  when("setup", [game, player, seat, nextSeat, time, analyst, analysing, record], () => showSetup(session));
  when("address", [addressOf(session), session.isOpen], () => {
    if (addressTimer !== null) return;
    keepAddress();
    addressTimer = setTimeout(() => {
      addressTimer = null;
      keepAddress();
    }, ADDRESS_DELAY_MS);
  });
  $("first").disabled = $("back").disabled = !node.parent;
  $("last").disabled = $("forward").disabled = !node.children.length;
  $("undo").disabled = !session.undoable;
  const reviewed = [review, review?.opinions.size, review?.left, node.end()];
  when("summary", reviewed, () => showSummary(session));
  when("comment", [node, ...reviewed], () => showComment(session));
  showGraph(session);
  if (node.view) renderPosition();
  showMoves(session); // last, since it scrolls within the height that the others leave
}

function renderPosition() {
  const { game, node, flipped, playable, analysing, viewer } = session;
  const { view, demo } = session;
  const figures = figuresOf(session);
  const missed = session.review?.faultOf(node)?.opinion?.best_target;
  when("position", [view, flipped, playable, viewer, session.player, innerWidth], () => {
    $("board").toggleAttribute("hidden", !view.board);
    $("table").classList.toggle("plain", !view.board);
    $("flip").disabled = !view.board;
    if (view.board)
      board.show(view.board, { last: view.last, lastSource: view.last_source, flipped, playable });
    showSeats(session, play);
    showShared(session, play);
    showRecent(session);
    showButtons(session, play);
    fitBoard();
  });
  when("announcement", [node], () => {
    $("announcer").textContent = node.parent ? `${game.seats[node.seat] ?? "Chance"}: ${node.text}` : "";
  });
  when("candidates", [view, figures, missed, flipped, viewer, playable, innerWidth], () => {
    board.showCandidates(missed || demo ? [] : (figures?.moves ?? []), !demo && missed);
    showReason(null);
    showCandidates(session, figures, { onPoint: point, onPlay: play });
  });
  showProspects(demo ? null : seatValuesOf(session, figures));
  showEvaluation(session, figures);
  when("reasons", [node.view, figures, analysing, !figures && Boolean(session.doing)], () => {
    $("reasons").classList.toggle("placed", Object.keys(leadingReason(session, figures)).length > 0);
    explain(null);
  });
}

function keepAddress() {
  if (session.isOpen) history.replaceState(null, "", addressOf(session));
}

/** Leave the present game in the browser's history, so that Back returns to it. */
function leave(address) {
  keepAddress();
  history.pushState(null, "", address);
}

function open(changes) {
  const query = new URLSearchParams({ game: session.game?.name, time: session.time, ...changes });
  leave(`?${query}`);
  session.open(query, games);
}

function play(move) {
  if (session.doing !== "loading") session.play(move);
}

function explain(move) {
  if (!session.node.view) return;
  pointed = move;
  showReasons(session, figuresOf(session), move, showReason);
  showReason(null);
}

function showReason(reason) {
  const usual = () => ($("on-board").checked ? leadingReason(session, figuresOf(session), pointed) : {});
  const painted = session.demo ? {} : (reason ?? usual());
  board.showReason(painted);
  markFields(painted.fields);
  showLegend(painted);
}

function point(move) {
  board.preview(move);
  explain(move);
}

function choose(move, by) {
  $("waiting").hidden = !move || by !== "tap";
  $("confirm").textContent = `Play ${move}`;
  $("move").placeholder = move ?? "Type a move";
  if (move && by !== "pointer") $("announcer").textContent = move;
  if (move !== pointed) explain(move);
}

/** False where the browser has no clipboard to offer, as on any address but localhost without HTTPS. */
async function copy(text, button) {
  const label = (button.label ??= button.textContent);
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    return false;
  }
  button.textContent = "Copied";
  setTimeout(() => (button.textContent = label), 1500);
  return true;
}

async function share() {
  keepAddress();
  if (await copy(location.href, $("share"))) return;
  $("link").querySelector("input").value = location.href;
  $("link").showModal();
  $("link").querySelector("input").select();
}

function openText() {
  $("game-text").value = session.root.written((node) => session.review?.faultOf(node)?.mark ?? "");
  $("text").showModal();
  $("game-text").select();
}

function review() {
  if (!$("course").hidden && !$("review").hidden) session.startReview();
}

// An action with the id of a button is that button's.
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
  promote: () => session.makeMainLine(),
  resume: () => session.go(session.node),
  confirm: () => board.confirm(),
  cancel: () => board.cancel(),
  review,
  "review-ended": review,
  "next-fault": () => session.go(nextFault(session)),
  "previous-fault": () => session.go(nextFault(session, -1)),
  "new-game": () => session.newGame(),
  rematch: () => session.newGame(),
  share,
  "open-text": openText,
  "copy-text": async () => (await copy($("game-text").value, $("copy-text"))) || $("game-text").select(),
  "load-text": () => {
    $("text").close();
    session.enter($("game-text").value, { isWholeGame: true });
  },
  "open-help": () => $("help").showModal(),
  "open-library": () => openLibrary(session, (record) => open({ record, ply: 0, analysis: "off" })),
  "toggle-analysis": () => $("analysing").click(),
  "to-board": () => {
    const isOnBoard = session.node.view?.board?.targets.length;
    ((!isOnBoard && $("legal").querySelector("[tabindex='0']")) || $("board")).focus();
  },
  "to-move-box": () => $("move").focus(),
  "play-best": () => {
    const best = figuresOf(session)?.moves[0];
    if (best && session.playable) play(best.move);
  },
};
const act = (name) => session.isOpen && actions[name]();
for (const name of Object.keys(actions)) $(name)?.addEventListener("click", () => act(name));
addEventListener("resize", render);
connectKeys(act);
connectSetup(session);
watchProgress((text) => ($("compiling").textContent = text));

$("game").onchange = () =>
  open({ game: $("game").value, ...(session.analysing || session.record ? {} : { analysis: "off" }) });
$("frame").addEventListener("click", () => session.demo && act("resume"));
$("on-board").onchange = () => showReason(null);
$("graph").onclick = (event) => session.go(nodeUnder(session, event));
$("move").oninput = () => board.preview($("move").value.trim());
$("typed").onsubmit = (event) => {
  event.preventDefault();
  const text = $("move").value;
  if (session.isOpen && text.trim()) session.enter(text, { onAccepted: () => ($("move").value = "") });
};

const openAddress = () => session.open(new URLSearchParams(location.search), games);
addEventListener("popstate", openAddress);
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
