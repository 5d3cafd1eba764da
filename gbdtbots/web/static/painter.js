// Turns the shapes that a game sends into SVG, for a board that may be turned round.

import { percent, seatClass, svg } from "./dom.js";
import { PIPS } from "./fields.js";
import { breadth, centre, distance, sameBox } from "./geometry.js";

const CELLS = ["square", "hexagon", "hole", "spike_up", "spike_down"];
// Each corner as a share of the box's width and height.
const CORNERS = {
  hexagon: [[0.5, 0], [1, 0.25], [1, 0.75], [0.5, 1], [0, 0.75], [0, 0.25]],
  spike_up: [[0, 1], [0.5, 0], [1, 1]],
  spike_down: [[0, 0], [0.5, 1], [1, 0]],
};
const TURNED = { spike_up: "spike_down", spike_down: "spike_up" };
const ARROW_HEAD = 0.26;

export class Painter {
  constructor(board, flipped) {
    Object.assign(this, { board, flipped });
  }

  /** From the game's coordinates to the screen's, or back. */
  box({ x, y, width = 0, height = 0 }) {
    if (!this.flipped) return { x, y, width, height };
    return { x: this.board.width - x - width, y: this.board.height - y - height, width, height };
  }

  shape(shape, extra = "") {
    const box = this.box(shape);
    const size = Math.min(shape.kind === "label" ? 0.3 : 0.42, (1.7 * box.width) / (shape.text?.length || 1));
    const pips = shape.kind === "die" ? PIPS[shape.text] : undefined;
    return svg(
      "g",
      { class: `${shape.kind} ${seatClass(shape.seat)} ${extra}` },
      shape.kind !== "label" && outline((this.flipped && TURNED[shape.kind]) || shape.kind, box),
      pips?.map((pip) => {
        const [across, down] = [pip % 3, Math.floor(pip / 3)].map((place) => 0.25 + place / 4);
        return svg("circle", { cx: box.x + across * box.width, cy: box.y + down * box.height, r: box.width / 11 });
      }) ??
        (shape.text && svg("text", { ...centre(box), "font-size": size, dy: "0.35em" }, shape.text)),
    );
  }

  /** The place among the shapes of the cell that holds the middle of a box, or -1. */
  indexAt(box) {
    const point = centre(box);
    return this.board.shapes.findIndex((shape) => CELLS.includes(shape.kind) && !distance(shape, point));
  }

  /** That cell, or else the box as a square. */
  cellAt(box) {
    return { ...(this.board.shapes[this.indexAt(box)] ?? { ...box, kind: "square" }), seat: null, text: "" };
  }

  /** Whether the move needs an arrow to say which piece makes it. */
  isArrow({ source }) {
    return Boolean(source) && this.board.targets.some((other) => other.source && !sameBox(other.source, source));
  }

  position(last, lastSource) {
    return this.board.shapes.map((shape) => {
      if (last?.kind === shape.kind && sameBox(shape, last))
        return this.shape({ ...shape, seat: shape.seat ?? last.seat }, "last");
      const isLeft = lastSource && CELLS.includes(shape.kind) && !distance(shape, centre(lastSource));
      return this.shape(shape, isLeft ? "left" : "");
    });
  }

  /** A dot where a piece can go, unless that is nearly everywhere. */
  destinations(targets) {
    const pieces = targets.map((target) => target.preview).filter((shape) => shape.kind === "piece");
    if (pieces.length > this.board.shapes.filter((shape) => CELLS.includes(shape.kind)).length / 4) return [];
    return pieces.map((shape) => {
      const { x, y } = centre(this.box(shape));
      return svg("circle", {
        cx: x,
        cy: y,
        r: shape.width / 7,
        class: `destination ${seatClass(shape.seat)}`,
      });
    });
  }

  /** A move's outline, or an arrow for one that takes a piece from elsewhere. */
  move(target, kind) {
    if (!this.isArrow(target)) return this.shape({ ...target.preview, seat: null, text: "" }, kind);
    const [from, to] = [target.source, target.preview].map((shape) => centre(this.box(shape)));
    const length = Math.hypot(to.x - from.x, to.y - from.y);
    const angle = (Math.atan2(to.y - from.y, to.x - from.x) * 180) / Math.PI;
    const neck = length - ARROW_HEAD;
    const points = `0.15,-0.07 ${neck},-0.07 ${neck},-0.2 ${length},0 ${neck},0.2 ${neck},0.07 0.15,0.07`;
    const transform = `translate(${from.x} ${from.y}) rotate(${angle})`;
    return svg("g", { class: `arrow ${kind}` }, svg("polygon", { points, transform }));
  }

  badge(target, { share }, rank, size) {
    const middle = centre(target.preview);
    const isTaken = this.board.shapes.some(
      (shape) => (shape.text || shape.kind === "piece") && !distance(shape, middle),
    );
    // On the edge, it leaves a count or a piece in view.
    const { x, y } = centre(this.box(target.preview));
    const drop = isTaken ? target.preview.height / 2 : 0;
    return svg(
      "g",
      { class: `badge ${rank ? "" : "best"}`, transform: `translate(${x} ${y + drop}) scale(${isTaken ? Math.min(size, 0.85) : size})` },
      svg("rect", { x: -0.33, y: -0.17, width: 0.66, height: 0.34, rx: 0.17 }),
      svg("text", { "font-size": 0.22, dy: "0.36em" }, share == null ? `#${rank + 1}` : percent(share)),
    );
  }

  /** Slide a piece that has changed its place, and fade in those that are new. */
  animate(before, painted) {
    if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
    const absent = (shapes, others) => {
      const keys = new Set(others.map((shape) => JSON.stringify(shape)));
      return shapes.filter(
        (shape) => ["piece", "bar"].includes(shape.kind) && !keys.has(JSON.stringify(shape)),
      );
    };
    const came = absent(this.board.shapes, before.shapes);
    const went = absent(before.shapes, this.board.shapes);
    for (const shape of came) {
      const origin =
        came.length === 1 && went.find((old) => old.kind === shape.kind && old.seat === shape.seat);
      const [from, to] = [this.box(origin || shape), this.box(shape)];
      const frames = origin
        ? { transform: [`translate(${from.x - to.x}px, ${from.y - to.y}px)`, "none"] }
        : { opacity: [0.3, 1] };
      painted[this.board.shapes.indexOf(shape)].animate(frames, { duration: 160, easing: "ease-out" });
    }
  }
}

function outline(kind, box) {
  if (kind === "line") return svg("line", { x1: box.x, y1: box.y, x2: box.x + box.width, y2: box.y + box.height });
  if (kind in CORNERS) {
    const points = CORNERS[kind].map(([x, y]) => `${box.x + x * box.width},${box.y + y * box.height}`);
    return svg("polygon", { points: points.join(" ") });
  }
  return svg("rect", { ...box, rx: breadth(box) / ({ hole: 2, piece: 2, ring: 2, bar: 3, die: 6 }[kind] ?? 12) });
}
