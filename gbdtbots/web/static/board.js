// Paints the shapes that a game sends, and turns a pointer or the arrow keys into one of its targets.

import { percent, put, seatClass, svg } from "./dom.js";

const PADDING = 0.22;
const REACH = 0.3; // how far, in squares, a thin target draws the pointer
const FINGER = 22; // pixels; a smaller target, or a thin one, takes one tap to preview and one to confirm
const BADGE_UNIT = 54; // pixels; a badge keeps its size on a board of any size
const DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const centre = (box) => ({ x: box.x + box.width / 2, y: box.y + box.height / 2 });
const samePlace = (a, b) => ["kind", "x", "y", "width", "height"].every((key) => a[key] === b[key]);
const breadth = (box) => Math.min(box.width, box.height);
const isThin = (box) => breadth(box) < 2 * REACH;
const least = (items, measure) => items.reduce((a, b) => (measure(b) < measure(a) ? b : a), items[0]);

function distance(box, { x, y }) {
  return Math.hypot(
    Math.max(box.x - x, 0, x - box.x - box.width),
    Math.max(box.y - y, 0, y - box.y - box.height),
  );
}

export class BoardView {
  #board = null;
  #flipped = false;
  #targets = [];
  #chosen = null;
  #pointer = null; // the last event of a mouse that is over the board
  #anchor = null; // where the keyboard last was
  #layers = Object.fromEntries(
    ["shapes", "candidates", "preview", "targets"].map((name) => [name, svg("g", { class: name })]),
  );

  constructor(element, { onMove, onChoose }) {
    this.element = element;
    this.onMove = onMove;
    this.onChoose = onChoose;
    put(element, Object.values(this.#layers));
    let isTouch = false;
    element.addEventListener("pointerdown", (event) => (isTouch = event.pointerType === "touch"));
    element.addEventListener("pointermove", (event) => {
      if (event.pointerType !== "touch") this.#hover(event);
    });
    element.addEventListener("pointerleave", (event) => event.pointerType === "touch" || this.#hover(null));
    element.addEventListener("mousedown", (event) => {
      // A click leaves the arrow keys to the move list.
      event.preventDefault();
      document.activeElement?.blur();
    });
    element.addEventListener("click", (event) => this.#click(this.#pointOf(event), isTouch));
    element.addEventListener("keydown", (event) => this.#press(event));
    element.addEventListener("focus", () => this.#chooseNear(null));
    element.addEventListener("blur", () => this.#choose(null));
  }

  show(board, { last, flipped, playable }) {
    const before = flipped === this.#flipped ? this.#board : null;
    const chosen = this.#chosen;
    this.#board = board;
    this.#flipped = flipped;
    this.#targets = playable ? board.targets : [];
    const [width, height] = [board.width + 2 * PADDING, board.height + 2 * PADDING];
    this.element.setAttribute("viewBox", `${-PADDING} ${-PADDING} ${width} ${height}`);
    this.element.parentNode.style.setProperty("--aspect", width / height);

    const painted = board.shapes.map((shape) =>
      last && samePlace(shape, last)
        ? this.#paint({ ...shape, seat: shape.seat ?? last.seat }, "last")
        : this.#paint(shape, ""),
    );
    put(this.#layers.shapes, painted, this.#destinations());
    put(
      this.#layers.targets,
      this.#targets.map((target) => svg("rect", { ...this.#box(target), "data-move": target.move })),
    );
    this.#choose(null);
    if (document.activeElement === this.element) this.#chooseNear(chosen);
    else if (this.#pointer) this.#hover(this.#pointer);
    if (before && before !== board) this.#animate(before, painted);
  }

  /** `moves` holds {move, share}, the best first. */
  showCandidates(moves) {
    const marks = [];
    const badges = [];
    moves.forEach(({ move, share }, rank) => {
      const shape = this.#board?.targets.find((target) => target.move === move)?.preview;
      if (!shape || (rank && share != null && share < 0.01)) return;
      const kind = rank ? "candidate" : "candidate best";
      marks.unshift(this.#paint({ ...shape, seat: null, text: "" }, kind));
      const { x, y } = centre(this.#box(shape));
      const size = Math.min(1.5, BADGE_UNIT / this.#pixelsPerSquare());
      badges.unshift(
        svg(
          "g",
          { class: `badge ${rank ? "" : "best"}`, transform: `translate(${x} ${y}) scale(${size})` },
          svg("rect", { x: -0.33, y: -0.17, width: 0.66, height: 0.34, rx: 0.17 }),
          svg("text", { "font-size": 0.22, dy: "0.36em" }, share == null ? `#${rank + 1}` : percent(share)),
        ),
      );
    });
    put(this.#layers.candidates, marks, badges);
  }

  /** Show a move that is named elsewhere on the page. */
  preview(move) {
    const target = this.#board?.targets.find((each) => each.move.toLowerCase() === move?.toLowerCase());
    put(this.#layers.preview, target && this.#paint(target.preview, "ghost"));
  }

  #pixelsPerSquare() {
    return this.element.getScreenCTM().a;
  }

  #box({ x, y, width, height }) {
    if (!this.#flipped) return { x, y, width, height };
    return { x: this.#board.width - x - width, y: this.#board.height - y - height, width, height };
  }

  #paint(shape, extra) {
    const box = this.#box(shape);
    const side = breadth(box);
    const rx = { hole: side / 2, piece: side / 2, bar: side / 3 }[shape.kind] ?? side / 12;
    const size = Math.min(shape.kind === "label" ? 0.3 : 0.42, (1.7 * box.width) / shape.text.length);
    return svg(
      "g",
      { class: `${shape.kind} ${seatClass(shape.seat)} ${extra}` },
      shape.kind !== "label" && svg("rect", { ...box, rx }),
      shape.text && svg("text", { ...centre(box), "font-size": size, dy: "0.35em" }, shape.text),
    );
  }

  /** A dot where a piece can go, unless that is nearly everywhere. */
  #destinations() {
    const pieces = this.#targets.map((target) => target.preview).filter((shape) => shape.kind === "piece");
    const cells = this.#board.shapes.filter((shape) => shape.kind === "square" || shape.kind === "hole");
    if (pieces.length > cells.length / 4) return [];
    return pieces.map((shape) => {
      const { x, y } = centre(this.#box(shape));
      return svg("circle", {
        cx: x,
        cy: y,
        r: shape.width / 8,
        class: `destination ${seatClass(shape.seat)}`,
      });
    });
  }

  /** Slide a piece that has changed its place, and fade in one that is new. */
  #animate(before, painted) {
    if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
    const key = (shape) => JSON.stringify(shape);
    const absent = (shapes, others) => {
      const keys = new Set(others.map(key));
      return shapes.filter((shape) => ["piece", "bar"].includes(shape.kind) && !keys.has(key(shape)));
    };
    const came = absent(this.#board.shapes, before.shapes);
    const went = absent(before.shapes, this.#board.shapes);
    if (came.length !== 1) return;
    const origin = went.find((shape) => shape.kind === came[0].kind && shape.seat === came[0].seat);
    const [from, to] = [this.#box(origin ?? came[0]), this.#box(came[0])];
    const frames = origin
      ? { transform: [`translate(${from.x - to.x}px, ${from.y - to.y}px)`, "none"] }
      : { opacity: [0.3, 1] };
    painted[this.#board.shapes.indexOf(came[0])].animate(frames, { duration: 160, easing: "ease-out" });
  }

  /** In the game's own coordinates. */
  #pointOf(event) {
    const point = new DOMPoint(event.clientX, event.clientY).matrixTransform(
      this.element.getScreenCTM().inverse(),
    );
    return this.#board ? this.#box({ x: point.x, y: point.y, width: 0, height: 0 }) : point;
  }

  /** The target under a point; else one whose preview is there; else a thin one close by. */
  #targetAt(point) {
    const away = (target) => distance(target, point);
    return (
      this.#targets.find((target) => !away(target)) ??
      least(
        this.#targets.filter((target) => !distance(target.preview, point)),
        away,
      ) ??
      least(
        this.#targets.filter((target) => isThin(target) && away(target) < REACH),
        away,
      ) ??
      null
    );
  }

  #hover(event) {
    this.#pointer = event;
    this.#choose(event && this.#targetAt(this.#pointOf(event)));
  }

  #click(point, isTouch) {
    const waiting = isTouch && this.#chosen && !distance(this.#chosen.preview, point) ? this.#chosen : null;
    const target = waiting ?? this.#targetAt(point);
    const isFiddly = target && (isThin(target) || breadth(target) * this.#pixelsPerSquare() < FINGER);
    if (target && (!isTouch || !isFiddly || target === this.#chosen)) this.onMove(target.move);
    else this.#choose(target, "tap");
  }

  #press(event) {
    const direction = DIRECTIONS[event.key];
    if (direction) this.#step(direction);
    else if (event.key === "Enter" || event.key === " ") this.#chosen && this.onMove(this.#chosen.move);
    else if (event.key === "Escape") this.element.blur();
    else return;
    event.preventDefault();
    event.stopPropagation();
  }

  /** To the nearest target in a direction, preferring those straight ahead. */
  #step([dx, dy]) {
    if (!this.#chosen) return this.#chooseNear(null);
    const from = centre(this.#box(this.#chosen));
    const cost = (target) => {
      const to = centre(this.#box(target));
      const ahead = (to.x - from.x) * dx + (to.y - from.y) * dy;
      const aside = Math.abs((to.x - from.x) * dy - (to.y - from.y) * dx);
      return ahead > 1e-6 ? ahead + 0.9 * aside : Infinity;
    };
    const next = least(this.#targets, cost);
    if (cost(next) < Infinity) this.#choose(next, "key");
  }

  #chooseNear(earlier) {
    if (!this.#board) return;
    this.#anchor = earlier ?? this.#anchor;
    const point = centre(this.#anchor ?? { ...this.#board, x: 0, y: 0 });
    const pieces = this.#targets.filter((target) => target.preview.kind === "piece");
    this.#choose(
      least(pieces.length ? pieces : this.#targets, (target) => distance(target, point)) ?? null,
      "key",
    );
  }

  #choose(target, by = "pointer") {
    if (target === this.#chosen && target) return;
    this.#chosen = target;
    this.element.classList.toggle("aiming", Boolean(target));
    put(this.#layers.preview, target && this.#paint(target.preview, "ghost"));
    this.onChoose(target?.move ?? null, by);
  }
}
