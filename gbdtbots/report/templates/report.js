// Steps through the sample games. A frame lists its shapes by their place in the game's template.
for (const game of document.querySelectorAll(".game")) {
  const find = (selector) => game.querySelector(selector);
  const frames = JSON.parse(find("script").textContent);
  const shapes = find("template").content.firstElementChild.children;
  const moves = [...game.querySelectorAll(".moves span")];
  const slider = find("input");
  const graph = find(".graph");
  const last = frames.length - 1;

  const show = (wanted) => {
    const ply = Math.max(0, Math.min(last, wanted));
    const frame = frames[ply];
    const before = new Set(frames[Math.max(ply - 1, 0)].shapes);
    const drawn = (frame.shapes ?? []).map((number) => {
      const shape = shapes[number].cloneNode(true);
      shape.classList.toggle("new", !before.has(number));
      return shape;
    });
    slider.value = ply;
    find(".shapes")?.replaceChildren(...drawn);
    find("pre").textContent = frame.text ?? "";
    find(".said").textContent = frame.note;
    game.querySelectorAll(".seats small").forEach((caption, seat) => {
      caption.textContent = frame.captions?.[seat] ?? "";
    });
    moves.forEach((move, index) => move.classList.toggle("current", index === ply - 1));
    find(".moves").scrollTop = ply ? moves[ply - 1].offsetTop - moves[ply - 1].offsetHeight : 0;
    if (graph) graph.lastElementChild.style.left = `${(100 * ply) / last}%`;
  };

  slider.addEventListener("input", () => show(slider.valueAsNumber));
  for (const button of game.querySelectorAll("button")) {
    button.addEventListener("click", () => show(slider.valueAsNumber + Number(button.dataset.step)));
  }
  moves.forEach((move, index) => move.addEventListener("click", () => show(index + 1)));
  graph?.addEventListener("click", (event) => {
    const { left, width } = graph.getBoundingClientRect();
    show(Math.round((last * (event.clientX - left)) / width));
  });
  game.addEventListener("keydown", (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1, Home: -last, End: last }[event.key];
    if (step === undefined || event.altKey || event.metaKey) return;
    event.preventDefault();
    show(slider.valueAsNumber + step);
  });
  show(last);
}
