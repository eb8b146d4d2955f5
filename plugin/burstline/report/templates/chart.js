// Draws a chart's Vega spec, and lets a pointer or the keyboard read it, zoom it and choose a band.
//
//   const chart = await burstlineCharts.mount(figure, { remote, zoomed });
//
// The figure sends `chart:select` with { key }, and `chart:zoom` with { start, end } in epoch
// milliseconds, or with null on a reset. `remote` says that the page answers a zoom with a finer
// chart, which it mounts as `zoomed`. Otherwise choosing a band zooms to it too.
// This file shares its scope with chart-drawing.js and chart-input.js.
const FEWEST_BUCKETS = 3, SHORTEST_MS = 1000;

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

  function look(period) {
    box.hide();
    isZoomed = Boolean(period);
    return chart.set("view", period ?? whole).then(describe);
  }

  function show(period) {
    look(period);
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
    look, // Shows [start, end], and sends no event.
    select: (key) => { chart.set("selected", key); },
    zoomTo: (key) => { if (withKey(key)) zoomToBand(withKey(key)); },
    reset,
    focus: () => plot.focus({ preventScroll: true }),
    // Scrolls the page to a band, which in a tall chart may be far from its top.
    reveal(key) {
      const band = withKey(key);
      if (band) scrollBy(0, plot.getBoundingClientRect().top + chart.levelOf(band) - innerHeight / 2);
    },
    destroy() {
      listening.abort();
      resizing.disconnect();
      chart.finalize();
    },
  };
}

window.burstlineCharts = { mount };
