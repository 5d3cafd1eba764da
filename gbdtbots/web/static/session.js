// One tab's game: its settings, its moves, and the work that the server is doing for it.
// All that outlives a reload is in the address, so tabs share nothing.

import { get, post } from "./server.js";
import { CHANCE, Node, OVER } from "./tree.js";

export const TIMES = [100, 300, 1000, 3000, 10000];
export const NOBODY = "none";
const GLANCE_MS = 100; // a first look, shown while the full search runs

export class Session {
  game = null;
  root = new Node();
  node = this.root;
  record = null;
  opponent = NOBODY;
  seat = 0;
  time = 1000;
  analyst = "";
  analysing = true;
  flipped = false;
  doing = "opening"; // or loading, preparing, thinking, analysing, reviewing; empty when idle
  error = "";
  #work = new AbortController();
  #warm = new Set();

  constructor(onChange) {
    this.onChange = onChange;
  }

  /** The seat that the page shows the game to, or null for all. */
  get viewer() {
    return this.opponent === NOBODY ? null : this.seat;
  }

  isMine(seat) {
    return seat >= 0 && (this.viewer === null || seat === this.viewer);
  }

  get playable() {
    return this.doing !== "opening" && this.isMine(this.node.view?.mover ?? OVER);
  }

  /** False while a game is being fetched, when the one on show is about to go. */
  get isOpen() {
    return this.game !== null && this.doing !== "opening";
  }

  /** A mover's value as the page shows it: in a duel, always for the first seat. */
  shown(value, mover) {
    return value != null && this.game.duel && mover === 1 ? -value : value;
  }

  // The address

  address() {
    const end = this.node.end();
    const query = new URLSearchParams({ game: this.game.name });
    if (this.record) query.set("record", this.record.key);
    if (end.ply && end !== this.record?.end) query.set("moves", end.moves());
    if (this.node !== end) query.set("ply", this.node.ply);
    query.set("opponent", this.opponent);
    if (this.seat) query.set("seat", this.seat);
    query.set("time", this.time);
    if (this.analyst !== (this.game.analysts[0] ?? "")) query.set("analyst", this.analyst);
    if (!this.analysing) query.set("analysis", "off");
    if (this.flipped) query.set("flip", 1);
    return `?${query}`;
  }

