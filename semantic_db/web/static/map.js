// The map: points on a canvas, with as many names as fit. The address keeps the view.
"use strict";

(async () => {
  const canvas = document.getElementById("map");
  const status = document.getElementById("status");
  const pen = canvas.getContext("2d");
  const [REACH, MOST_LABELS, LONGEST_LABEL, DEEPEST] = [14, 150, 28, 400];

  const data = await fetch(canvas.dataset.points)
    .then((reply) => reply.json())
    .catch(() => ({ error: "the server did not answer" }));
  if (data.error || !data.points.length) {
    status.className = "fault";
    status.textContent = `There is no map: ${data.error ?? "no name has any themes"}.`;
    canvas.parentElement.hidden = true;
    return;
  }
  const points = data.points.map(([text, to, label, x, y, colour]) => ({ text, to, label, x, y, colour }));
  const focus = points.find((point) => point.label === canvas.dataset.focus);
  const saved = location.hash.slice(1).split(",").map(Number);
  const isSaved = saved.length === 3 && saved.every(Number.isFinite) && saved[2] > 0;
  let [middleX, middleY, zoom] = isSaved ? saved : focus ? [focus.x, focus.y, 6] : [0.5, 0.5, 1];
  let pointed = focus;

  const count = (number) => number.toLocaleString("en");
  const part = points.length < data.total ? `The ${count(points.length)} best-connected of ` : "";
  const absent = canvas.dataset.focus && !focus ? "That name is not on the map. " : "";
  const summary = `${absent}${part}${count(data.total)} names, placed by their themes. Drag to move, scroll to zoom, click to open.`;
  status.textContent = summary;

  const style = (name) => getComputedStyle(canvas).getPropertyValue(name).trim();
  const scale = () => 0.92 * zoom * Math.min(canvas.clientWidth, canvas.clientHeight);

  function drawLegend() {
    const hues = style("--hues").split(" ");
    const items = data.values.map((value, at) => {
      const [item, dot] = [document.createElement("li"), document.createElement("span")];
      dot.style.background = hues[at];
      item.append(dot, value);
      return item;
    });
    document.getElementById("legend").replaceChildren(...items);
  }

  function draw() {
    const [width, height, size] = [canvas.clientWidth, canvas.clientHeight, scale()];
    [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
    pen.scale(devicePixelRatio, devicePixelRatio);
    const shown = points
      .map((point) => [point, (point.x - middleX) * size + width / 2, (point.y - middleY) * size + height / 2])
      .filter(([, x, y]) => x > 0 && x < width && y > 0 && y < height);
    const hues = style("--hues").split(" ");
    const radius = Math.min(Math.max(120 / Math.sqrt(shown.length), 1.6), 5);
    pen.globalAlpha = data.values.length ? 0.8 : 0.5;
    for (const [point, x, y] of shown.toReversed()) {
      pen.fillStyle = data.values.length ? hues.at(point.colour) : hues[0];
      pen.beginPath();
      pen.arc(x, y, radius, 0, 2 * Math.PI);
      pen.fill();
    }
    pen.globalAlpha = 1;
    drawLabels([...shown.filter(([point]) => point === pointed), ...shown], radius, width);
  }

  // The best-connected come first, and a name that would cover another is left out.
  function drawLabels(shown, radius, room) {
    const taken = [];
    const [ink, accent] = [style("--ink"), style("--accent")];
    Object.assign(pen, { strokeStyle: style("--card"), lineWidth: 3, lineJoin: "round", textAlign: "center" });
    for (const [point, x, y] of shown.slice(0, 3000)) {
      if (taken.length === MOST_LABELS) break;
      const isPointed = point === pointed;
      const text = point.text.length > LONGEST_LABEL && !isPointed ? `${point.text.slice(0, LONGEST_LABEL - 1)}…` : point.text;
      pen.font = `${isPointed ? "bold 14px" : "12px"} system-ui, sans-serif`;
      const half = pen.measureText(text).width / 2;
      const middle = Math.min(Math.max(x, half + 4), room - half - 4);
      if (taken.some(([a, b, c]) => Math.abs(a - middle) < c + half + 14 && Math.abs(b - y) < 26)) continue;
      taken.push([middle, y, half]);
      pen.fillStyle = isPointed ? accent : ink;
      pen.strokeText(text, middle, y - radius - 4);
      pen.fillText(text, middle, y - radius - 4);
      if (isPointed) pen.fillRect(x - radius - 1, y - radius - 1, 2 * radius + 2, 2 * radius + 2);
    }
  }

  let [frame, saving] = [0, 0];
  const save = () => history.replaceState(null, "", `#${[middleX, middleY, zoom].map((x) => x.toFixed(4))}`);
  function redraw() {
    cancelAnimationFrame(frame);
    frame = requestAnimationFrame(draw);
  }

  function move(right, down) {
    middleX += right / scale();
    middleY += down / scale();
    clearTimeout(saving);
    saving = setTimeout(save, 200);
    redraw();
  }

  // What is at this place on the canvas stays there.
  function magnify(factor, x = canvas.clientWidth / 2, y = canvas.clientHeight / 2) {
    const [right, down] = [x - canvas.clientWidth / 2, y - canvas.clientHeight / 2];
    move(right, down);
    zoom = Math.min(Math.max(zoom * factor, 0.5), DEEPEST);
    move(-right, -down);
  }

  function nearest(x, y, reach) {
    const size = scale();
    const [atX, atY] = [middleX + (x - canvas.clientWidth / 2) / size, middleY + (y - canvas.clientHeight / 2) / size];
    let [best, least] = [undefined, reach / size];
    for (const point of points) {
      const distance = Math.hypot(point.x - atX, point.y - atY);
      if (distance < least) [best, least] = [point, distance];
    }
    return best;
  }

  function pointAt(point) {
    canvas.style.cursor = point ? "pointer" : "grab";
    if (point !== pointed) redraw();
    pointed = point;
  }

  function open(point) {
    if (!point) return;
    save();
    location.assign(point.to);
  }

  const fingers = new Map();
  let travel = 0;
  canvas.addEventListener("pointerdown", (event) => {
    canvas.setPointerCapture(event.pointerId);
    travel = fingers.size ? Infinity : 0;
    fingers.set(event.pointerId, [event.offsetX, event.offsetY]);
  });
  canvas.addEventListener("pointermove", (event) => {
    const [before, now] = [fingers.get(event.pointerId), [event.offsetX, event.offsetY]];
    if (!before) return pointAt(nearest(...now, REACH));
    const other = [...fingers].find(([id]) => id !== event.pointerId)?.[1];
    const gap = ([x, y]) => Math.hypot(x - other[0], y - other[1]) || 1;
    if (other) magnify(gap(now) / gap(before), ...other);
    else move(before[0] - now[0], before[1] - now[1]);
    travel += Math.hypot(before[0] - now[0], before[1] - now[1]);
    fingers.set(event.pointerId, now);
  });
  canvas.addEventListener("pointercancel", (event) => fingers.delete(event.pointerId));
  canvas.addEventListener("pointerup", (event) => {
    fingers.delete(event.pointerId);
    if (travel < 5 && event.button === 0) open(nearest(event.offsetX, event.offsetY, REACH));
  });
  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    magnify(Math.exp(-event.deltaY / (event.deltaMode ? 12 : 400)), event.offsetX, event.offsetY);
  });
  canvas.addEventListener("keydown", (event) => {
    const step = { ArrowLeft: [-40, 0], ArrowRight: [40, 0], ArrowUp: [0, -40], ArrowDown: [0, 40] }[event.key];
    const factor = { "+": 1.4, "=": 1.4, "-": 1 / 1.4 }[event.key];
    if (event.ctrlKey || event.metaKey || event.altKey || !(step || factor || event.key === "Enter")) return;
    event.preventDefault();
    if (step) move(...step);
    if (factor) magnify(factor);
    pointAt(nearest(canvas.clientWidth / 2, canvas.clientHeight / 2, Infinity));
    status.textContent = `Enter opens ${pointed.text}.`;
    if (event.key === "Enter") open(pointed);
  });
  for (const button of document.querySelectorAll("[data-zoom]")) {
    button.addEventListener("click", () => magnify(Number(button.dataset.zoom)));
  }
  new ResizeObserver(redraw).observe(canvas);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => {
    drawLegend();
    redraw();
  });
  drawLegend();
})();
