// One tab's game: its settings, its moves, and the work that the server is doing for it.

import { NOBODY, newDice, playerName, readAddress } from "./address.js";
import { Review } from "./review.js";
import { post } from "./server.js";
import { CHANCE, Node, OVER } from "./tree.js";

const GLANCE_MS = 100; // a first look, shown while the full search runs
const SHORTEST_GAME = 3; // moves

export class Session {
  game = null;
  root = new Node();
  node = this.root;
  record = null;
  review = null;
  opponent = NOBODY;
  level = 0;
  seat = 0;
  nextSeat = 0;
  time = 1000;
  dice = 0;
  analyst = "";
  analysing = true;
  flipped = false;
  doing = "opening"; // or loading, preparing, thinking, analysing; empty when idle
  error = "";
  #work = new AbortController();
  #warm = new Set();

  /** `onLeave` is called just before one game gives way to another. */
  constructor({ onChange, onLeave }) {
    Object.assign(this, { onChange, onLeave });
  }

  get player() {
    return playerName(this.game, this.opponent, this.level);
  }

  /** The seat that the page shows the game to, or null for all. */
  get viewer() {
    return this.opponent === NOBODY ? null : this.seat;
  }

  isMine(seat) {
    return seat >= 0 && (this.viewer === null || seat === this.viewer);
  }

