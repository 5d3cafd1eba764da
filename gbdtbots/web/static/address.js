// All that outlives a reload is in the address, so tabs share nothing and the server keeps no game.

import { get, post } from "./server.js";
import { Node } from "./tree.js";

export const NOBODY = "none";
export const TIMES = [100, 300, 1000, 3000, 10000];
const FIRST_LEVEL = 1;

/** Only a bot with models has levels. Level 0 is its full strength. */
export const playerName = (game, opponent, level) =>
  level && game.analysts.includes(opponent) ? `${opponent}@${level}` : opponent;

/** The seed of one game's dice and cards. */
export const newDice = () => crypto.getRandomValues(new Uint32Array(1))[0];

export function addressOf(session) {
  const { game, root, node, record } = session;
  const ends = root.ends();
  const query = new URLSearchParams({ game: game.name });
  if (record) query.set("record", record.key);
  if (ends.length > 1 || ends[0] !== (record?.end ?? root)) query.set("moves", root.lines());
  if (node.end() !== ends[0]) query.set("line", ends.indexOf(node.end()));
  if (node.children.length) query.set("ply", node.ply);
  query.set("opponent", session.player);
  if (session.seat) query.set("seat", session.seat);
  query.set("time", session.time);
  if (game.chance) query.set("dice", session.dice);
  if (session.analyst !== (game.analysts[0] ?? "")) query.set("analyst", session.analyst);
  const reviewed = [...(session.review?.ends ?? [])].map((end) => ends.indexOf(end.end()));
  if (reviewed.length) query.set("review", [...new Set(reviewed)].join(" "));
  if (!session.analysing) query.set("analysis", "off");
  if (session.flipped) query.set("flip", 1);
  return `?${query}`;
}

/** The session's fields that an address describes. A part that cannot be used is reported; the rest holds. */
export async function readAddress(query, games, signal) {
  const faults = [];
  const tolerate = (error) => {
    signal.throwIfAborted();
    faults.push(error.message);
  };
  const pick = (key, choices, fallback, asked = query.get(key)) => {
    const found = choices.find((choice) => String(choice) === asked);
    if (asked != null && found === undefined) faults.push(`This server has no ${key} “${asked}”.`);
    return found ?? fallback;
  };
  const whole = (key) => (/^\d+$/.test(query.get(key)) ? Number(query.get(key)) : null);

  const game = await get("game", { game: pick("game", games, games[0]) }, signal);
  if (faults.length) query = new URLSearchParams();

  const root = new Node();
  const record = query.has("record")
    ? await readRecord(game, root, query.get("record"), signal).catch(tolerate)
    : null;
  const studying = query.has("record") || query.has("moves");
  const [named, namedLevel] = query.get("opponent")?.split(/@(?=\w*$)/) ?? [];
  const opponent = pick("opponent", [NOBODY, ...game.players], studying ? NOBODY : game.players[0], named);
  const levels = game.levels.map((_, index) => index + 1);
  const isAtFullStrength = game.analysts.includes(named) && namedLevel === undefined;
  const usualLevel = isAtFullStrength ? 0 : FIRST_LEVEL;
  const level = levels.length ? pick("level", levels, usualLevel, namedLevel ?? null) : 0;
  const seat = pick("seat", [...game.seats.keys()], 0);

  if (query.get("moves")) {
    const typed = { game: game.name, text: query.get("moves"), seat: opponent === NOBODY ? null : seat };
    const read = await post("read", typed, signal).catch(tolerate);
    root.graft(read?.moves ?? []).promote();
    if (read?.fault) faults.push(`${read.fault}\nThe game is shown up to that move.`);
  }
  const line = (root.ends()[whole("line")] ?? root.end()).path();
  const asked = query.get("review")?.split(" ") ?? [];
  return {
    reviewed: root.ends().filter((_, index) => game.analysts.length && asked.includes(String(index))),
    game,
    root,
    record,
    opponent,
    level,
    seat,
    nextSeat: seat,
    dice: Number.isSafeInteger(whole("dice")) ? whole("dice") : newDice(),
    node: line[whole("ply")] ?? line.at(-1),
    time: Math.min(whole("time") || 1000, TIMES.at(-1)),
    analyst: pick("analyst", game.analysts, game.analysts[0] ?? ""),
    analysing: query.get("analysis") !== "off",
    flipped: query.has("flip"),
    error: faults.join(" "),
  };
}

async function readRecord(game, root, key, signal) {
  const [species, batch = "", number = ""] = key.split(":");
  const found = await get("replay", { game: game.name, species, batch, number }, signal);
  const end = root.extend(found.line);
  const nodes = end.path();
  found.steps.forEach((step, ply) => (nodes[ply].recorded = step));
  end.result = found.result;
  const hasValues = found.steps.some((step) => step.value != null);
  return { key, species, batch, number, end, hasValues, players: found.players };
}
