// Boxes and points, in the units of a game's board, and which of a board's spots a point or a key means.
// A spot is a box with a `preview`: the target of a move, or a piece that can be picked up.

const REACH = 0.3; // how far, in squares, a thin spot draws the pointer
const CORRECTING_REACH = 0.4; // the same, for a finger that is already placing a thin piece
const DROPPING_REACH = 0.35;
const LEVEL = 1e-6;

export const centre = (box) => ({ x: box.x + box.width / 2, y: box.y + box.height / 2 });
export const breadth = (box) => Math.min(box.width, box.height);
export const isThin = (box) => 2 * breadth(box) < Math.max(box.width, box.height) && breadth(box) < 2 * REACH;
export const sameBox = (a, b) =>
  Boolean(a && b) && ["x", "y", "width", "height"].every((key) => a[key] === b[key]);
const least = (items, measure) => items.reduce((a, b) => (measure(b) < measure(a) ? b : a), items[0]);
const apart = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);

export function distance(box, { x, y }) {
  return Math.hypot(
    Math.max(box.x - x, 0, x - box.x - box.width),
    Math.max(box.y - y, 0, y - box.y - box.height),
  );
}

export const nearest = (spots, point) =>
  least(spots, (spot) => distance(spot, point) + apart(centre(spot), point) / 100);

const thinNear = (spots, point, reach) =>
  nearest(
    spots.filter((spot) => isThin(spot) && distance(spot, point) < reach),
    point,
  );

/** A point anywhere in a cell stands for the cell's centre. Hexagons' boxes overlap, so the nearest counts. */
function cellCentre(shapes, point) {
  const cells = shapes.filter(
    (shape) => ["hexagon", "square"].includes(shape.kind) && !distance(shape, point),
  );
  return least(cells.map(centre), (each) => apart(each, point)) ?? point;
}

/** The spot under a point; else one whose preview is there; else a thin one close by; else its cell's. */
export function spotAt(spots, shapes, point) {
  const under = (at) => spots.find((spot) => !distance(spot, at));
  const covering = spots.filter((spot) => isThin(spot) && !distance(spot.preview, point));
  const isOnPiece = shapes.some((shape) => shape.kind === "piece" && !distance(shape, point));
  return (
    under(point) ??
    nearest(covering, point) ??
    (isOnPiece ? undefined : thinNear(spots, point, REACH)) ??
    under(cellCentre(shapes, point))
  );
}

/** The spot that a dragged piece is meant for, though it may fall a little short. */
export const dropAt = (spots, point) =>
  nearest(
    spots.filter((spot) => spot.move && distance(spot, point) < DROPPING_REACH),
    point,
  );

export const overlap = (a, b) => !distance(a, centre(b));

/** A tap beside a thin piece that waits to be confirmed asks for a neighbour of it, rather than for a square. */
export function correction(spots, waiting, point) {
  if (!isThin(waiting)) return undefined;
  if (!distance(waiting, point)) return waiting;
  const others = spots.filter((spot) => spot !== waiting);
  return thinNear(others, point, distance(waiting.preview, point) < REACH ? 1 : CORRECTING_REACH);
}

/** Whether a finger at this point may have been meant for a thin spot. */
export const isNearThin = (spots, point) => Boolean(thinNear(spots, point, REACH / 2));

/** Up and down go to the next row of spots, and left and right along a row, so that every spot is reached. */
export function spotToward(spots, from, [dx, dy]) {
  const ahead = (spot) => (centre(spot).x - from.x) * dx + (centre(spot).y - from.y) * dy;
  const aside = (spot) => Math.abs((centre(spot).x - from.x) * dy - (centre(spot).y - from.y) * dx);
  const onward = spots.filter((spot) => ahead(spot) > LEVEL);
  if (dy) {
    const step = Math.min(...onward.map(ahead));
    return least(onward.filter((spot) => ahead(spot) < step + LEVEL), aside);
  }
  const inRow = onward.filter((spot) => aside(spot) < LEVEL);
  return least(inRow.length ? inRow : onward, (spot) => ahead(spot) + aside(spot));
}