  /** Take up what an address describes. A part that cannot be used is reported, and the rest still holds. */
  open(query, games) {
    return this.#run("opening", async (signal) => {
      const faults = [];
      const tolerate = (error) => {
        signal.throwIfAborted();
        faults.push(error.message);
      };
      const pick = (key, choices, fallback) => {
        const asked = query.get(key);
        const found = choices.find((choice) => String(choice) === asked);
        if (asked !== null && found === undefined) faults.push(`This server has no ${key} “${asked}”.`);
        return found ?? fallback;
      };
      const game = await get("game", { game: pick("game", games, games[0]) }, signal);
      if (faults.length) query = new URLSearchParams();

      const root = new Node();
      const record = query.has("record")
        ? await this.#readRecord(game, root, query.get("record"), signal).catch(tolerate)
        : null;
      const studying = query.has("record") || query.has("moves");
      const opponent = pick("opponent", [NOBODY, ...game.players], studying ? NOBODY : game.players[0]);
      const seat = pick("seat", [...game.seats.keys()], 0);
      const asked = {
        game: game.name,
        moves: query.get("moves") ?? "",
        seat: opponent === NOBODY ? null : seat,
      };
      const view = await post("position", asked, signal).catch(tolerate);
      const line = (view?.line.length ? root.extend(view.line) : root.end()).path();
      const whole = (key) => (/^\d+$/.test(query.get(key)) ? Number(query.get(key)) : null);

      Object.assign(this, { game, root, record, opponent, seat, node: line[whole("ply")] ?? line.at(-1) });
      this.time = Math.min(whole("time") || 1000, TIMES.at(-1));
      this.analyst = pick("analyst", game.analysts, game.analysts[0] ?? "");
      this.analysing = query.get("analysis") !== "off";
      this.flipped = query.has("flip");
      this.error = faults.join(" ");
      await this.#settle(signal);
    });
  }

  async #readRecord(game, root, key, signal) {
    const [species, batch = "", number = ""] = key.split(":");
    const found = await get("replay", { game: game.name, species, batch, number }, signal);
    const end = root.extend(found.line);
    end
      .path()
      .slice(0, -1)
      .forEach((node, ply) => {
        const step = (node.recorded = found.steps[ply]);
        node.value = step.value != null && game.duel && step.seat === 1 ? -step.value : step.value;
      });
    end.value = found.result.value;
    return { key, species, batch, number, end, players: found.players, result: found.result };
  }

  // What the user does

  go(node) {
    if (!node || !this.isOpen) return undefined;
    this.node = node;
    return this.#run("", (signal) => this.#settle(signal));
  }

  set(settings) {
    if (!this.isOpen) return undefined;
    const { viewer } = this;
    // Tinted squares are the sign of a board with sides, which is best seen from one's own.
    const hasSides = this.node.view?.board?.shapes.some(
      (shape) => shape.kind === "square" && shape.seat != null,
    );
    if ("seat" in settings && hasSides) this.flipped = settings.seat === 1;
    Object.assign(this, settings);
    // Another seat's eyes would see this deal's secrets.
    if (this.game.hidden && viewer !== this.viewer) return this.newGame();
    return this.go(this.node);
  }

  newGame() {
    this.root = new Node();
    this.record = null;
    return this.go(this.root);
  }

  /** Play typed or clicked moves from here. `onAccepted` is called if they are legal. */
  play(text, onAccepted) {
    const from = this.node;
    return this.#run("loading", async (signal) => {
      try {
        if (this.viewer !== null && !this.isMine(from.view?.mover ?? OVER)) {
          throw new Error(from.view?.mover === OVER ? "The game is over." : "It is not your move.");
        }
        const view = await post("position", this.#about(`${from.moves()} ${text}`), signal);
        const added = view.line.slice(from.ply);
        if (added.length > 1 && this.viewer !== null) {
          throw new Error("Type one move at a time, or choose no opponent to enter a whole line.");
        }
        let node = from.extend(added);
        this.#accept(node, view);
        if (this.viewer !== null) {
          node.promote();
          while (node.children.length && !this.isMine(node.children[0].seat)) node = node.children[0];
        }
        this.node = node;
        onAccepted?.();
      } catch (error) {
        signal.throwIfAborted();
        this.error = error.message;
      }
      await this.#settle(signal);
    });
  }

  get undoable() {
    const move = this.node.path().findLast((node) => node.parent && this.isMine(node.seat));
    return this.record?.end.path().includes(move) ? undefined : move;
  }

  undo() {
    const move = this.undoable;
    move?.remove();
    return this.go(move?.parent);
  }

  /** Give every position of the line a value, by one bot, so that they can be compared. */
  review() {
    return this.#run("reviewing", async (signal) => {
      for (const node of this.node.end().path()) {
        const mover = node.children[0]?.seat ?? node.view?.mover ?? OVER;
        if (mover >= 0 && node.analysis?.by !== this.analyst)
          await this.#analyse(node, mover, GLANCE_MS, signal);
      }
      await this.#settle(signal);
    });
  }

  // What follows from it

  /** Start one piece of work in place of any other. The server drops a search whose request is aborted. */
  async #run(doing, work) {
    this.#work.abort();
    const { signal } = (this.#work = new AbortController());
    this.error = "";
    this.#begin(doing);
    try {
      await work(signal);
    } catch (error) {
      if (!signal.aborted) this.error = error.message;
    }
    if (!signal.aborted) this.#begin("");
  }

  #begin(doing) {
    this.doing = doing;
    this.onChange();
  }

  #about(moves) {
    return { game: this.game.name, moves, seat: this.viewer };
  }

  #accept(node, view) {
    node.view = view;
    node.value = view.result?.value ?? node.value;
    // The end of a game uncovers its hidden moves.
    node
      .end()
      .path()
      .slice(1, view.line.length + 1)
      .forEach((each, index) => (each.text = view.line[index].text));
  }

  /** Show the present position, let the others move until it is the user's turn, then analyse. */
  async #settle(signal) {
    for (;;) {
      const { node } = this;
      if (!node.view || this.game.hidden) {
        this.#begin("loading");
        this.#accept(
          node,
          await post("position", { ...this.#about(node.end().moves()), ply: node.ply }, signal),
        );
      }
      const { mover, legal } = node.view;
      const isDue = mover !== OVER && !this.isMine(mover) && !node.children.length;
      const isWanted = this.analysing && this.analyst && legal.length;
      if (!isDue && !isWanted) return;
      await this.#warmUp(signal);
      if (!isDue) {
        this.#begin("analysing");
        for (const time of [Math.min(GLANCE_MS, this.time), this.time]) {
          const known = node.analysis?.by === this.analyst && node.analysis;
          const isFinal = known && (known.time >= time || known.proven || !known.simulations);
          if (!isFinal) await this.#analyse(node, mover, time, signal);
        }
        return;
      }
      this.#begin("thinking");
      const player = mover === CHANCE ? null : this.opponent;
      const reply = await post(
        "move",
        { game: this.game.name, moves: node.moves(), player, time: this.time },
        signal,
      );
      const view = await post("position", this.#about(`${node.moves()} ${reply.token}`), signal);
      node.value = this.shown(reply.value, mover) ?? node.value;
      this.node = node.add(view.line.at(-1));
      this.#accept(this.node, view);
    }
  }

  async #warmUp(signal) {
    const game = this.game.name;
    if (this.#warm.has(game)) return;
    this.#begin("preparing");
    // A bot that fails to load is reported once it is really asked.
    await post("warm", { game }, signal).catch(() => signal.throwIfAborted());
    this.#warm.add(game);
  }

  async #analyse(node, mover, time, signal) {
    const by = this.analyst;
    const found = await post(
      "analysis",
      { game: this.game.name, moves: node.moves(), player: by, time },
      signal,
    );
    node.analysis = { ...found, by, time };
    node.value = this.shown(found.value, mover);
    this.onChange();
  }
}
