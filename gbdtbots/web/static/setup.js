// The choices of opponent, level, seat, time and analyst, and the game's rules.

import { NOBODY, TIMES } from "./address.js";
import { $, html, offer, put } from "./dom.js";

export function showSetup(session) {
  const { game, record, opponent, nextSeat } = session;
  const asIs = (names) => names.map((name) => [name, name]);
  const times = [...new Set([...TIMES, session.time])].sort((a, b) => a - b);
  const hasLevels = game.analysts.includes(opponent);
  const levels = game.levels.map((name, index) => [index + 1, `${index + 1} ${name}`]);
  document.title = `${game.name} · gbdtbots`;
  offer($("opponent"), [...asIs(game.players), [NOBODY, "None"]], opponent);
  offer($("level"), hasLevels ? [...levels, [0, "Full strength"]] : [[session.level, "No levels"]], session.level);
  offer(
    $("seat"),
    game.seats.map((name, seat) => [seat, seat ? name : `${name}, first`]),
    nextSeat,
  );
  offer(
    $("time"),
    times.map((time) => [time, `${time / 1000} s`]),
    session.time,
  );
  offer($("analyst"), asIs(game.analysts), session.analyst);
  $("level").disabled = !hasLevels;
  $("next-seat").hidden = nextSeat === session.seat;
  $("next-seat").textContent = `You will play ${game.seats[nextSeat]} in the next game.`;
  $("analyst").hidden = $("analysing").disabled = !session.analyst;
  $("analysing").checked = session.analysing && Boolean(session.analyst);
  $("record").hidden = !record;
  $("record").textContent = record
    ? `Game ${record.number} of batch ${record.batch} in the run ${record.species}`
    : "";
  $("rules").hidden = !game.rules;
  put(
    $("rules").lastElementChild,
    game.rules.split(/\n\s*\n/).map((paragraph) => html("p", {}, paragraph)),
  );
}

export function connectSetup(session) {
  $("opponent").onchange = () => session.set({ opponent: $("opponent").value });
  $("level").onchange = () => session.set({ level: Number($("level").value) });
  $("seat").onchange = () => session.chooseSeat(Number($("seat").value));
  $("time").onchange = () => session.set({ time: Number($("time").value) });
  $("analyst").onchange = () => session.set({ analyst: $("analyst").value });
  $("analysing").onchange = () => session.set({ analysing: $("analysing").checked });
}
