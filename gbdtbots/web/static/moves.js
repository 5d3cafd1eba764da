// The move list with its side lines, and the graph of the value.

import { $, html, put, seatClass, signed, svg } from "./dom.js";
import { CHANCE } from "./tree.js";

// How much of the mover's value, on its scale of −1 to 1, each kind of move gives away.
const FAULTS = [
  { loss: 0.7, mark: "??", name: "blunder" },
  { loss: 0.45, mark: "?", name: "mistake" },
  { loss: 0.25, mark: "?!", name: "inaccuracy" },
];

function faultOf(session, node) {
  const [before, after] = [node.parent.analysis, node.analysis];
  if (!session.game.duel || !session.analysing || !before || before.moves[0].move === node.text) return null;
  if (!after && !node.view?.result) return null;
  const loss = session.shown(node.parent.value - node.value, node.seat);
  return FAULTS.find((fault) => loss >= fault.loss);
}

function moveButton(session, node, withValue) {
  const fault = faultOf(session, node);
  const showsValue =
    withValue && session.game.duel && node.value != null && (session.analysing || session.record);
  return html(
    "button",
    {
      class: `move ${seatClass(node.seat)} ${fault?.name ?? ""}`,
      "aria-current": node === session.node && "true",
      tabindex: -1,
      title: fault && `${fault.name}; ${node.parent.analysis.moves[0].move} was better`,
      onclick: () => session.go(node),
    },
    html("span", { class: "text" }, node.text),
    fault && html("b", {}, fault.mark),
    showsValue && html("small", {}, signed(node.value)),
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
  let number = 0;
  for (const node of session.root.end().path().slice(1)) {
    const place = node.seat === CHANCE ? CHANCE : node.seat % columns;
    const isNewTurn = place !== CHANCE && (!number || place <= column || column === CHANCE);
    if (isNewTurn) number += 1;
    if (isNewTurn || place === CHANCE || !row) {
      row = html("div", { class: "row" }, html("span", { class: "number" }, isNewTurn && String(number)));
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
  const end = session.root.end();
  const result = end === session.record?.end ? session.record.result : end.view?.result;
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
  const { game } = session;
  const isOn = (session.analysing && session.analyst) || session.record;
  $("course").hidden = !game.duel || !isOn || (game.hidden && !line.at(-1).view?.result && !session.record);
  $("review").hidden = !session.analyst || !session.analysing;
  $("review").disabled = line.length < 3 || session.doing === "reviewing";

  const width = Math.max(line.length - 1, 1);
  const known = line.filter((node) => node.value != null);
  const area = (bound) => {
    // Each seat's area is the whole curve, cut off by the edge of its own half.
    const points = known.map((node) => `${node.ply},${-node.value}`);
    const outline = known.length ? `${known[0].ply},0 ${points.join(" ")} ${known.at(-1).ply},0` : "";
    const half = {
      y: bound,
      width,
      height: 1,
      viewBox: `0 ${bound} ${width} 1`,
      preserveAspectRatio: "none",
    };
    return svg("svg", half, svg("polygon", { class: seatClass(bound + 1), points: outline }));
  };
  const { ply } = session.node;
  $("graph").setAttribute("viewBox", `0 -1 ${width} 2`);
  put(
    $("graph"),
    area(-1),
    area(0),
    svg("line", { class: "level", x1: 0, x2: width, y1: 0, y2: 0 }),
    svg("line", { class: "now", x1: ply, x2: ply, y1: -1, y2: 1 }),
  );
}

export function nodeUnder(session, event) {
  const line = session.node.end().path();
  const { left, width } = $("graph").getBoundingClientRect();
  return line[Math.round(((event.clientX - left) / width) * (line.length - 1))];
}