  /** The position on show. */
  get view() {
    return this.node.view;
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

  /** Whose values the move list and the graph show: those of one source, so that they can be compared. */
  get source() {
    if (this.record?.hasValues) return { name: "As recorded", of: (node) => node.recorded };
    if (this.review)
      return { name: `Review by ${this.review.by}`, of: (node) => this.review.opinions.get(node) };
    if (!this.analysing || !this.analyst) return null;
    return { name: "", of: (node) => (node.analysis?.by === this.analyst ? node.analysis : null) };
  }

  valueAt(node) {
    const { source } = this;
    return source && (node.result?.value ?? this.shown(source.of(node)?.value, node.mover));
  }

  // What the user does

  open(query, games) {
    this.#dropReview();
    return this.#run("opening", async (signal) => {
      Object.assign(this, await readAddress(query, games, signal));
      await this.#settle(signal);
    });
  }

  go(node) {
    if (!node || !this.isOpen) return undefined;
    this.node = node;
    return this.#run("", (signal) => this.#settle(signal));
  }

  set(settings) {
    if (!this.isOpen) return undefined;
    const { viewer } = this;
    Object.assign(this, settings);
    // Another seat's eyes would see this deal's secrets.
    if (this.game.hidden && viewer !== this.viewer) return this.newGame();
    return this.go(this.node);
  }

  /** A game that the user has moved in keeps its seats. */
  chooseSeat(seat) {
    if (!this.isOpen) return undefined;
    this.nextSeat = seat;
    if (this.viewer === null) {
      this.#sit();
      return this.onChange();
    }
    const hasMoved = this.root.ends().some((end) => end.path().some((node) => this.isMine(node.seat)));
    return hasMoved ? this.onChange() : this.newGame();
  }

  #sit() {
    // Tinted squares or moving pieces are the sign of a board with sides, which is best seen from one's own.
    const { board, last_source: lastSource } = this.node.view ?? {};
    const isTinted = board?.shapes.some((shape) => shape.kind === "square" && shape.seat != null);
    const hasSides = isTinted || lastSource || board?.targets.some((target) => target.source);
    if (this.seat !== this.nextSeat && hasSides) this.flipped = this.nextSeat === 1;
    this.seat = this.nextSeat;
  }

  newGame() {
    const wasRecorded = this.record;
    this.#leave();
    if (wasRecorded) this.opponent = this.game.players[0];
    return this.go(this.root);
  }

  #leave() {
    this.onLeave();
    this.#sit();
    this.#dropReview();
    this.node = this.root = new Node();
    this.record = null;
    this.dice = newDice();
  }

  /** Play one move that the server has offered. */
  play(move) {
    const from = this.node;
    return this.#attempt(async (signal) => {
      this.#requireTurn();
      const view = await post("position", this.#about(`${from.moves()} ${move}`), signal);
      const node = from.extend(view.line.slice(from.ply));
      this.#accept(node, view);
      this.#advance(node);
    });
  }

  /** Take a typed move, or a pasted line or game. `onAccepted` is called if any of it could be read. */
  enter(text, { isWholeGame = false, onAccepted }) {
    const from = this.node;
    return this.#attempt(async (signal) => {
      const readFrom = (moves) => post("read", { ...this.#about(moves), text }, signal);
      let read = await readFrom(isWholeGame ? "" : from.moves());
      let isNewGame = isWholeGame || read.is_new_game;
      if (!isNewGame && this.viewer !== null && read.moves.length > 1) {
        // Nobody moves for the bot, so this is a slip or else another game.
        if (read.moves.length < SHORTEST_GAME) throw new Error("Type one move at a time.");
        [read, isNewGame] = [await readFrom(""), true];
      }
      if (!read.moves.length) throw new Error(read.fault || "That text holds no moves.");
      if (isNewGame) {
        this.#leave();
        this.opponent = NOBODY;
      } else this.#requireTurn();
      this.#advance(this.node.graft(read.moves));
      if (read.fault) this.error = `${read.fault}\nThe game is shown up to that move.`;
      onAccepted?.();
    });
  }

  #requireTurn() {
    const mover = this.node.view?.mover ?? OVER;
    if (this.viewer === null || this.isMine(mover)) return;
    throw new Error(mover === OVER ? "The game is over." : "It is not your move.");
  }

  /** Against a bot, the newest line is the game, and a reply that is known stands. */
  #advance(node) {
    this.node = node;
    if (this.viewer === null) return;
    node.promote();
    while (this.node.children.length && !this.isMine(this.node.mover)) this.node = this.node.children[0];
  }

  /** The user's last move in the line, wherever in that line the cursor stands. */
  get undoable() {
    const line = this.node.end().path();
    const move = line.findLast((node) => node.parent && this.isMine(node.seat));
    return this.record?.end.path().includes(move) ? undefined : move;
  }

  undo() {
    const move = this.undoable;
    if (!move) return undefined;
    move.remove();
    if (this.review?.nodes.includes(move)) this.#dropReview();
    return this.go(move.parent);
  }

  async startReview() {
    this.#dropReview();
    const review = (this.review = new Review(this.game, this.node.end(), this.analyst));
    this.go(this.node);
    let error = "";
    await review.run(() => this.onChange()).catch((failure) => (error = failure.message));
    if (this.review !== review) return;
    if (error) Object.assign(this, { review: null, error });
    if (error || this.doing) this.onChange();
    else this.go(this.node); // the live analysis has waited for the review
  }

  #dropReview() {
    this.review?.stop();
    this.review = null;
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

  /** The game goes on even if `change` is refused. */
  #attempt(change) {
    return this.#run("loading", async (signal) => {
      await change(signal).catch((error) => {
        signal.throwIfAborted();
        this.error = error.message;
      });
      await this.#settle(signal);
    });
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
    node.result ??= view.result;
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
        const asked = { ...this.#about(node.end().moves()), ply: node.ply };
        this.#accept(node, await post("position", asked, signal));
      }
      const { mover, legal } = node.view;
      const isDue = mover !== OVER && !this.isMine(mover) && !node.children.length;
      const isWanted = this.analysing && this.analyst && legal.length && !this.review?.isRunning;
      if (!isDue && !isWanted) return;
      await this.#warmUp(signal);
      if (!isDue) return this.#analyse(node, signal);
      this.#begin("thinking");
      const player = mover === CHANCE ? null : this.player;
      const asked = { game: this.game.name, moves: node.moves(), player, time: this.time, dice: this.dice };
      const reply = await post("move", asked, signal);
      const view = await post("position", this.#about(`${node.moves()} ${reply.token}`), signal);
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

  async #analyse(node, signal) {
    this.#begin("analysing");
    const [by, played] = [this.analyst, node.children[0]?.token];
    for (const time of [Math.min(GLANCE_MS, this.time), this.time]) {
      const known = node.analysis?.by === by && node.analysis.asked === played && node.analysis;
      if (known && (known.time >= time || known.proven || !known.simulations)) continue;
      const asked = { game: this.game.name, moves: node.moves(), player: by, time, played };
      node.analysis = { ...(await post("analysis", asked, signal)), by, time, asked: played };
      this.onChange();
    }
  }
}
