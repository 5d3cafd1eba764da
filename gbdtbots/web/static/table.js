// What surrounds the board: the seats, the status line, and the text board of a game that draws none.

import { $, dot, html, put, seatClass } from "./dom.js";
import { CHANCE } from "./tree.js";

function playerAt(session, seat) {
  if (session.viewer === null) return session.record?.players[seat];
  return seat === session.viewer ? "You" : session.opponent;
}

export function showSeats(session) {
  const { game } = session;
  const { board, mover, result } = session.node.view;
  const strips = game.seats.map((name, seat) =>
    html(
      "div",
      { class: `seat ${seat === mover || result?.winners.includes(seat) ? "active" : ""}` },
      dot(seat),
      html("strong", {}, playerAt(session, seat) ?? name),
      playerAt(session, seat) && html("span", { class: "faint" }, name),
      html("span", { class: "caption" }, board?.captions[seat]),
    ),
  );
  const [near, far] = session.flipped ? [strips.slice(1), strips[0]] : [strips[0], strips.slice(1)];
  put($("near-seats"), near);
  put($("far-seats"), far);
}

function statusOf(session) {
  const { doing, game, node, record } = session;
  if (doing === "preparing") return `Preparing ${game.name}; a first start compiles the search`;
  if (doing === "reviewing") return "Reviewing the game";
  if (doing === "opening") return "Loading; a first start compiles the game";
  if (!node.view) return doing ? "Loading" : "";
  const { mover, result } = node.view;
  if (node === record?.end) return record.result.text;
  if (result) return `${result.winners.includes(session.viewer) ? "You won! " : ""}${result.text}`;
  if (mover === CHANCE) return "Chance moves";
  if (doing === "thinking") return `${session.opponent} is thinking`;
  return mover === session.viewer ? "Your move" : `${game.seats[mover]} to move`;
}

export function showStatus(session, note) {
  const text = note || statusOf(session);
  // A live region is read out whenever it is written to.
  if ($("status").textContent !== text) $("status").textContent = text;
  $("status").classList.toggle("busy", Boolean(session.doing) && session.doing !== "analysing");
  $("status").classList.toggle("final", Boolean(session.node.view?.result));
  if ($("error").textContent !== session.error) $("error").textContent = session.error;
  $("error").hidden = !session.error;
  document.body.dataset.doing = session.doing;
}

export function showTextBoard(session, onPlay) {
  const { text, legal } = session.node.view;
  const word = (part) => {
    const seat = session.game.marks.indexOf(part);
    return seat < 0 ? part : html("span", { class: `named ${seatClass(seat)}` }, part);
  };
  put(
    $("text-board").querySelector("pre"),
    text === null ? "This position is hidden from you." : text.split(/\b/).map(word),
  );
  const button = (move) => html("button", { "data-move": move, onclick: () => onPlay(move) }, move);
  put($("legal"), session.playable && legal.map(button));
}
