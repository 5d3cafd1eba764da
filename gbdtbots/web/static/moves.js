// The move list with its side lines, and the graph of the value.

import { $, html, put, seatClass, signed, svg } from "./dom.js";
import { CHANCE } from "./tree.js";

function moveButton(session, node, withValue) {
  const fault = session.review?.faultOf(node);
  const value = withValue && session.game.duel ? session.valueAt(node) : null;
  return html(
    "button",
    {
      class: `move ${seatClass(node.seat)} ${fault?.name ?? ""}`,
      "aria-current": node === session.node && "true",
      tabindex: -1,
      title: fault && `${fault.name}; ${fault.better} was better`,
      onclick: () => session.go(node),
    },
    html("span", { class: "text" }, node.text),
    fault && html("b", {}, fault.mark),
    value != null && html("small", {}, signed(value)),
  );
}

function sideLine(session, first) {
  const parts = [moveButton(session, first)];
  for (let node = first; node.children.length; node = node.children[0]) {
    const [next, ...others] = node.children;
    parts.push(moveButton(session, next), ...others.map((other) => sideLine(session, other)));
  }
  return html("div", { class: "side-line" }, parts);
}

export function showMoves(session) {
  // One column a seat. A row ends when the turn does not pass to the right; chance gets a row to itself.
  const columns = Math.min(session.game.seats.length, 4);
  const rows = [];
  let row = null;
  let column = 0;
  for (const node of session.root.end().path().slice(1)) {
    const place = node.seat === CHANCE ? CHANCE : node.seat % columns;
    if (!row || place <= column || column === CHANCE) {
      const number = node.number !== node.parent.number && String(node.number);
      row = html("div", { class: "row" }, html("span", { class: "number" }, number));
      rows.push(row);
    }
    const button = moveButton(session, node, true);
    button.style.gridColumn = place === CHANCE ? "2 / -1" : place + 2;
    button.classList.toggle("chance", place === CHANCE);
    row.append(button);
    column = place;
    const others = node.parent.children.slice(1);
    if (others.length) {
      rows.push(...others.map((other) => sideLine(session, other)));
      row = null;
    }
  }
  const { result } = session.root.end();
  const list = $("moves");
  const scrolled = list.scrollTop;
  list.style.setProperty("--columns", columns);
  put(
    list,
    rows,
    result && html("p", { class: "result" }, result.text),
    !rows.length && html("p", { class: "faint" }, "No moves yet"),
  );
  list.scrollTop = scrolled;
  if (list.shownNode !== session.node) {
    list.shownNode = session.node;
    const current = list.querySelector("[aria-current]");
    list.scrollTop = current ? current.offsetTop - list.clientHeight / 2 : 0;
  }
}

export function showGraph(session) {
  const line = session.node.end().path();
  const { game, source, review } = session;
  const isSecret = game.hidden && !line.at(-1).result;
  $("course").hidden = isSecret || !(source || session.analyst);
  $("graph").toggleAttribute("hidden", !game.duel || !source);
  $("source").textContent = game.duel ? (source?.name ?? "") : "";
  $("review").hidden = !session.analyst || Boolean(review?.ends.has(line.at(-1)));
  $("review").textContent = session.isInSideLine ? "Review line" : "Review game";
  $("promote").hidden = !session.isInSideLine;
  $("review").disabled = line.length < 3;

  const width = Math.max(line.length - 1, 1);
  const valueOf = (node) => session.valueAt(node);
  const known = line.filter((node) => valueOf(node) != null);
  const mark = (node) => {
    const [x, y] = [node.ply, -valueOf(node)];
    const fault = review?.faultOf(node);
    return fault && svg("line", { class: `fault ${fault.name}`, x1: x, x2: x, y1: y, y2: y });
  };
  // A position that was never valued leaves a gap. One in which chance moves needs no value.
  const runs = [[]];
  for (const node of line) {
    if (valueOf(node) != null) runs.at(-1).push([node.ply, -valueOf(node)]);
    else if (node.mover !== CHANCE) runs.push([]);
  }
  const outlines = runs
    .filter((run) => run.length)
    .map((run) => {
      const [[left, first], [right, last]] = [run[0], run.at(-1)];
      return [[left - 0.5, 0], [left - 0.5, first], ...run, [right + 0.5, last], [right + 0.5, 0]].join(" ");
    });
  const area = (bound) => {
    // Each seat's area is the whole curve, cut off by the edge of its own half.
    const half = {
      y: bound,
      width,
      height: 1,
      viewBox: `0 ${bound} ${width} 1`,
      preserveAspectRatio: "none",
    };
    return svg("svg", half, outlines.map((points) => svg("polygon", { class: seatClass(bound + 1), points })));
  };
  const { ply } = session.node;
  $("graph").setAttribute("viewBox", `0 -1 ${width} 2`);
  put(
    $("graph"),
    area(-1),
    area(0),
    svg("line", { class: "level", x1: 0, x2: width, y1: 0, y2: 0 }),
    svg("line", { class: "now", x1: ply, x2: ply, y1: -1, y2: 1 }),
    known.map(mark),
  );
}

export function nodeUnder(session, event) {
  const line = session.node.end().path();
  const { left, width } = $("graph").getBoundingClientRect();
  return line[Math.round(((event.clientX - left) / width) * (line.length - 1))];
}
