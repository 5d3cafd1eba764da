// One bot's opinion, at one effort, of every position of a line. Only a review marks moves.

import { post } from "./server.js";

// How much of the mover's value, on its scale of −1 to 1, each kind of move gives away.
export const FAULTS = [
  { loss: 0.7, mark: "??", name: "blunder", plural: "blunders", phrase: "a blunder" },
  { loss: 0.45, mark: "?", name: "mistake", plural: "mistakes", phrase: "a mistake" },
  { loss: 0.25, mark: "?!", name: "inaccuracy", plural: "inaccuracies", phrase: "an inaccuracy" },
];

export class Review {
  opinions = new Map(); // by node
  isRunning = true;
  #work = new AbortController();

  constructor(game, end, by) {
    Object.assign(this, { game, end, by });
    this.nodes = end.path();
  }

  /** It has a request of its own, so it goes on whatever the user looks at. */
  async run(onProgress) {
    const { signal } = this.#work;
    const game = this.game.name;
    try {
      this.end.view ??= await post("position", { game, moves: this.end.moves() }, signal);
      this.end.result ??= this.end.view.result;
      for (const node of this.nodes) {
        const next = this.nodes[node.ply + 1];
        if ((next?.seat ?? node.view.mover) < 0) continue;
        const asked = { game, moves: node.moves(), player: this.by, played: next?.token };
        this.opinions.set(node, { ...(await post("review", asked, signal)), by: this.by });
        onProgress();
      }
    } catch (error) {
      if (!signal.aborted) throw error;
    } finally {
      this.isRunning = false;
    }
  }

  stop() {
    this.#work.abort();
  }

  /** What the move that led to `node` gave away, with the mover's value before and after; or nothing. */
  faultOf(node) {
    const opinion = this.opinions.get(node.parent);
    if (!opinion?.played || this.nodes[node.ply] !== node || opinion.played.rank === 1) return undefined;
    // Where chance moves next, there is no value but the one that the search gave the move.
    const after = this.#valueFor(node.seat, node) ?? opinion.played.value;
    const isKnown = after != null && (this.opinions.has(node) || node.result || node.mover < 0);
    const kind = isKnown && FAULTS.find((fault) => opinion.value - after >= fault.loss);
    return kind ? { ...kind, node, opinion, before: opinion.value, after } : undefined;
  }

  faults() {
    return this.nodes.map((node) => this.faultOf(node)).filter(Boolean);
  }

  #valueFor(seat, node) {
    return (this.opinions.get(node) ?? node.result)?.seat_values[seat]; // a record may end in a resignation
  }
}
