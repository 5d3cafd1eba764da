// The evaluation, the candidate moves, and the features behind them.

import { $, dot, html, percent, put, seatClass, signed } from "./dom.js";

const RECORDED_SHOWN = 5;

/** The figures to show for the present position: the live analysis, else those of a recorded game. */
export function figuresOf(session) {
  const { analysis, recorded } = session.node;
  if (session.analysing && analysis) return analysis;
  if (!recorded || (recorded.value == null && !recorded.policy)) return null;
  const shares = Object.entries(recorded.policy ?? {}).sort((a, b) => b[1] - a[1]);
  const moves = shares.slice(0, RECORDED_SHOWN).map(([move, share]) => ({ move, share }));
  return { isRecorded: true, value: recorded.value, moves, variation: [] };
}

function effortOf(session, figures) {
  if (figures?.isRecorded) return "The search as it was recorded";
  if (!session.analyst) return "No bot can analyse this game";
  if (!session.analysing) return "Analysis is off";
  if (session.node.view.result) return "The game is over";
  if (!figures)
    return { thinking: "Waiting for the reply", "": "Nothing to analyse" }[session.doing] ?? "Searching";
  if (figures.proven) return "Proven";
  return figures.simulations ? `${figures.simulations.toLocaleString("en")} simulations` : "Without a search";
}

export function showEvaluation(session, figures) {
  const { game, node } = session;
  const { mover, result } = node.view;
  const isOn = Boolean(session.analysing && session.analyst) || Boolean(session.record);
  // While a search runs, the last known value stands in, so that the gauge does not jump.
  const known = game.duel && isOn ? node.path().findLast((each) => each.value != null)?.value : null;
  const value = result && game.duel ? result.value : (session.shown(figures?.value, mover) ?? known);
  const seat = game.duel ? Number(value < 0) : mover;
  put($("value"), value == null ? "–" : [Math.abs(value) >= 0.005 && dot(seat), signed(value)]);
  $("value").title = `From −1 to +1, for ${game.duel ? game.seats[0] : "the seat to move"}`;
  $("effort").textContent = effortOf(session, figures);
  $("engine").classList.toggle("searching", ["analysing", "reviewing"].includes(session.doing));

  const gauge = $("gauge");
  gauge.hidden = !game.duel;
  gauge.className = `${session.flipped ? "flipped" : ""} ${value == null ? "idle" : ""}`;
  gauge.setAttribute("aria-valuenow", (value ?? 0).toFixed(2));
  gauge.firstChild.style.height = `${50 + 50 * (value ?? 0)}%`;
}

export function showCandidates(session, figures, { onPoint, onPlay }) {
  const { mover } = session.node.view;
  const cell = (kind, text) => html("span", { class: kind }, text);
  const row = ({ move, value, share, prior }) =>
    html(
      "button",
      {
        class: "candidate-row",
        "data-move": move,
        onclick: () => onPlay(move),
        onpointerenter: () => onPoint(move),
        onfocus: () => onPoint(move),
        onpointerleave: () => onPoint(null),
        onblur: () => onPoint(null),
      },
      cell("name", move),
      cell("figure", value != null && signed(session.shown(value, mover))),
      html("span", { class: "meter" }, share != null && html("i", { style: { width: `${100 * share}%` } })),
      cell("figure", share != null && percent(share)),
      cell("figure faint", prior != null && percent(prior)),
    );
  const [best] = figures?.moves ?? [];
  const heading = html(
    "div",
    { class: "candidate-row heading" },
    cell("", "move"),
    cell("figure", best?.value != null && "value"),
    cell("", ""),
    cell("figure", best?.share != null && "visits"),
    cell("figure", best?.prior != null && "prior"),
  );
  const focused = $("candidates").contains(document.activeElement) && document.activeElement.dataset.move;
  put($("candidates"), best && [heading, figures.moves.map(row)]);
  [...$("candidates").children].find((each) => each.dataset.move === focused)?.focus();

  const line = figures?.variation ?? [];
  const step = (move, index) => {
    const onclick = () => onPlay(line.slice(0, index + 1).join(" "));
    return session.viewer === null ? html("button", { onclick }, move) : html("span", {}, move);
  };
  put(
    $("variation"),
    line.length > 1 && [html("span", { class: "faint" }, "Expected"), line.slice(0, 14).map(step)],
  );
  $("tools").classList.toggle("quiet", !(session.analysing && session.analyst) && !session.record);
}

function breakdown(title, note, why) {
  const rows = why.parts.map((part) => ({ ...part, name: part.feature }));
  if (why.rest_count) rows.push({ name: `${why.rest_count} more`, contribution: why.rest, isRest: true });
  const largest = Math.max(0.05, ...rows.map((part) => Math.abs(part.contribution)));
  const row = ({ name, value, description, contribution, isRest }) =>
    html(
      "tr",
      { title: description || null, class: isRest && "faint" },
      html(
        "th",
        { scope: "row" },
        name.split(/(?<=_)/).map((word) => [word, html("wbr")]),
        value && html("b", {}, value.replace(/(^| )-/g, "$1−")),
        description && html("small", {}, description),
      ),
      html(
        "td",
        { class: `swing ${contribution < 0 ? "against" : "for"}` },
        html("i", { style: { width: `${(50 * Math.abs(contribution)) / largest}%` } }),
      ),
      html("td", { class: "figure" }, signed(contribution)),
    );
  return html(
    "div",
    { class: "breakdown" },
    html("h2", {}, title),
    html("table", {}, rows.map(row)),
    html(
      "p",
      { class: "faint" },
      `With a base of ${signed(why.base)} these make ${signed(why.output)}, ${note}.`,
    ),
  );
}

export function showExplanation(session, figures, pointed) {
  const say = (text) => put($("why"), html("h2", {}, "Why"), html("p", { class: "faint" }, text));
  const { mover, result } = session.node.view;
  $("why").classList.remove("stale");
  if (!session.analysing) return say("Turn on the analysis to see the features behind the bot’s opinion.");
  if (result) return say("The game is over. Step back to see the features behind any move.");
  if (!figures || figures.isRecorded) {
    const isComing = session.doing && $("why").querySelector(".breakdown");
    return isComing
      ? $("why").classList.add("stale")
      : say("The features behind the bot’s opinion appear here.");
  }
  const move = figures.moves.find((each) => each.move === pointed) ?? figures.moves[0];
  if (!figures.why && !move.why) {
    return say(`${figures.by} is untrained: it goes by the game’s rule of thumb, and has no trees to read.`);
  }
  const name = html("span", { class: `named ${seatClass(mover)}` }, session.game.seats[mover]);
  return put(
    $("why"),
    figures.why &&
      breakdown(["How ", name, " stands"], "its log-odds of a win before any search", figures.why),
    move.why &&
      breakdown(
        ["Why ", html("span", { class: "named" }, move.move)],
        "the move’s score before any search",
        move.why,
      ),
  );
}
