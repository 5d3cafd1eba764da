// The board: shows a position, and turns a mouse, a finger or the arrow keys into one of its moves.

import { put, svg } from "./dom.js";
import {
  breadth,
  centre,
  correction,
  distance,
  dropAt,
  isNearThin,
  isThin,
  nearest,
  overlap,
  sameBox,
  spotAt,
  spotToward,
} from "./geometry.js";
import { Painter } from "./painter.js";

const PADDING = 0.22;
const FINGER = 24; // pixels; a tap on a smaller target, or on a thin one, waits to be confirmed
const BADGE_UNIT = 54; // pixels; a badge keeps its size on a board of any size
const DRAG = 0.3; // squares that a held piece must travel to count as dragged
const DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const LAYERS = ["shapes", "reasons", "hints", "candidates", "preview", "cursor", "sources", "targets"];

export class BoardView {
  #painter = null;
  #painted = []; // an element for each of the board's shapes
  #targets = [];
  #sources = []; // the pieces that can be picked up
  #spots = []; // what can be chosen now
  #held = null; // the piece that has been picked up
  #chosen = null;
  #isWaiting = false; // whether the chosen move waits to be confirmed
  #pointer = null; // the last event of a mouse that is over the board
  #press = null; // where the button or the finger went down
  #cursor = null; // the keyboard's place on the board, which outlives any one position
  #layers = Object.fromEntries(LAYERS.map((name) => [name, svg("g", { class: name })]));

