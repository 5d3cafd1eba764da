// The moves so far, with their side lines. A node is the position after its move.

export const CHANCE = -1;
export const OVER = -2;

export class Node {
  constructor(parent = null, { token, text, seat } = {}) {
    Object.assign(this, { parent, token, text, seat, ply: parent ? parent.ply + 1 : 0 });
    this.children = []; // the first continues the line
    this.view = null; // the server's picture of the position
    this.analysis = null;
    this.recorded = null; // the figures of the move that a recorded game made here
    this.value = null; // for the first seat in a duel, else for the mover
  }

  /** The child for a move, made if it is new. A sealed move has a new token each time, but one text. */
  add(move) {
    const isSame = (child) => child.token === move.token || (move.text !== "?" && child.text === move.text);
    return this.children.find(isSame) ?? this.children[this.children.push(new Node(this, move)) - 1];
  }

  extend(moves) {
    return moves.reduce((node, move) => node.add(move), this);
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

  moves() {
    return this.path()
      .slice(1)
      .map((node) => node.token)
      .join(" ");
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
