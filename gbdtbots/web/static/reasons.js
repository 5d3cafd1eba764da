// The features behind a bot's opinion, in words and on the board.

import { $, html, named, put, seatClass, signed } from "./dom.js";

export const number = (value) => value.replace(/(^| )-/g, "$1−");

/** The seat whose colour a contribution takes. Outside a duel, what is bad for the mover is nobody's gain. */
const gainer = (game, mover, contribution) => (contribution > 0 ? mover : game.duel ? 1 - mover : null);

function placesOf(game, mover, why) {
  const { places } = why;
  const largest = Math.max(...places.map((place) => Math.abs(place.contribution)));
  return places.map((place) => ({
    ...place,
    seat: gainer(game, mover, place.contribution),
    strength: Math.abs(place.contribution) / largest,
  }));
}

export const hasPlaces = (figures) =>
  Boolean(figures?.why?.places.length || figures?.why?.parts.some((part) => part.shapes.length));

/** What the board shows while no row is pointed at: the leading reason that has a place there. */
export function leadingReason(session, figures) {
  if (!$("on-board").checked || !figures?.why) return {};
  const shapes = figures.why.parts.find((part) => part.shapes.length)?.shapes;
  return { shapes, cells: placesOf(session.game, session.node.mover, figures.why) };
}

/** Attributes that make an element show a reason on the board while it is pointed at, tapped or focused. */
function pointing(reason, onReason) {
  if (!reason.shapes?.length && !reason.cells?.length) return {};
  const [show, hide] = [() => onReason(reason), () => onReason(null)];
  return {
    tabindex: 0,
    "data-place": "",
    onpointerenter: show,
    onfocus: show,
    onpointerleave: (event) => event.pointerType === "touch" || hide(),
    onblur: hide,
    onclick: () => $("board").scrollIntoView({ block: "nearest" }), // a phone shows one or the other
  };
}

/** `sides` gives a contribution's class and its sign as shown, and `ends` names the two directions. */
function breakdown({ title, why, ends, sides, total }, onReason) {
  const patterns = why.patterns.map(({ places, contribution }) => ({
    description: `The pattern on ${places.map((place) => place.name).join(" ")}`,
    contribution,
    cells: places.map((place) => ({ ...place, seat: sides(contribution).seat, strength: 1 })),
  }));
  const rest = { description: `${why.rest_count} smaller reasons`, contribution: why.rest, isRest: true };
  const rows = [...why.parts, ...(why.rest_count ? [rest] : [])];
  const largest = Math.max(0.05, ...[...rows, ...patterns].map((part) => Math.abs(part.contribution)));
  const row = (part) => {
    const { seat, shown } = sides(part.contribution);
    return html(
      "tr",
      { title: part.feature, class: part.isRest && "faint", ...pointing(part, onReason) },
      html("th", { scope: "row" }, part.description, part.value && [": ", html("b", {}, number(part.value))]),
      html(
        "td",
        { class: `swing ${shown < 0 ? "against" : "for"} ${seatClass(seat)}` },
        html("i", { style: { width: `${(50 * Math.abs(shown)) / largest}%` } }),
      ),
      html("td", { class: "figure" }, signed(shown)),
    );
  };
  return html(
    "div",
    { class: "breakdown" },
    html("h2", {}, title),
    html("p", { class: "ends faint" }, ends),
    html("table", {}, rows.map(row)),
    html("p", { class: "faint" }, total(signed(sides(why.base).shown), signed(sides(why.output).shown))),
    patterns.length && [
      html("h3", {}, "The strongest patterns in this"),
      html("table", {}, patterns.map(row)),
    ],
  );
}

function ofPosition(session, why) {
  const { game } = session;
  const { mover } = session.node;
  const name = (seat) => named(game.seats[seat], seat);
  return {
    title: game.duel ? "Who stands better, and why" : ["How ", name(mover), " stands"],
    why,
    ends: game.duel ? ["Plus helps ", name(0), ", minus helps ", name(1)] : ["Plus helps ", name(mover)],
    sides: (contribution) => ({
      seat: gainer(game, mover, contribution),
      shown: session.shown(contribution, mover),
    }),
    total: (base, output) => `With a base of ${base} these make ${output}, the log-odds before any search.`,
  };
}

const ofMove = ({ move, why }) => ({
  title: ["Why ", named(move)],
  why,
  ends: "Plus speaks for the move, minus against it",
  sides: (contribution) => ({ seat: null, shown: contribution }),
  total: (base, output) => `With a base of ${base} these make ${output}, the move’s score before any search.`,
});

export function showReasons(session, figures, pointed, onReason) {
  const say = (text) => put($("why"), html("h2", {}, "Why"), html("p", { class: "faint" }, text));
  $("why").classList.remove("stale");
  if (session.node.view.result) return say("The game is over. Step back to see the reasons for any move.");
  if (!figures || figures.isRecorded) {
    if (!session.analysing) return say("Turn on the analysis to see the reasons for the bot’s opinion.");
    const isComing = session.doing && $("why").querySelector(".breakdown");
    return isComing ? $("why").classList.add("stale") : say("The reasons for the bot’s opinion appear here.");
  }
  if (!figures.why) return say(`${figures.by} is untrained: it goes by the game’s rule of thumb alone.`);
  const move = [...figures.moves, figures.played].find((each) => each?.move === pointed) ?? figures.moves[0];
  return put(
    $("why"),
    [ofPosition(session, figures.why), ofMove(move)].map((each) => breakdown(each, onReason)),
  );
}