  /** `onChoose` gets the move under the pointer or the cursor, and "pointer", "key" or "tap". */
  constructor(element, { onMove, onChoose }) {
    Object.assign(this, { element, onMove, onChoose });
    put(element, Object.values(this.#layers));
    const on = (type, handle) => element.addEventListener(type, (event) => this.#painter && handle(event));
    on("pointerdown", (event) => this.#pressDown(event));
    on("pointermove", (event) => this.#pointAt(event));
    on("pointerup", (event) => this.#release(event));
    on("pointercancel", () => (this.#press = null));
    on("pointerleave", (event) => event.pointerType === "touch" || this.#hover(null));
    // A finger on a piece drags it; anywhere else it scrolls the page.
    on("touchmove", (event) => this.#press?.isOnPiece && event.preventDefault());
    on("mousedown", (event) => {
      // A click leaves the arrow keys to the move list.
      event.preventDefault();
      document.activeElement?.blur();
    });
    on("keydown", (event) => this.#key(event));
    on("focus", () => this.#placeCursor());
    on("blur", () => this.#isWaiting || this.#choose(null));
  }

  show(board, { last, lastSource, flipped, playable }) {
    const before = flipped === this.#painter?.flipped ? this.#painter.board : null;
    this.#painter = new Painter(board, flipped);
    this.#targets = playable ? board.targets : [];
    const [width, height] = [board.width + 2 * PADDING, board.height + 2 * PADDING];
    this.element.setAttribute("viewBox", `${-PADDING} ${-PADDING} ${width} ${height}`);
    this.element.parentNode.style.setProperty("--aspect", width / height);

    const painted = (this.#painted = this.#painter.position(last, lastSource));
    put(this.#layers.shapes, painted);
    const pieces = new Map(this.#targets.map(({ source }) => [source && `${source.x},${source.y}`, source]));
    this.#sources = [...pieces.values()].filter(Boolean).map((source) => {
      const cell = this.#painter.cellAt(source);
      // Hexagons' boxes overlap.
      return { ...(cell.kind === "hexagon" ? source : cell), preview: source };
    });
    // These stay while a piece is held: a touch whose element is removed turns into a scroll.
    put(
      this.#layers.sources,
      this.#sources.map((source) => svg("rect", this.#painter.box(source))),
    );
    this.#hold(null);
    if (document.activeElement === this.element) this.#placeCursor();
    else if (this.#pointer) this.#hover(this.#pointer);
    if (before && before !== board) this.#painter.animate(before, painted);
  }

  /** `moves` holds {move, share}, the best first. `better` is the target of a move that was missed. */
  showCandidates(moves, better) {
    if (!this.#painter) return;
    const size = Math.min(1.5, BADGE_UNIT / this.#pixelsPerSquare());
    const shown = moves
      .map((move, rank) => ({ move, rank, target: this.#targetOf(move.move) }))
      .filter(({ move, rank, target }) => target && !(rank && move.share != null && move.share < 0.01))
      .reverse();
    put(
      this.#layers.candidates,
      better && this.#painter.move(better, "better"),
      shown.map(({ target, rank }) => this.#painter.move(target, rank ? "candidate" : "candidate best")),
      shown.map(({ target, move, rank }) => !this.#painter.isArrow(target) && this.#painter.badge(target, move, rank, size)),
    );
  }

  /** `shapes` are a game's own, such as a path. `cells` each hold a `cell`, a `side` and a `strength` to 1. */
  showReason({ shapes = [], cells = [] } = {}) {
    if (!this.#painter) return;
    for (const tint of this.element.querySelectorAll(".place")) tint.remove();
    for (const { cell, side, strength } of cells) {
      const tint = this.#painter.shape({ ...cell, text: "" }, `place ${side}`);
      tint.style.opacity = 0.2 + 0.8 * strength;
      // Right on its cell, it covers neither the cell's text nor a piece.
      this.#painted[this.#painter.indexAt(cell)]?.firstChild.after(tint);
    }
    put(
      this.#layers.reasons,
      shapes.map((shape) => this.#painter.shape(shape)),
    );
  }

  /** Show a move that is named elsewhere on the page. */
  preview(move) {
    this.#drawPreview(this.#targetOf(move) ?? (this.#isWaiting && this.#chosen));
  }

  confirm() {
    if (this.#isWaiting) this.#take(this.#chosen);
  }

  cancel() {
    this.#choose(null);
  }

  #targetOf(move) {
    return this.#painter?.board.targets.find((each) => each.move.toLowerCase() === move?.toLowerCase());
  }

  #pixelsPerSquare() {
    return this.element.getScreenCTM().a;
  }

  #drawPreview(spot) {
    const isFromAfar = spot?.move && !this.#held && this.#painter.isArrow(spot);
    put(
      this.#layers.preview,
      spot?.move && [
        this.#painter.shape(spot.preview, "ghost"),
        isFromAfar && this.#painter.move(spot, "ghost"),
      ],
    );
  }

  // Choosing

  /** Pick a piece up, or with null put it down. */
  #hold(piece) {
    this.#held = piece;
    const movesOf = (source) => this.#targets.filter((target) => sameBox(target.source, source));
    const moves = piece ? movesOf(piece) : this.#targets.filter((target) => !target.source);
    const isFree = (spot) => !moves.some((move) => overlap(move, spot));
    if (!piece && this.#sources.length === 1) moves.push(...movesOf(this.#sources[0].preview).filter(isFree));
    this.#spots = [...moves, ...this.#sources.filter(isFree)];
    put(
      this.#layers.hints,
      piece && this.#painter.shape(this.#painter.cellAt(piece), "held"),
      this.#painter.destinations(moves),
    );
    put(
      this.#layers.targets,
      moves.map((target) => svg("rect", { ...this.#painter.box(target), "data-move": target.move })),
    );
    this.#choose(null);
  }

  #choose(spot = null, by = "pointer") {
    if (spot && spot === this.#chosen && by === "pointer") return;
    this.#chosen = spot;
    this.#isWaiting = by === "tap" && Boolean(spot);
    this.element.classList.toggle("aiming", Boolean(spot));
    this.#drawPreview(spot);
    this.onChoose(spot?.move ?? null, by);
  }

  #take(spot) {
    if (!spot?.move) return this.#hold(spot && !sameBox(spot.preview, this.#held) ? spot.preview : null);
    if (this.#isWaiting) this.#choose(null);
    return this.onMove(spot.move);
  }

  // The mouse and the finger

  /** In the game's own coordinates. */
  #pointOf(event) {
    const screen = new DOMPoint(event.clientX, event.clientY);
    return this.#painter.box(screen.matrixTransform(this.element.getScreenCTM().inverse()));
  }

  #spotAt(point) {
    return spotAt(this.#spots, this.#painter.board.shapes, point);
  }

  #hover(event) {
    this.#pointer = event;
    if (!this.#isWaiting) this.#choose(event && this.#spotAt(this.#pointOf(event)));
  }

  #pressDown(event) {
    if (event.button) return;
    const point = this.#pointOf(event);
    const spot = this.#spotAt(point);
    const isOnPiece = Boolean(spot && !spot.move);
    this.#press = { point, isOnPiece, wasHeld: isOnPiece && sameBox(spot.preview, this.#held) };
    if (!isOnPiece) return;
    this.#hold(spot.preview);
    this.element.setPointerCapture(event.pointerId);
  }

  #isDragging(point) {
    return this.#press?.isOnPiece && this.#held && distance(this.#press.point, point) > DRAG;
  }

  #pointAt(event) {
    const point = this.#pointOf(event);
    if (this.#isDragging(point)) {
      const { width, height } = this.#held;
      const piece = { ...this.#held, x: point.x - width / 2, y: point.y - height / 2 };
      put(this.#layers.preview, this.#painter.shape(piece, "ghost"));
    } else if (event.pointerType !== "touch") this.#hover(event);
  }

  #release(event) {
    const point = this.#pointOf(event);
    const [press, isDragged, spot] = [this.#press, this.#isDragging(point), this.#spotAt(point)];
    this.#press = null;
    if (!press) return;
    if (isDragged) this.#drop(spot?.move ? spot : dropAt(this.#spots, point));
    else if (press.isOnPiece) press.wasHeld && this.#hold(null);
    else if (event.pointerType === "touch") this.#tap(spot, point);
    else this.#take(spot);
  }

  /** A piece that is dropped on no move of its own stays in the hand. */
  #drop(spot) {
    if (spot) this.#take(spot);
    else this.#hold(this.#held);
  }

  /** Once a move waits to be confirmed, a tap only ever moves the preview. */
  #tap(spot, point) {
    if (this.#isWaiting) return this.#choose(correction(this.#spots, this.#chosen, point) ?? spot, "tap");
    const isSmall = spot && Math.max(breadth(spot), breadth(spot.preview)) * this.#pixelsPerSquare() < FINGER;
    const isDoubtful = spot?.move && (isSmall || isThin(spot) || isNearThin(this.#spots, point));
    return isDoubtful ? this.#choose(spot, "tap") : this.#take(spot);
  }

  // The keyboard

  #key(event) {
    const direction = !event.shiftKey && DIRECTIONS[event.key];
    if (direction) {
      const onBoard = direction.map((step) => (this.#painter.flipped ? -step : step));
      const next = spotToward(this.#spots, centre(this.#cursor), onBoard);
      if (next) this.#moveCursor(next);
    } else if (event.key === "Enter" || event.key === " ") {
      const isPiece = this.#chosen && !this.#chosen.move;
      if (this.#chosen?.source && this.#sources.length === 1) this.#lookAhead(this.#chosen);
      this.#take(this.#chosen);
      if (isPiece) this.#placeCursor();
    } else if (event.key === "Escape" && this.#held) {
      this.#hold(null);
      this.#placeCursor();
    } else return;
    event.preventDefault();
    event.stopPropagation();
  }

  /** The only piece that moves is likely to go on in the same direction. */
  #lookAhead(target) {
    const [from, to] = [target.source, target.preview].map(centre);
    const step = Math.hypot(to.x - from.x, to.y - from.y) || 1;
    this.#cursor = { ...target, x: target.x + (to.x - from.x) / step, y: target.y + (to.y - from.y) / step };
  }

  /** On the spot nearest to where it was. Where there is nothing to choose, it waits in its place. */
  #placeCursor() {
    const { board } = this.#painter;
    const isLike = (spot) => isThin(spot) === Boolean(this.#cursor && isThin(this.#cursor));
    const pool = this.#held ? this.#spots.filter((spot) => spot.move) : this.#spots;
    this.#cursor ??= { x: board.width / 2 - 0.5, y: board.height / 2 - 0.5, width: 1, height: 1 };
    this.#moveCursor(nearest(pool.some(isLike) ? pool.filter(isLike) : pool, centre(this.#cursor)));
  }

  #moveCursor(spot) {
    this.#cursor = spot ?? this.#cursor;
    put(this.#layers.cursor, svg("rect", { ...this.#painter.box(this.#cursor), rx: 0.1 }));
    this.#choose(spot, "key");
  }
}
