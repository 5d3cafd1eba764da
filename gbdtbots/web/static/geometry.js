// Boxes and points, in the units of a game's board, and which of a board's spots a point or a key means.
// A spot is a box with a `preview`: the target of a move, or a piece that can be picked up.

const REACH = 0.3; // how far, in squares, a thin spot draws the pointer
const CORRECTING_REACH = 0.4; // the same, for a finger that is already placing a thin piece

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
  return (
    under(point) ??
    nearest(covering, point) ??
    thinNear(spots, point, REACH) ??
    under(cellCentre(shapes, point))
  );
}

/** A tap beside a thin piece that waits to be confirmed asks for a neighbour of it, rather than for a square. */
export function correction(spots, waiting, point) {
  if (!isThin(waiting)) return undefined;
  if (!distance(waiting, point)) return waiting;
  const others = spots.filter((spot) => spot !== waiting);
  return thinNear(others, point, distance(waiting.preview, point) < REACH ? 1 : CORRECTING_REACH);
}

/** Whether a finger at this point may have been meant for a thin spot. */
export const isNearThin = (spots, point) => Boolean(thinNear(spots, point, REACH / 2));

/** The nearest spot in a direction, preferring those straight ahead. */
export function spotToward(spots, from, [dx, dy]) {
  const cost = (spot) => {
    const to = centre(spot);
    const ahead = (to.x - from.x) * dx + (to.y - from.y) * dy;
    const aside = Math.abs((to.x - from.x) * dy - (to.y - from.y) * dx);
    return ahead > 1e-6 ? ahead + 0.9 * aside : Infinity;
  };
  return least(
    spots.filter((spot) => cost(spot) < Infinity),
    cost,
  );
}
