// The evaluation and the candidate moves.

import { $, chances, dot, html, percent, put, refill, signed } from "./dom.js";

const RECORDED_SHOWN = 5;
const LINE_SHOWN = 14;
const LEVEL = 0.1; // a smaller value favours nobody

/** The figures for the present position: the live analysis, else a review's, else a recorded game's. */
export function figuresOf(session) {
  const { node, review } = session;
  const { analysis, recorded } = node;
  if (session.analysing && analysis?.by === session.analyst) return analysis;
  if (review?.opinions.has(node)) return review.opinions.get(node);
  if (!recorded || recorded.seat < 0 || review || (session.analysing && session.analyst)) return null;
  recorded.figures ??= recordedFigures(recorded);
  return recorded.figures;
}

function recordedFigures({ move, value, policy, opening }) {
  const moves = Object.entries(policy ?? {})
    .sort((a, b) => b[1] - a[1])
    .map(([name, share], index) => ({ move: name, share, rank: index + 1 }));
  const played = moves.find((each) => each.move === move);
  return { isRecorded: true, opening, value, played, moves: moves.slice(0, RECORDED_SHOWN), variation: [] };
}

const isStudying = (session) =>
  Boolean((session.analysing && session.analyst) || session.record || session.review);

function effortOf(session, figures) {
  if (figures?.isRecorded) return "Its search, as recorded";
  if (!session.analyst) return "No bot can analyse this game";
  if (!session.analysing && !figures) return "Analysis is off";
  if (session.node.view.result) return "The game is over";
  if (!figures && session.review?.isRunning) return "Waiting for the review";
  if (!figures)
    return { thinking: "Waiting for the reply", "": "Nothing to analyse" }[session.doing] ?? "Searching";
  const effort = figures.simulations
    ? `${figures.simulations.toLocaleString("en")} simulations`
    : "No search";
  return `${figures.proven ? "Proven" : effort}${figures.time ? "" : ", in the review"}`;
}

/** Says whose side the sign is on. */
function standingOf({ game, node }, value, figures) {
  if (value == null || node.result) return "";
  if (!game.duel) return `For ${game.seats[node.mover]}, from −1 to +1`;
  const leader = game.seats[Number(value < 0)];
  if (figures?.proven)
    return Math.abs(value) < LEVEL ? "A draw with best play" : `${leader} wins with best play`;
  const standing =
    Math.abs(value) < LEVEL ? "About level" : `${leader} is ahead, at ${chances(Math.abs(value))}`;
  return `${standing}. Plus is good for ${game.seats[0]}.`;
}

/** Each seat's value. A review's are those that its later positions have corrected. */
export function seatValuesOf({ review, node }, figures) {
  return figures && figures === review?.opinions.get(node) ? review.valuesAt(node) : figures?.seat_values;
}

export function showEvaluation(session, figures) {
  const { game, node } = session;
  const movers = seatValuesOf(session, figures)?.[node.mover] ?? figures?.value;
  const own = game.duel && node.result ? node.result.value : session.shown(movers, node.mover);
  // While a search runs, the same bot's last value stands in, so that the gauge does not jump.
  const hasStandIn = game.duel && !figures && session.source?.by === session.analyst;
  const known = hasStandIn ? node.path().map((each) => session.valueAt(each)) : [];
  const value = own ?? known.findLast((each) => each != null);
  $("recorder").textContent = figures?.isRecorded ? (session.record.players[node.mover] ?? "") : "";
  const seat = game.duel ? Number(value < 0) : node.mover;
  put($("value"), value == null ? "–" : [Math.abs(value) >= 0.005 && dot(seat), signed(value)]);
  $("standing").textContent = standingOf(session, value, figures);
  $("effort").textContent = effortOf(session, figures);
  $("engine").classList.toggle(
    "searching",
    session.doing === "analysing" || Boolean(session.review?.isRunning),
  );
  $("tools").classList.toggle("quiet", !isStudying(session));

  const gauge = $("gauge");
  gauge.hidden = !game.duel;
  gauge.className = `${session.flipped ? "flipped" : ""} ${value == null ? "idle" : ""}`;
  gauge.setAttribute("aria-valuenow", (value ?? 0).toFixed(2));
  gauge.firstChild.style.height = `${50 + 50 * (value ?? 0)}%`;
}

/** Why some of the table is blank. */
function gapIn(figures) {
  if (figures.isRecorded) {
    if (figures.moves.length) return "";
    if (figures.opening) return "No visits: this move was made without a search, to vary the opening.";
    if (figures.value == null) return "No visits: this game was recorded without its players’ searches.";
    if (figures.value <= -1) return "No visits: every move was proven to lose.";
    return "No visits: they are stored only for the moves that self-play searched in full, to learn from.";
  }
  if (figures.moves[0].probability != null) return "This bot draws its move by lot, so that it is hard to read.";
  if (figures.moves[0].share == null)
    return figures.proven
      ? "No visits: the result was proven at once."
      : "No visits: this bot does not search.";
  const { played } = figures;
  return played && played.value == null ? `The search never tried ${played.move}, so it has no value.` : "";
}

export function showCandidates(session, figures, { onPoint, onPlay }) {
  const { mover } = session.node.view;
  const played = figures?.played;
  const cell = (kind, ...text) => html("span", { class: kind }, text);
  const meter = (share) => [
    cell("meter", share != null && html("i", { style: { width: `${100 * share}%` } })),
    cell("figure", share != null && percent(share)),
  ];
  const row = ({ move, rank, value, probability, share, prior }) =>
    html(
      "button",
      {
        class: `candidate-row ${move === played?.move ? "played" : ""}`,
        "data-move": move,
        onclick: () => onPlay(move),
        onpointerenter: () => onPoint(move),
        onfocus: () => onPoint(move),
        onpointerleave: () => onPoint(null),
        onblur: () => onPoint(null),
      },
      cell("label", cell("name", move), move === played?.move && html("small", {}, `played, #${rank}`)),
      cell("figure", value != null && signed(session.shown(value, mover))),
      meter(share ?? probability),
      cell("figure faint", prior != null && percent(prior)),
    );
  const moves = figures?.moves ?? [];
  const [best] = moves;
  const column = (name, isFilled, title) => html("span", { class: "figure", title }, isFilled && name);
  const heading = html(
    "div",
    { class: "candidate-row heading" },
    cell("", "move"),
    column("value", best?.value != null, "The value after the move"),
    cell(""),
    best?.probability != null
      ? column("plays", true, "How often the bot plays the move")
      : column("visits", best?.share != null, "The move’s share of the search"),
    column("prior", best?.prior != null, "How much the bot liked the move at first sight"),
  );
  const isListed = !played || moves.some((each) => each.move === played.move);
  const gap = figures && gapIn(figures);
  refill(
    $("candidates"),
    best && [heading, moves.map(row), !isListed && row(played)],
    gap && html("p", { class: "faint gap" }, gap),
  );

  const line = figures?.variation ?? [];
  const step = (move, index) => {
    const moves = line.slice(0, index + 1);
    const onclick = () => (session.viewer === null ? onPlay(moves.join(" ")) : session.showLine(session.node, moves));
    return html("button", { onclick }, move);
  };
  put(
    $("variation"),
    line.length > 1 && [html("span", { class: "faint" }, "Expected"), line.slice(0, LINE_SHOWN).map(step)],
  );
}
