// A saved page: its charts come alive, and lead to and from the cards.
(() => {
  "use strict";
  const DOUBLE_CLICK_MS = 300;
  const withKey = (name, key) => document.querySelector(`[data-${name}="${CSS.escape(key)}"]`);

  for (const figure of document.querySelectorAll(".chart")) {
    burstlineCharts.mount(figure).then((chart) => {
      let revealing;
      figure.addEventListener("chart:select", ({ detail }) => {
        const card = withKey("key", detail.key);
        if (!card) return;
        card.open = true;
        // The page must not move before the second click of a double click, which zooms out.
        revealing = setTimeout(() => {
          card.querySelector("summary").focus({ preventScroll: true });
          card.scrollIntoView({ block: "nearest" });
        }, DOUBLE_CLICK_MS);
      });
      figure.addEventListener("chart:zoom", () => clearTimeout(revealing));
      addEventListener("keydown", (event) => event.key === "Escape" && chart.reset());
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
