// Why a bot likes a move and a position: what happens, and what counts, in words and on the board.

import { $, html, named, put, seatClass, signed } from "./dom.js";

export const number = (value) => value.replace(/(^| )-/g, "$1−");

// A subject is what is explained. Its `sides` give a contribution's class and its sign as shown, and its
// `key` names those classes.

function ofPosition(session, why) {
  const { game } = session;
  const { mover } = session.node;
  const name = (seat) => named(game.seats[seat], seat);
  // Outside a duel, what is bad for the mover is nobody's gain.
  const [good, bad] = [seatClass(mover), game.duel ? seatClass(1 - mover) : "against"];
  return {
    title: game.duel ? "Who stands better, and why" : ["How ", name(mover), " stands"],
    why,
    ends: game.duel ? ["Plus helps ", name(0), ", minus helps ", name(1)] : ["Plus helps ", name(mover)],
    sides: (amount) => ({ side: amount > 0 ? good : bad, shown: session.shown(amount, mover) }),
    key: {
      [good]: `helps ${game.seats[mover]}`,
      [bad]: game.duel ? `helps ${game.seats[1 - mover]}` : `hurts ${game.seats[mover]}`,
    },
    total: "the log-odds",
  };
}

const ofMove = ({ move, why }) => ({
  title: ["Why ", named(move)],
  why,
  ends: "Plus speaks for the move, minus against it",
  sides: (amount) => ({ side: amount > 0 ? "for" : "against", shown: amount }),
  key: { for: `speaks for ${move}`, against: "against it" },
  total: "the move’s score",
});

/** What to paint for some places of a subject: `cells` of the board, `fields` of the table, and their `key`. */
function painting(subject, places) {
  const largest = Math.max(...places.map((place) => Math.abs(place.contribution)));
  const marks = places.map((place) => ({
    ...place,
    side: subject.sides(place.contribution).side,
    strength: Math.abs(place.contribution) / largest || 0,
  }));
  const key = Object.entries(subject.key).filter(([side]) => marks.some((mark) => mark.side === side));
  return { cells: marks.filter((mark) => mark.cell), fields: marks.filter((mark) => mark.key), key };
}

const placesOf = (session, { why }) =>
  why.tints.length ? why.tints : why.reasons.filter((reason) => reason.key && session.node.view.table);

const drawingOf = (reason) => (reason?.shapes.length ? { shapes: reason.shapes, caption: reason.text } : {});

const pointedMove = (figures, pointed) =>
  [...figures.moves, figures.played].find((each) => each?.move === pointed) ?? figures.moves[0];

/** What the board shows while no row is pointed at: the move's places if it has any, else the position's. */
export function leadingReason(session, figures, pointed) {
  if (!figures?.why) return {};
  const subjects = [ofMove(pointedMove(figures, pointed)), ofPosition(session, figures.why)];
  const subject = subjects.find((each) => placesOf(session, each).length);
  return {
    ...(subject && painting(subject, placesOf(session, subject))),
    ...drawingOf(figures.why.reasons.find((reason) => reason.shapes.length)),
  };
}

/** Attributes that make an element show a reason on the board while it is pointed at, tapped or focused. */
function pointing(reason, onReason) {
  if (!reason.shapes && !reason.key.length) return {};
  const [show, hide] = [() => onReason(reason), () => onReason(null)];
  return {
    tabindex: 0,
    "data-place": "",
    onpointerenter: show,
    onfocus: show,
    onpointerleave: (event) => event.pointerType === "touch" || hide(),
    onblur: hide,
    onclick: () => $("frame").scrollIntoView({ block: "nearest" }), // a phone shows one or the other
  };
}

function breakdown(session, subject, onReason, ...first) {
  const { title, why, ends, sides, total } = subject;
  const rest = { text: "Smaller reasons", contribution: why.rest, isRest: true, shapes: [], cells: [] };
  const rows = [...why.reasons, ...(Math.abs(why.rest) >= 0.005 ? [rest] : [])];
  const largest = Math.max(0.05, ...rows.map((reason) => Math.abs(reason.contribution)));
  const row = (reason) => {
    const { contribution, cells, key } = reason;
    const { side, shown } = sides(contribution);
    const places = cells.map((cell) => ({ cell, contribution }));
    if (key && session.node.view.table) places.push({ key, contribution });
    const shownAs = { ...painting(subject, places), ...drawingOf(reason) };
    return html(
      "tr",
      { title: reason.feature, class: reason.isRest && "faint", ...pointing(shownAs, onReason) },
      html("th", { scope: "row" }, reason.text, reason.value && [": ", html("b", {}, number(reason.value))]),
      html(
        "td",
        { class: `swing ${shown < 0 ? "leftward" : "rightward"} ${side}` },
        html("i", { style: { width: `${(50 * Math.abs(shown)) / largest}%` } }),
      ),
      html("td", { class: "figure" }, signed(shown)),
    );
  };
  const [base, output] = [why.base, why.output].map((amount) => signed(sides(amount).shown));
  return html(
    "div",
    { class: "breakdown" },
    html("h2", pointing(painting(subject, placesOf(session, subject)), onReason), title),
    first,
    html("p", { class: "ends faint" }, ends),
    html("table", {}, rows.map(row)),
    html("p", { class: "faint" }, `With a base of ${base} these make ${output}, ${total} before any search.`),
  );
}

/** A sentence whose moves play out on the board at a click. */
export function playable(session, from, text, line) {
  if (!line.length) return html("li", {}, text);
  const onclick = () => {
    $("frame").scrollIntoView({ block: "nearest" });
    session.showLine(from, line);
  };
  return html("li", {}, html("button", { class: "sequel", title: `Show ${line.join(" ")}`, onclick }, text));
}

export function showReasons(session, figures, pointed, onReason) {
  const say = (text) => put($("why"), html("h2", {}, "Why"), html("p", { class: "faint" }, text));
  $("why").classList.remove("stale");
  if (session.node.view.result) return say("The game is over. Step back to see the reasons for any move.");
  if (!figures || figures.isRecorded) {
    if (!session.analysing) return say("Turn on the analysis to see the reasons for the bot’s opinion.");
    const isComing = session.doing && $("why").querySelector(".breakdown");
    return isComing ? $("why").classList.add("stale") : say("The reasons for the bot’s opinion appear here.");
  }
  const move = pointedMove(figures, pointed);
  const told = move === figures.moves[0] ? figures.consequences : [];
  const happenings =
    told.length &&
    html("ul", { class: "sequels" }, told.map(({ text, line }) => playable(session, session.node, text, line)));
  if (!figures.why) {
    const excuse = `${figures.by} is untrained: it has learned nothing that could be listed here.`;
    const title = html("h2", {}, ofMove(move).title);
    return put($("why"), html("div", {}, title, happenings, html("p", { class: "faint" }, excuse)));
  }
  return put(
    $("why"),
    breakdown(session, ofMove(move), onReason, happenings),
    breakdown(session, ofPosition(session, figures.why), onReason),
  );
}
