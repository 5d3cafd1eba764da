// The dialog that lists a run's recorded games.

import { $, dot, html, offer, put } from "./dom.js";
import { get } from "./server.js";

export async function openLibrary(session, onPick) {
  const game = session.game.name;
  const say = (text) => put($("replays"), html("p", { class: "faint" }, text));
  let batches = [];
  let page = 1;
  let loading = new AbortController();

  function entry({ species, batch }, found) {
    const onclick = () => {
      $("library").close();
      onPick(`${species}:${batch}:${found.number}`);
    };
    return html(
      "button",
      { class: "replay", onclick },
      html("span", { class: "faint" }, String(found.number)),
      html("span", {}, [...new Set(found.players)].join(" – ")),
      html("span", { class: "faint opening" }, found.first_moves.join(" ")),
      html("span", { class: "figure" }, `${found.plies} moves`),
      html("span", {}, found.result.winners.map(dot), found.result.text),
    );
  }

  async function turnTo(wanted) {
    loading.abort();
    const { signal } = (loading = new AbortController());
    const chosen = batches[$("batch").selectedIndex];
    say("Reading the batch…");
    try {
      const found = await get("replays", { game, ...chosen, page: wanted }, signal);
      page = wanted;
      $("page").textContent = `${page} of ${found.pages}`;
      $("page-back").disabled = page === 1;
      $("page-forward").disabled = page === found.pages;
      put(
        $("replays"),
        found.games.map((each) => entry(chosen, each)),
      );
    } catch (error) {
      if (!signal.aborted) say(error.message);
    }
  }

  $("batch").onchange = () => turnTo(1);
  $("page-back").onclick = () => turnTo(page - 1);
  $("page-forward").onclick = () => turnTo(page + 1);
  $("shelf").hidden = true;
  say("Looking for runs…");
  $("library").showModal();
  try {
    batches = await get("batches", { game });
  } catch (error) {
    return say(error.message);
  }
  if (!batches.length)
    return say(`The data folder holds no games of ${game} yet. gbdtbots train records them.`);
  const { record } = session;
  const open = batches.findIndex(
    (each) => each.species === record?.species && each.batch === Number(record.batch),
  );
  offer(
    $("batch"),
    batches.map(({ species, batch }, index) => [index, `${species}, batch ${batch}`]),
    Math.max(open, 0),
  );
  $("shelf").hidden = false;
  return turnTo(1);
}
