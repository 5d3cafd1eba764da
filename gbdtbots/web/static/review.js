// One bot's opinion, at one effort, of every position of some lines. Only a review marks moves.

import { post } from "./server.js";

// How much of the mover's value, on its scale of −1 to 1, each kind of move gives away.
export const FAULTS = [
  { loss: 0.7, mark: "??", name: "blunder", plural: "blunders", phrase: "a blunder" },
  { loss: 0.45, mark: "?", name: "mistake", plural: "mistakes", phrase: "a mistake" },
  { loss: 0.25, mark: "?!", name: "inaccuracy", plural: "inaccuracies", phrase: "an inaccuracy" },
];

export class Review {
  opinions = new Map(); // of a position, by its node
  ends = new Set(); // of the lines that have been asked for
  left = 0; // positions that are yet to be searched
  #moves = new Map(); // the opinion in which a move was the played one, by the node that it leads to
  #verdicts = new Map();
  #work = new AbortController();

  constructor(game, by) {
    Object.assign(this, { game, by });
  }

  get isRunning() {
    return this.left > 0;
  }

  /** It has requests of its own, so it goes on whatever the user looks at. */
  async run(end, onProgress) {
    const { signal } = this.#work;
    const game = this.game.name;
    const nodes = end.path();
    let left = nodes.length;
    this.ends.add(end);
    this.left += left;
    try {
      end.view ??= await post("position", { game, moves: end.moves() }, signal);
      end.result ??= end.view.result;
      if (this.game.hidden && !end.result) throw new Error("A game with secrets is reviewed once it is over.");
      // From the end, since each value rests on those after it.
      for (const node of nodes.toReversed()) {
        const next = nodes[node.ply + 1];
        const isKnown = next ? this.#moves.has(next) : this.opinions.has(node);
        if ((next?.seat ?? node.view.mover) >= 0 && !isKnown) {
          const asked = { game, moves: node.moves(), player: this.by, played: next?.token };
          const opinion = { ...(await post("review", asked, signal)), by: this.by };
          if (!this.opinions.has(node)) this.opinions.set(node, opinion);
          if (next) this.#moves.set(next, opinion);
          this.#verdicts.clear();
          onProgress();
        }
        left -= 1;
        this.left -= 1;
      }
    } catch (error) {
      this.ends.delete(end);
      if (!signal.aborted) throw error;
    } finally {
      this.left -= left;
    }
  }

  stop() {
    this.#work.abort();
  }

  covers(node) {
    return this.#moves.has(node);
  }

  /** Each seat's value of a position, as the later positions have corrected it. */
  valuesAt(node) {
    return this.#verdictOn(node)?.values;
  }

  /** What the move that led to `node` gave away, with the mover's value before and after; or nothing. */
  faultOf(node) {
    if (!this.covers(node)) return undefined;
    const { values, move: better } = this.#verdictOn(node.parent);
    const [before, after] = [values[node.seat], this.valuesAt(node)?.[node.seat]];
    const kind = after != null && FAULTS.find((fault) => before - after >= fault.loss);
    const opinion = this.#moves.get(node);
    // A side line may have shown a better move than the search found.
    const ofBetter = better === opinion.moves[0].move ? opinion : null;
    return kind ? { ...kind, node, better, opinion: ofBetter, before, after } : undefined;
  }

  /** Of the line that leads to `end`. */
  faults(end) {
    return end
      .path()
      .map((node) => this.faultOf(node))
      .filter(Boolean);
  }

  #verdictOn(node) {
    if (!this.#verdicts.has(node)) this.#verdicts.set(node, this.#judge(node));
    return this.#verdicts.get(node);
  }

  /** A move that was played is worth what came of it, and a position as much as its best move. */
  #judge(node) {
    const opinion = this.opinions.get(node);
    if (node.result && !node.children.length) return { values: node.result.seat_values };
    if (!opinion) return this.#beforeChance(node);
    const seat = node.mover;
    const options = node.children
      .filter((child) => this.covers(child) && this.valuesAt(child)?.[seat] != null)
      .map((child) => ({ ...this.#moves.get(child).played, values: this.valuesAt(child) }));
    if (!options.some((option) => option.rank === 1))
      options.push({ move: opinion.moves[0].move, values: this.#forAll(opinion, seat) });
    return options.reduce((best, option) => (option.values[seat] > best.values[seat] ? option : best));
  }

  /** Luck corrects nothing, so the move keeps the value that its search gave it. */
  #beforeChance(node) {
    const opinion = this.#moves.get(node);
    const judged = opinion?.played.rank === 1 ? opinion : opinion?.played;
    return judged?.value == null ? undefined : { values: this.#forAll(judged, node.seat) };
  }

  #forAll({ value, seat_values: values }, mover) {
    const other = (seat) => (this.game.duel ? -value : values?.[seat]);
    return this.game.seats.map((_, seat) => (seat === mover ? value : other(seat)));
  }
}
