// What surrounds the board: the seats, the status line, and the text board of a game that draws none.

import { $, chances, dot, html, named, put, refill } from "./dom.js";
import { CHANCE } from "./tree.js";

function opponentName({ game, opponent, player, level }) {
  return player === opponent ? opponent : `${game.levels[level - 1]} (${opponent})`;
}

function playerAt(session, seat) {
  if (session.viewer === null) return session.record?.players[seat];
  return seat === session.viewer ? "You" : opponentName(session);
}

export function showSeats(session, figures) {
  const { game } = session;
  const { board, mover, result } = session.node.view;
  const strips = game.seats.map((name, seat) =>
    html(
      "div",
      { class: `seat ${seat === mover || result?.winners.includes(seat) ? "active" : ""}` },
      dot(seat),
      html("strong", {}, playerAt(session, seat) ?? name),
      playerAt(session, seat) && html("span", { class: "faint" }, name),
      figures?.seat_values?.[seat] != null &&
        html(
          "span",
          { class: "prospects", title: `${name}’s prospects: the share of the points that the bot expects` },
          chances(figures.seat_values[seat]),
        ),
      html("span", { class: "caption" }, board?.captions[seat]),
    ),
  );
  const [near, far] = session.flipped ? [strips.slice(1), strips[0]] : [strips[0], strips.slice(1)];
  put($("near-seats"), near);
  put($("far-seats"), far);
}

function statusOf(session) {
  const { doing, game, node } = session;
  if (doing === "preparing") return `Preparing ${game.name}`;
  if (doing === "opening") return "Loading";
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
  showEnding(session);
  if ($("error").textContent !== session.error) $("error").textContent = session.error;
  $("error").hidden = !session.error;
  document.body.dataset.doing = session.doing || (session.review?.isRunning ? "reviewing" : "");
}

/** The next things to do after a game stand right under the board, where a phone shows them too. */
function showEnding(session) {
  const isOver = Boolean(session.isOpen && session.node.result);
  const hasJustEnded = isOver && $("ending").hidden;
  $("ending").hidden = !isOver;
  $("rematch").textContent = session.viewer === null ? "New game" : "Rematch";
  $("review-ended").hidden = !session.analyst || Boolean(session.review);
  if (hasJustEnded && session.viewer !== null) $("ending").scrollIntoView({ block: "nearest" });
}

export function showTextBoard(session) {
  const { text } = session.node.view;
  const word = (part) => {
    const seat = session.game.marks.indexOf(part);
    return seat < 0 ? part : named(part, seat);
  };
  const page = $("text-board").querySelector("pre");
  page.classList.toggle("sentence", !text?.includes("\n")); // a diagram must not wrap
  put(page, text === null ? "This position is hidden from you." : text.split(/\b/).map(word));
}

/** A button for each legal move that has no place on the board, such as a pass. */
export function showButtons(session, onPlay) {
  const { board, legal } = session.node.view;
  const placed = new Set(board?.targets.map((target) => target.move));
  const button = (move) => html("button", { "data-move": move, onclick: () => onPlay(move) }, move);
  refill($("legal"), session.playable && legal.filter((move) => !placed.has(move)).map(button));
}
