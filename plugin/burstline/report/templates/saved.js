// A saved page: its charts come alive, and lead to and from the cards.
(() => {
  "use strict";
  const withKey = (name, key) => document.querySelector(`[data-${name}="${CSS.escape(key)}"]`);

  for (const figure of document.querySelectorAll(".chart")) {
    burstlineCharts.mount(figure).then((chart) => {
      figure.addEventListener("chart:select", ({ detail }) => {
        const card = withKey("key", detail.key);
        if (!card) return;
        card.open = true;
        card.querySelector("summary").focus({ preventScroll: true });
        card.scrollIntoView({ block: "nearest" });
      });
      for (const key of chart.keys) {
        const button = withKey("show", key);
        if (!button) continue;
        button.hidden = false;
        button.addEventListener("click", () => {
          chart.select(key);
          chart.zoomTo(key);
          chart.focus();
          chart.reveal(key);
        });
      }
    });
  }

  addEventListener("beforeprint", () => {
    const closed = document.querySelectorAll("details:not([open])");
    const setOpen = (open) => closed.forEach((card) => { card.open = open; });
    setOpen(true);
    addEventListener("afterprint", () => setOpen(false), { once: true });
  });
})();
