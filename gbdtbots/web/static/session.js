// One tab's game: its settings, its moves, and the work that the server is doing for it.

import { NOBODY, newDice, playerName, readAddress } from "./address.js";
import { Review } from "./review.js";
import { post } from "./server.js";
import { CHANCE, Node, OVER } from "./tree.js";

const GLANCE_MS = 100; // a first look, shown while the full search runs
const DEMO_STEP_MS = 800;
const SHORTEST_GAME = 3; // moves

export class Session {
  game = null;
  root = new Node();
  node = this.root;
  record = null;
  demo = null; // a line that plays out on the board, and is no part of the game
  opponent = NOBODY;
  level = 0;
  seat = 0;
  nextSeat = 0;
  time = 1000;
  dice = 0;
  analyst = "";
  analysing = true;
  flipped = false;
  doing = "opening"; // or loading, preparing, thinking, analysing, showing; empty when idle
  error = "";
  #reviews = new Map(); // by analyst
  #work = new AbortController();
  #warm = new Set();

  /** `onLeave` is called just before a game, or a move of it, is given up. */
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
    return this.demo?.view ?? this.node.view;
  }

  /** The present analyst's. Those of the others are kept for when they are chosen again. */
  get review() {
    return this.#reviews.get(this.analyst) ?? null;
  }

  get playable() {
    return this.doing !== "opening" && !this.demo && this.isMine(this.node.view?.mover ?? OVER);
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
    const { review, record, analyst } = this;
    const shown = (node, opinion) => this.shown(opinion?.value, node.mover);
    if (review) return { by: analyst, name: `Review by ${analyst}`, of: (node) => review.valuesAt(node)?.[0] };
    if (record?.hasValues) {
      const name = `As recorded by ${[...new Set(record.players)].join(" and ")}`;
      return { by: null, name, of: (node) => shown(node, node.recorded) };
    }
    if (!this.analysing || !analyst) return null;
    const of = (node) => shown(node, node.analysis?.by === analyst ? node.analysis : null);
    return { by: analyst, name: `Analysis by ${analyst}`, of };
  }

  /** For the first seat of a duel. */
  valueAt(node) {
    const { source } = this;
    return source && (node.result?.value ?? source.of(node));
  }

  // What the user does

  open(query, games) {
    return this.#run("opening", async (signal) => {
      const { reviewed, ...fields } = await readAddress(query, games, signal);
      this.#dropReviews();
      Object.assign(this, fields);
      for (const end of reviewed) this.#reviewLine(end);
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
    this.#dropReviews();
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
      const isPasted = !from.parent && from.children.length > 0 && read.moves.length > 1;
      let isNewGame = isWholeGame || read.is_new_game || isPasted;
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
    if (this.viewer !== null) node.promote();
    while (this.node.children.length && !this.isMine(this.node.mover)) this.node = this.node.children[0];
  }

  /** A move of a recorded or a reviewed game, which Undo only steps back over. */
  #isKept(move) {
    const reviews = [...this.#reviews.values()];
    const ends = [...reviews.flatMap((review) => [...review.ends]), this.record?.end];
    return ends.some((end) => end?.path().includes(move));
  }

  /** The user's last move in the line, wherever in that line the cursor stands. */
  get undoable() {
    const lastOwn = (end) => end.path().findLast((node) => node.parent && this.isMine(node.seat));
    const move = lastOwn(this.node.end());
    return this.#isKept(move) ? lastOwn(this.node) : move;
  }

  undo() {
    const move = this.undoable;
    if (!move) return undefined;
    if (!this.#isKept(move)) {
      this.onLeave();
      move.remove();
    }
    return this.go(move.parent);
  }

  get isInSideLine() {
    return this.node.end() !== this.root.end();
  }

  makeMainLine() {
    this.node.promote();
    return this.go(this.node);
  }

  /** Play moves out on the board, from the position of a node. Whatever the user does next ends that. */
  showLine(from, moves) {
    return this.#run("showing", async (signal) => {
      for (let count = 1; count <= moves.length; count++) {
        if (count > 1) await new Promise((resume) => setTimeout(resume, DEMO_STEP_MS));
        const played = moves.slice(0, count);
        const view = await post("position", this.#about([from.moves(), ...played].join(" ")), signal);
        this.demo = { played, view };
        this.onChange();
      }
    });
  }

  startReview() {
    this.#reviewLine(this.node.end());
    this.go(this.node);
  }

  async #reviewLine(end) {
    const review = this.review ?? new Review(this.game, this.analyst);
    this.#reviews.set(review.by, review);
    let error = "";
    await review.run(end, () => this.onChange()).catch((failure) => (error = failure.message));
    if (this.#reviews.get(review.by) !== review) return;
    if (error) this.error = error;
    if (!review.ends.size) this.#reviews.delete(review.by);
    if (error || this.doing || this.demo) this.onChange();
    else this.go(this.node); // the live analysis has waited for the review
  }

  #dropReviews() {
    for (const review of this.#reviews.values()) review.stop();
    this.#reviews.clear();
  }

  // What follows from it

  /** Start one piece of work in place of any other. The server drops a search whose request is aborted. */
  async #run(doing, work) {
    this.#work.abort();
    const { signal } = (this.#work = new AbortController());
    this.error = "";
    this.demo = null;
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
      const foresee = time === this.time;
      const isFinal = known?.foresee && (known.proven || !known.simulations);
      if (known && (isFinal || (known.time >= time && (known.foresee || !foresee)))) continue;
      const asked = { game: this.game.name, moves: node.moves(), player: by, time, played, foresee };
      node.analysis = { ...(await post("analysis", asked, signal)), by, time, foresee, asked: played };
      this.onChange();
    }
  }
}
