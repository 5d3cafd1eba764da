// What surrounds the board: the seats, the shared fields, the latest moves, the buttons and the status line.

import { $, chances, dot, html, named, put, refill, seatClass } from "./dom.js";
import { die, groupsOf } from "./fields.js";
import { CHANCE, UNSEEN } from "./tree.js";

const FEW_BUTTONS = 4;
const MARGINS = 20; // pixels

function opponentName({ game, opponent, player, level }) {
  return player === opponent ? opponent : `${game.levels[level - 1]} (${opponent})`;
}

function playerAt(session, seat) {
  if (session.viewer === null) return session.record?.players[seat];
  return seat === session.viewer ? "You" : opponentName(session);
}

/** An element never shrinks during a game, so that what stands below it keeps its place. */
function keepHeight(element, session) {
  const owner = [session.root, innerWidth];
  if (owner.some((each, index) => each !== element.heightOwner?.[index])) element.style.minHeight = "";
  element.heightOwner = owner;
  element.style.minHeight = `${element.getBoundingClientRect().height}px`;
}

const contextOf = (session, onPlay) => ({ seats: session.game.seats, onPlay: session.playable && onPlay });

export function showSeats(session, onPlay) {
  const { game } = session;
  const { board, mover, result, table } = session.view;
  const panels = game.seats.map((name, seat) => {
    const groups = groupsOf(table?.seats[seat], contextOf(session, onPlay));
    const isActive = seat === mover || result?.winners.includes(seat);
    return html(
      "div",
      { class: `seat ${seatClass(seat)} ${isActive ? "active" : ""} ${groups.length ? "panel" : ""}` },
      html(
        "div",
        { class: "who" },
        dot(seat),
        html("strong", {}, playerAt(session, seat) ?? name),
        playerAt(session, seat) && html("span", { class: "faint" }, name),
        html("span", { class: "prospects", "data-seat": seat, title: `The share of the points that the bot expects ${name} to get` }),
      ),
      board?.captions[seat] && html("span", { class: "caption" }, board.captions[seat]),
      groups.length && html("div", { class: "fields" }, groups),
    );
  });
  // A board has sides of its own. At a table, the user sits at the near one.
  const isNear = (seat) => (board ? (seat === 0) !== session.flipped : seat === (session.viewer ?? 0));
  put($("near-seats"), panels.filter((_, seat) => isNear(seat)));
  put($("far-seats"), panels.filter((_, seat) => !isNear(seat)));
  for (const id of ["near-seats", "far-seats"]) keepHeight($(id), session);
}

export function showProspects(values) {
  for (const element of document.querySelectorAll(".prospects")) {
    const value = values?.[element.dataset.seat];
    element.textContent = value == null ? "" : chances(value);
  }
}

export function showShared(session, onPlay) {
  const { board, table, text } = session.view;
  const groups = groupsOf(table?.shared, contextOf(session, onPlay));
  put($("shared"), !board && groups);
  put($("beside"), board && groups);
  $("felt").hidden = Boolean(board);
  if (board) return;
  const word = (part) => {
    const seat = session.game.marks.indexOf(part);
    return seat < 0 ? part : named(part, seat);
  };
  const page = $("text-board").querySelector("pre");
  page.classList.toggle("sentence", !text?.includes("\n")); // a diagram must not wrap
  put(page, text === null ? "This position is hidden from you." : text.split(/\b/).map(word));
  $("text-board").hidden = Boolean(table?.is_declared && groups.length);
  $("text-board").classList.toggle("alone", !groups.length);
  if (!groups.length) $("text-board").open = true;
  keepHeight($("felt"), session);
}

export function showRecent(session) {
  const { game, view } = session;
  $("recent").hidden = Boolean(view.board) && !game.chance;
  const entry = ({ text, seat, dice }) =>
    dice.length
      ? html("span", { class: "roll" }, dice.map(die))
      : html("span", { class: seat < 0 ? "faint" : "", title: game.seats[seat] ?? "Chance" }, seat >= 0 && dot(seat), text);
  put($("recent"), html("small", {}, "Just now"), html("div", {}, html("div", {}, view.recent.filter(({ text }) => text !== UNSEEN).map(entry))));
}

function statusOf(session) {
  const { doing, game, node } = session;
  if (doing === "preparing") return `Preparing ${game.name}`;
  if (doing === "opening") return "Loading";
  if (session.demo) return `If ${session.demo.played.join(" ")}`;
  if (!node.view) return doing ? "Loading" : "";
  const { mover, result } = node;
  if (result) return `${result.winners.includes(session.viewer) ? "You won! " : ""}${result.text}`;
  if (mover === CHANCE) return "Chance moves";
  if (doing === "thinking") return `${session.player} is thinking`;
  return mover === session.viewer ? "Your move" : `${game.seats[mover]} to move`;
}

export function showStatus(session) {
  const text = statusOf(session);
  // A live region is read out whenever it is written to.
  if ($("status").textContent !== text) $("status").textContent = text;
  $("status").classList.toggle("busy", Boolean(session.doing) && session.doing !== "analysing");
  $("status").classList.toggle("final", Boolean(session.node.result));
  $("resume").hidden = !session.demo;
  showEnding(session);
  if ($("error").textContent !== session.error) $("error").textContent = session.error;
  $("error").hidden = !session.error;
  document.body.dataset.doing = session.doing || (session.review?.isRunning ? "reviewing" : "");
}

/** The next things to do after a game stand right under the board, where a phone shows them too. */
function showEnding(session) {
  const isOver = Boolean(session.isOpen && session.node.result);
  $("ending").classList.toggle("over", isOver);
  $("rematch").classList.toggle("primary", isOver);
  $("rematch").textContent = isOver && session.viewer !== null ? "Rematch" : "New game";
  $("review-ended").hidden = !isOver || !session.analyst || Boolean(session.review);
}

/** The board gets the height that the window has left. A button that comes and goes must not resize it. */
export function fitBoard() {
  const taken = ["far-seats", "beside", "key", "recent", "near-seats", "turn"].map((id) => $(id).offsetHeight);
  const around = taken.reduce((sum, height) => sum + height, document.querySelector("header").offsetHeight);
  $("table").style.setProperty("--around", `${around + MARGINS}px`);
}

/** A button for each legal move that has no place on the board. A game with few moves always shows all. */
export function showButtons(session, onPlay) {
  const { game, playable } = session;
  const { board, legal } = session.view;
  const placed = new Set(board?.targets.map((target) => target.move));
  const offered = playable ? legal.filter((move) => !placed.has(move)) : [];
  if (game.buttons.length) game.buttons = [...new Set([...game.buttons, ...offered])];
  const moves = game.buttons.length ? game.buttons : offered;
  const button = (move) => {
    const isOffered = offered.includes(move);
    return html(
      "button",
      // Unlike `disabled`, this leaves the focus where it is while the others move.
      { "data-move": move, "aria-disabled": !isOffered && "true", tabindex: isOffered ? 0 : -1, onclick: () => isOffered && onPlay(move) },
      move,
    );
  };
  const longest = Math.max(0, ...moves.map((move) => move.length));
  $("legal").style.setProperty("--letters", longest);
  $("legal").classList.toggle("few", moves.length <= FEW_BUTTONS);
  refill($("legal"), moves.map(button));
  if (!board) keepHeight($("legal"), session);
  else $("legal").style.minHeight = "";
}
