"use strict";
// Hover and zoom. Positions are shares of the whole span, and every label arrives ready-made.
const PATH_UNITS = 1000, TICK_PX = 76, MARK_PX = 22, DRAG_PX = 6;
const percent = (share) => `${100 * share}%`;
const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

function element(tag, ...children) {
  const node = document.createElement(tag);
  node.append(...children);
  return node;
}

function enliven(figure) {
  const find = (selector) => figure.querySelector(selector);
  const all = (selector) => [...figure.querySelectorAll(selector)];
  const data = JSON.parse(find("script").textContent);
  const plot = find(".plot"), tip = find(".tip"), cursor = find(".cursor");
  const advice = find(".view").textContent, tickPatterns = all(".ticks > g:first-child");
  const narrowest = Math.min(1, 3 / data.ticks.at(-1).length);
  let from = 0, to = 1, pressed = null;

  const onScreen = (share) => (share - from) / (to - from);
  const inView = (node) => +node.dataset.to >= from && +node.dataset.from <= to;
  const ends = (node) => [node.dataset.from, node.dataset.to].map((end) => clamp(onScreen(+end), 0, 1));
  const bucketAt = (share) =>
    clamp(data.edges.findLastIndex((edge) => edge <= share), 0, data.buckets.length - 1);
  const pointerAt = (event) => {
    const box = plot.getBoundingClientRect();
    return from + clamp((event.clientX - box.left) / box.width, 0, 1) * (to - from);
  };

  function visibleTicks(width) {
    const depths = data.ticks
      .map((ticks) => ticks.filter(([at]) => from <= at && at <= to))
      .filter((ticks) => ticks.length);
    const apart = (ticks) =>
      ticks.length < 2 ? Infinity : (onScreen(ticks[1][0]) - onScreen(ticks[0][0])) * width;
    const fitting = depths.findLastIndex((ticks) => apart(ticks) >= TICK_PX);
    // One tick gives no scale: thin out the next depth instead.
    const ticks = (depths[fitting]?.length > 1 ? depths[fitting] : depths[fitting + 1]) ?? depths.at(-1) ?? [];
    const stride = Math.max(1, Math.ceil(TICK_PX / apart(ticks)));
    return ticks.filter((_, number) => number % stride === 0);
  }

  function draw() {
    const width = plot.clientWidth, zoomed = to - from < 1;
    if (!width) return;
    for (const curves of all(".curves")) {
      const height = curves.getAttribute("height");
      curves.setAttribute("viewBox", `${from * PATH_UNITS} -1 ${(to - from) * PATH_UNITS} ${height}`);
    }
    for (const point of all(".point")) {
      point.setAttribute("display", inView(point) ? "inline" : "none");
      point.setAttribute("x", percent(ends(point)[0]));
    }
    for (const band of all(".band, .gap")) {
      const [left, right] = ends(band);
      band.setAttribute("display", inView(band) ? "inline" : "none");
      band.setAttribute("x", percent(left));
      band.setAttribute("width", percent(Math.max(right - left, 1.5 / width)));
    }
    for (const mark of all(".mark")) {
      const [left, right] = ends(mark);
      const fits = (mark.dataset.room / (to - from)) * width >= MARK_PX;
      mark.setAttribute("display", inView(mark) && fits ? "inline" : "none");
      mark.setAttribute("x", percent((left + right) / 2));
    }
    for (const [number, axis] of all(".ticks").entries()) {
      axis.replaceChildren(...visibleTicks(width).map(([at, label]) => {
        const tick = tickPatterns[number].cloneNode(true), [line, text] = tick.children;
        for (const [node, name] of [[line, "x1"], [line, "x2"], [text, "x"]]) {
          node.setAttribute(name, percent(onScreen(at)));
        }
        text.textContent = label;
        return tick;
      }));
    }
    const opening = data.buckets[bucketAt(from)]?.split(" – ")[0];
    find(".view").textContent = zoomed ? `Zoomed in${opening ? `, from ${opening}` : ""}.` : advice;
    find(".reset").hidden = !zoomed;
  }

  function zoom(low, high) {
    const span = clamp(high - low, narrowest, 1);
    from = clamp((low + high - span) / 2, 0, 1 - span);
    to = from + span;
    tip.hidden = cursor.hidden = true;
    draw();
  }

  function zoomToBand(band) {
    const low = +band.dataset.from, high = +band.dataset.to, margin = (high - low) / 2;
    zoom(low - margin, high + margin);
  }

  function shade(low, high) {
    const [left, right] = [low, high].map((share) => clamp(onScreen(share), 0, 1));
    Object.assign(cursor.style, { left: percent(left), width: percent(right - left) });
    cursor.hidden = false;
  }

  // The narrowest band within a few pixels, so that thin ones and flares can be hit too.
  function bandAt({ clientX: x, clientY: y }) {
    const near = all(".band").filter((band) => {
      const box = band.getBoundingClientRect();
      return inView(band) && x > box.left - 4 && x < box.right + 4 && y > box.top - 8 && y < box.bottom + 8;
    });
    const size = (band) => band.dataset.to - band.dataset.from;
    return near.sort((one, other) => size(one) - size(other))[0];
  }

  function explain(event) {
    const lines = [], band = bandAt(event);
    if (data.buckets.length) {
      const bucket = bucketAt(pointerAt(event));
      shade(data.edges[bucket], data.edges[bucket + 1]);
      lines.push(element("b", data.buckets[bucket]));
      for (const [name, values] of data.series) lines.push(element("div", name, element("b", values[bucket])));
    }
    if (band) lines.push(element("p", band.getAttribute("aria-label")));
    tip.replaceChildren(...lines);
    tip.hidden = !lines.length;
    const box = plot.getBoundingClientRect(), x = event.clientX - box.left;
    const left = x > box.width / 2 ? x - tip.offsetWidth - 14 : x + 14;
    tip.style.left = `${clamp(left, 0, box.width - tip.offsetWidth)}px`;
    tip.style.top = `${Math.max(0, event.clientY - box.top - tip.offsetHeight - 10)}px`;
  }

  const dragged = (event) => pressed && Math.abs(event.clientX - pressed.clientX) > DRAG_PX;
  const selection = (event) => [pointerAt(pressed), pointerAt(event)].sort((a, b) => a - b);

  plot.addEventListener("pointerdown", (event) => {
    if (event.button) return;
    pressed = event;
    plot.setPointerCapture(event.pointerId);
    explain(event);
  });
  plot.addEventListener("pointermove", (event) => {
    if (!dragged(event)) return explain(event);
    tip.hidden = true;
    shade(...selection(event));
  });
  plot.addEventListener("pointerup", (event) => {
    const band = pressed && bandAt(event);
    if (dragged(event)) zoom(...selection(event));
    else if (band) {
      zoomToBand(band);
      explain(event);
    }
    pressed = null;
  });
  plot.addEventListener("pointercancel", () => { pressed = null; tip.hidden = cursor.hidden = true; });
  plot.addEventListener("pointerleave", (event) => {
    if (event.pointerType === "mouse") tip.hidden = cursor.hidden = true;
  });
  plot.addEventListener("dblclick", () => zoom(0, 1));
  find(".reset").addEventListener("click", () => zoom(0, 1));

  for (const band of all(".band")) {
    band.setAttribute("aria-label", band.textContent);
    band.replaceChildren(); // Its <title> would open a second tooltip.
  }
  for (const button of document.querySelectorAll("[data-show]")) {
    const band = all(".band").find((each) => each.dataset.key === button.dataset.show);
    if (!band) continue;
    button.hidden = false;
    button.addEventListener("click", () => {
      zoomToBand(band);
      band.scrollIntoView({ block: "center" });
    });
  }
  figure.classList.add("live");
  find(".tools").hidden = false;
  new ResizeObserver(draw).observe(plot);
  matchMedia("print").addEventListener("change", draw);
  draw();
}

document.querySelectorAll(".chart").forEach(enliven);
addEventListener("beforeprint", () => {
  const closed = document.querySelectorAll("details:not([open])");
  const setOpen = (open) => closed.forEach((card) => { card.open = open; });
  setOpen(true);
  addEventListener("afterprint", () => setOpen(false), { once: true });
});
