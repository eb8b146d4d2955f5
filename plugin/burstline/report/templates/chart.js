// Draws a chart's Vega spec, and lets a pointer or the keyboard read it, zoom it and choose a band.
//
//   const chart = await burstlineCharts.mount(figure, { remote, zoomed });
//
// The figure sends `chart:select` with { key }, and `chart:zoom` with { start, end } in epoch
// milliseconds, or with null on a reset. `remote` says that the page answers a zoom with a finer
// chart, which it mounts as `zoomed`. Otherwise choosing a band zooms to it too.
window.burstlineCharts = (() => {
  "use strict";
  const DRAG_PX = 6, NEAR_PX = 5, MOST_VALUES = 12, FEWEST_BUCKETS = 3, SHORTEST_MS = 1000;
  // The interpreter (`ast`) and the lack of styles keep Vega within a strict content security policy.
  const EMBEDDING = { mode: "vega", renderer: "svg", ast: true, actions: false, defaultStyle: false, tooltip: false, hover: false };
  const clamp = (value, low, high) => Math.max(low, Math.min(high, value));
  const length = (band) => band.end - band.start;
  let mounted = 0;

  function element(tag, ...children) {
    const node = document.createElement(tag);
    node.append(...children);
    return node;
  }

  function place(node, box) {
    for (const [side, px] of Object.entries(box)) node.style[side] = `${px}px`;
  }

  // The drawing: where things lie in it, in pixels from the plot's corner, and what is in view.
  async function drawn(figure) {
    const plot = figure.querySelector(".plot"), spec = JSON.parse(figure.querySelector("script").textContent);
    const hatch = figure.querySelector("pattern");
    hatch.id += `-${++mounted}`; // Another figure's may be hidden, and would then paint nothing.
    figure.style.setProperty("--hatch", `url(#${hatch.id})`);
    spec.width = plot.clientWidth || spec.width;
    const { view, finalize } = await vegaEmbed(figure.querySelector(".drawing"), spec, EMBEDDING);
    figure.querySelectorAll(".still").forEach((still) => still.remove());
    const get = (name) => view.signal(name), edges = get("edges"), { rows, buckets, series } = spec.usermeta;
    const bands = view.data("bands").slice().sort((a, b) => a.row - b.row || a.start - b.start);
    const xOf = (time) => get("left") + clamp(view.scale("x")(time), 0, get("plotWidth"));
    const inView = (band) => band.end >= get("view")[0] && band.start <= get("view")[1];
    return {
      plot, get, edges, rows, buckets, series, bands, xOf, inView, finalize, whole: get("view"),
      set: (name, value) => view.signal(name, value).runAsync(),
      timeAt: (x) => view.scale("x").invert(clamp(x - get("left"), 0, get("plotWidth"))),
      bucketAt: (time) => clamp(edges.findLastIndex((edge) => edge <= time), 0, buckets.length - 1),
      rowAt: (y) => Math.min(rows.findLastIndex((row) => row.bottom + get("top") < y) + 1, rows.length - 1),
      // The narrowest band within a few pixels, so that thin ones and flares can be hit too.
      bandAt: (x, y, reach) => bands
        .filter((band) => Math.abs(y - get("top") - band.y - band.height / 2) < band.height / 2 + 2 * reach)
        .filter((band) => inView(band) && xOf(band.start) - reach < x && x < xOf(band.end) + reach)
        .sort((a, b) => Math.abs(y - get("top") - a.y - a.height / 2) - Math.abs(y - get("top") - b.y - b.height / 2) || length(a) - length(b))[0],
    };
  }

  // The box that reads out a spot: { time, row, band }.
  function readout(figure, chart) {
    const tip = figure.querySelector(".tip"), cursor = figure.querySelector(".cursor");

    function shade(start, end, top = 0, height = chart.rows.at(-1).bottom) {
      const left = chart.xOf(start);
      place(cursor, { left, width: chart.xOf(end) - left, top: chart.get("top") + top, height });
      cursor.hidden = false;
    }

    function values(bucket, row) {
      const own = chart.series.findLastIndex((series) => series.row <= row);
      const first = clamp(own - MOST_VALUES / 2, 0, chart.series.length - MOST_VALUES);
      return chart.series.slice(first, first + MOST_VALUES)
        .map((series) => element("div", element("span", series.name), element("b", series.values[bucket])));
    }

    function show({ time, row, band }, y) {
      const lines = [], isLane = !chart.series.some((series) => series.row === row);
      cursor.hidden = true;
      if (band && isLane) {
        shade(band.start, band.end, band.y - 3, band.height + 6);
        lines.push(element("b", chart.rows[row].title));
      } else if (chart.buckets.length) {
        const bucket = chart.bucketAt(time);
        shade(chart.edges[bucket], chart.edges[bucket + 1]);
        lines.push(element("b", chart.buckets[bucket]), ...values(bucket, row));
      } else if (y !== undefined) lines.push(element("b", chart.rows[row].title));
      if (band) lines.push(element("p", band.description));
      tip.replaceChildren(...lines);
      tip.hidden = !lines.length;
      place(tip, { left: 0 }); // Or the figure's edge would narrow it.
      const { offsetLeft, offsetTop, clientWidth } = chart.plot, x = offsetLeft + chart.xOf(time);
      const left = x > clientWidth / 2 ? x - tip.offsetWidth - 14 : x + 14;
      const level = offsetTop + (y ?? chart.get("top") + (band && isLane ? band.y : chart.rows[row].bottom));
      const above = level - tip.offsetHeight - 12;
      place(tip, {
        left: clamp(left, 0, figure.clientWidth - tip.offsetWidth),
        top: above < Math.max(0, -figure.getBoundingClientRect().top) ? level + 22 : above,
      });
    }

    return { show, shade, tip, hide: () => { tip.hidden = cursor.hidden = true; } };
  }

  function followPointer(chart, box, actions, listen) {
    const { plot } = chart;
    let pressed = null;
    const at = (event) => {
      const { left, top } = plot.getBoundingClientRect(), x = event.clientX - left, y = event.clientY - top;
      const band = chart.bandAt(x, y, event.pointerType === "touch" ? 2 * NEAR_PX : NEAR_PX);
      return { x, y, band, time: chart.timeAt(x), row: band?.row ?? chart.rowAt(y) };
    };
    const dragged = (spot) => pressed && Math.abs(spot.x - pressed.x) > DRAG_PX && [pressed.time, spot.time].sort((a, b) => a - b);

    listen(plot, "pointerdown", (event) => {
      if (event.button) return;
      pressed = at(event);
      plot.setPointerCapture(event.pointerId);
      box.show(pressed, pressed.y);
    });
    listen(plot, "pointermove", (event) => {
      const spot = at(event), period = dragged(spot);
      plot.classList.toggle("on-band", Boolean(spot.band && !period));
      if (!period) return box.show(spot, spot.y);
      box.hide();
      box.shade(...period);
    });
    // Choosing waits for the click, or the page would move under a finger that is still tapping.
    let tapped = null;
    listen(plot, "pointerup", (event) => {
      const period = dragged(at(event));
      tapped = period ? null : pressed?.band;
      pressed = null;
      if (period && period[1] > period[0]) actions.zoom(...period);
    });
    listen(plot, "click", (event) => {
      if (tapped && event.detail < 2) actions.choose(tapped);
      tapped = null;
    });
    listen(plot, "dblclick", actions.reset);
    listen(plot, "pointercancel", () => { pressed = null; box.hide(); });
    listen(plot, "pointerleave", (event) => event.pointerType === "touch" || box.hide());
    listen(document, "pointerdown", (event) => plot.contains(event.target) || box.hide());
  }

  function followKeys(chart, box, actions, listen) {
    const { plot, edges, bands } = chart;
    let spot = { row: 0 };
    const within = (time) => time >= chart.get("view")[0] && time < chart.get("view")[1];
    const middle = (start, end) => (Math.max(start, chart.get("view")[0]) + Math.min(end, chart.get("view")[1])) / 2;
    const bandOver = (row, start, end) => bands
      .filter((band) => band.row === row && band.start < end && band.end >= start)
      .sort((a, b) => length(a) - length(b))[0];

    function read(next) {
      spot = next;
      box.show(spot);
      box.tip.scrollIntoView({ block: "nearest" });
    }

    function stepBuckets(step, row = spot.row) {
      if (!chart.buckets.length) return stepBands(step);
      const [first, last] = [chart.bucketAt(chart.get("view")[0]), chart.bucketAt(chart.get("view")[1] - 1)];
      const from = within(spot.time) ? chart.bucketAt(spot.time) : step < 0 ? last + 1 : first - 1;
      const bucket = clamp(from + step, first, last), [start, end] = edges.slice(bucket, bucket + 2);
      row = clamp(row, 0, chart.series.at(-1).row);
      read({ row, time: middle(start, end), band: bandOver(row, start, end) });
    }

    function stepBands(step) {
      // A panel may repeat the bands of the one above, and a lane those of a panel.
      const name = (band) => `${band.key} ${band.description}`, seen = new Set();
      const stops = bands.filter((band) => chart.inView(band) && (band.label || !band.key || !seen.has(band.key)) && seen.add(band.key));
      let from = stops.indexOf(spot.band);
      if (from < 0 && spot.band) from = stops.findIndex((band) => name(band) === name(spot.band));
      if (from < 0) from = step < 0 ? stops.length : -1;
      const band = stops[clamp(from + step, 0, stops.length - 1)];
      if (band) read({ band, row: band.row, time: middle(band.start, band.end) });
    }

    function scale(factor) {
      const [start, end] = chart.get("view"), centre = within(spot.time) ? spot.time : (start + end) / 2;
      actions.zoom(centre - (end - start) * factor / 2, centre + (end - start) * factor / 2);
    }

    listen(plot, "keydown", (event) => {
      const stride = event.shiftKey ? 10 : 1;
      const action = {
        ArrowRight: () => stepBuckets(stride),
        ArrowLeft: () => stepBuckets(-stride),
        End: () => stepBuckets(Infinity),
        Home: () => stepBuckets(-Infinity),
        ArrowDown: () => stepBands(stride),
        ArrowUp: () => stepBands(-stride),
        PageDown: () => (chart.buckets.length ? stepBuckets(0, spot.row + 1) : stepBands(10)),
        PageUp: () => (chart.buckets.length ? stepBuckets(0, spot.row - 1) : stepBands(-10)),
        Enter: () => spot.band && actions.choose(spot.band),
        "+": () => scale(0.5),
        "=": () => scale(0.5),
        "-": () => scale(2),
      }[event.key];
      if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      action();
    });
    listen(plot, "blur", box.hide);
  }

  async function mount(figure, { remote = false, zoomed = false } = {}) {
    const chart = await drawn(figure), box = readout(figure, chart), { plot, whole } = chart;
    const find = (selector) => figure.querySelector(selector), listening = new AbortController();
    const listen = (target, type, handler) => target.addEventListener(type, handler, { signal: listening.signal });
    const send = (type, detail) => figure.dispatchEvent(new CustomEvent(`chart:${type}`, { detail, bubbles: true }));
    const withKey = (key) => chart.bands.find((band) => band.key === key);
    const span = whole[1] - whole[0];
    const narrowest = remote || !chart.buckets.length ? SHORTEST_MS : (FEWEST_BUCKETS * span) / chart.buckets.length;
    let isZoomed = zoomed;

    function describe() {
      if (!isZoomed && document.activeElement === find(".reset")) plot.focus({ preventScroll: true });
      find(".reset").hidden = !isZoomed;
      find(".view").textContent = isZoomed ? `Zoomed in: ${chart.get("viewText")}.` : "";
    }

    function show(period) {
      box.hide();
      isZoomed = Boolean(period);
      chart.set("view", period ?? whole).then(describe);
      send("zoom", period && { start: period[0], end: period[1] });
    }

    // A chart that is itself a zoom is part of something longer, so the view may leave it.
    function zoom(start, end) {
      const wanted = Math.max(end - start, narrowest), from = (start + end - wanted) / 2;
      if (!zoomed && wanted >= span) return reset();
      const first = zoomed ? from : clamp(from, whole[0], whole[1] - wanted);
      show([Math.round(first), Math.round(first + wanted)]);
    }

    function reset() {
      if (isZoomed) show(null);
      else box.hide();
    }

    function zoomToBand(band) {
      const margin = Math.max(length(band) / 2, remote || !chart.buckets.length ? span / 400 : 0);
      zoom(band.start - margin, band.end + margin);
    }

    function choose(band) {
      chart.set("selected", band.key);
      if (!remote) zoomToBand(band);
      if (band.key) send("select", { key: band.key });
    }

    followPointer(chart, box, { zoom, reset, choose }, listen);
    followKeys(chart, box, { zoom, reset, choose }, listen);
    listen(find(".reset"), "click", () => { plot.focus({ preventScroll: true }); reset(); });
    listen(figure, "keydown", (event) => event.key === "Escape" && reset());
    const resizing = new ResizeObserver(() => {
      if (!plot.clientWidth || plot.clientWidth === chart.get("width")) return;
      box.hide();
      chart.set("width", plot.clientWidth);
    });
    resizing.observe(plot);
    Object.assign(plot, { tabIndex: 0, role: "application", ariaRoleDescription: "chart", ariaDescription: find(".keys").textContent });
    find(".tools").hidden = false;
    describe();
    figure.dataset.drawn = "";

    return {
      keys: new Set(chart.bands.map((band) => band.key).filter(Boolean)),
      select: (key) => { chart.set("selected", key); },
      zoomTo: (key) => { if (withKey(key)) zoomToBand(withKey(key)); },
      focus: () => plot.focus({ preventScroll: true }),
      // Scrolls the page to a band, which in a tall chart may be far from its top.
      reveal(key) {
        const band = withKey(key);
        if (band) scrollBy(0, plot.getBoundingClientRect().top + chart.get("top") + band.y + band.height / 2 - innerHeight / 2);
      },
      destroy() {
        listening.abort();
        resizing.disconnect();
        chart.finalize();
      },
    };
  }

  return { mount };
})();
