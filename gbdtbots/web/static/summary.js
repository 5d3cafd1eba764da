// What a review found: each seat's faults, the worst moves, and what was better than the move on the board.

import { $, chances, dot, html, named, put, refill } from "./dom.js";
import { number, playable } from "./reasons.js";
import { FAULTS } from "./review.js";

const WORST_SHOWN = 3;
const LINE_SHOWN = 6;

const label = ({ node, mark }) => `${node.number}${node.seat ? "…" : "."} ${node.text}${mark}`;

/** The next marked move after the cursor, or with -1 the one before it. The last leads round to the first. */
export function nextFault(session, direction = 1) {
  const nodes = session.review?.faults(session.node.end()).map((fault) => fault.node) ?? [];
  if (direction < 0) nodes.reverse();
  return nodes.find((node) => direction * (node.ply - session.node.ply) > 0) ?? nodes[0];
}

export function showSummary(session) {
  const { review, game } = session;
  $("summary").hidden = !review;
  if (!review) return;
  const faults = review.faults(session.node.end());
  const tally = (name, seat) => {
    const counts = FAULTS.map((kind) => {
      const { length } = faults.filter((fault) => fault.node.seat === seat && fault.name === kind.name);
      return length && `${length} ${length === 1 ? kind.name : kind.plural}`;
    });
    return html("p", {}, dot(seat), `${name}: ${counts.filter(Boolean).join(", ") || "no mistakes"}`);
  };
  const worst = faults.toSorted((a, b) => b.before - b.after - (a.before - a.after)).slice(0, WORST_SHOWN);
  const entry = (fault) =>
    html("button", { class: `worst ${fault.name}`, onclick: () => session.go(fault.node) }, label(fault));
  $("summary-title").textContent = review.isRunning
    ? `Reviewing, ${review.left} to go`
    : `Review by ${review.by}`;
  $("next-fault").hidden = !faults.length;
  refill(
    $("tallies"),
    game.seats.map(tally),
    worst.length && html("p", {}, html("span", { class: "faint" }, "Worst"), worst.map(entry)),
  );
}

export function showComment(session) {
  const fault = session.review?.faultOf(session.node);
  $("comment").hidden = !fault;
  if (!fault) return;
  const { node, opinion, better } = fault;
  const line = (from, words, moves = []) => {
    const shown = moves.slice(0, LINE_SHOWN);
    return shown.length && playable(session, from, `${words} ${shown.join(" ")}`, shown);
  };
  const difference = ({ text, value, other }) => html("li", {}, `${text}: ${number(value)} against ${number(other)}`);
  put(
    $("comment"),
    html(
      "p",
      {},
      html("b", { class: fault.name }, `${label(fault)} is ${fault.phrase}. `),
      named(session.game.seats[node.seat], node.seat),
      `’s chances fell from ${chances(fault.before)} to ${chances(fault.after)}. `,
      [named(better), " was better."],
    ),
    html(
      "ul",
      { class: "sequels" },
      line(node.parent, "The better line is", opinion?.variation),
      line(node, `After ${node.text} the bot expects`, session.review.opinions.get(node)?.variation),
      opinion?.differences.map(difference),
    ),
  );
}
