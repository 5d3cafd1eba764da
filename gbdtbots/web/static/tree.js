// The moves so far, with their side lines. A node is the position after its move.

export const CHANCE = -1;
export const OVER = -2;
export const UNSEEN = "?";

export class Node {
  constructor(parent = null, { token, text, seat } = {}) {
    Object.assign(this, { parent, token, text, seat, ply: parent ? parent.ply + 1 : 0 });
    // The move's number goes up whenever the turn does not pass to a later seat.
    this.lastSeat = seat >= 0 ? seat : (parent?.lastSeat ?? Infinity);
    this.number = parent ? parent.number + (seat >= 0 && seat <= parent.lastSeat) : 0;
    this.children = []; // the first continues the line
    this.view = null; // the server's picture of the position
    // Opinions of the position, which are never mixed. A review keeps its own.
    this.analysis = null; // the live search's
    this.recorded = null; // that of the player who moved here in a recorded game
    this.result = null; // the rules', at the end of a game
  }

  /** The child for a move, made if it is new. A sealed move has a new token each time, but one text. */
  add(move) {
    const isSame = (child) =>
      child.token === move.token || (move.text !== UNSEEN && child.text === move.text);
    return this.children.find(isSame) ?? this.children[this.children.push(new Node(this, move)) - 1];
  }

  extend(moves) {
    return moves.reduce((node, move) => node.add(move), this);
  }

  /** Add moves that each name their parent by its place in the list. Gives the end of their main line. */
  graft(moves) {
    const nodes = [];
    let end = -1;
    moves.forEach((move, place) => {
      nodes.push((nodes[move.parent] ?? this).add(move));
      if (move.parent === end) end = place;
    });
    return nodes[end] ?? this;
  }

  /** From the start to here, so that a node's place in it is its ply. */
  path() {
    const nodes = [];
    for (let node = this; node; node = node.parent) nodes.push(node);
    return nodes.reverse();
  }

  end() {
    let node = this;
    while (node.children.length) node = node.children[0];
    return node;
  }

  /** The last node of every line from here, the main line's first. */
  ends() {
    return this.children.length ? this.children.flatMap((child) => child.ends()) : [this];
  }

  get mover() {
    return this.children[0]?.seat ?? this.view?.mover ?? OVER;
  }

  moves() {
    return this.path()
      .slice(1)
      .map((node) => node.token)
      .join(" ");
  }

  /** All that follows, with each side line in brackets after the move that it stands in for. */
  lines(write = (node) => node.token) {
    const words = [];
    for (let node = this; node.children.length; node = node.children[0]) {
      const [next, ...others] = node.children;
      words.push(
        write(next),
        ...others.map((other) => `( ${`${write(other)} ${other.lines(write)}`.trim()} )`),
      );
    }
    return words.join(" ");
  }

  /** As `lines`, for people: with numbers, and with only the secret moves sealed. */
  written(markOf) {
    return this.lines((node) => {
      const { number, parent } = node;
      const isFirstOfTurn = number !== parent.number;
      const prefix = isFirstOfTurn ? `${number}. ` : parent.children[0] === node ? "" : `${number}... `;
      return `${prefix}${node.text === UNSEEN ? node.token : node.text}${markOf(node)}`;
    });
  }

  promote() {
    for (const node of this.path().slice(1)) {
      node.parent.children = [node, ...node.parent.children.filter((other) => other !== node)];
    }
  }

  remove() {
    this.parent.children = this.parent.children.filter((other) => other !== this);
  }
}
