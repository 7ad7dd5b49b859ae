// What the report and the live view share: safe elements, units, and charts that follow the theme.
/* exported ui */
"use strict";

const ui = (() => {
  const dark = matchMedia("(prefers-color-scheme: dark)");

  /** A colour of theme.css, such as "stranded", as it is now. */
  const colour = (name) =>
    getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

  /** Children that are strings become text, never markup. */
  function element(tag, properties = {}, ...children) {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children.flat().filter((child) => child !== null && child !== undefined));
    return made;
  }

  function swatch(name) {
    const made = element("span", { className: "swatch" });
    made.style.background = `var(--${name})`;
    return made;
  }

  /** A bar that fills that share of its line. */
  function meter(name, share) {
    const made = Object.assign(swatch(name), { className: "meter" });
    made.style.width = `max(2px, ${share} * var(--meter-length, 100%))`;
    return made;
  }

  /** Such as `PriorityWeightAge=100000`, which may break between its words and never inside a number. */
  const breakable = (text) => text.split(/(?<=[=,_/])(?!\d{3}\b)|(?<==)|(?<=\.)(?=\D)|(?<=[a-z])(?=[A-Z])/)
    .flatMap((part, at) => (at === 0 ? [part] : [element("wbr"), part]));

  /** A table. Each row is a list of cells. */
  const grid = (headings, rows, className = "") => stacking(element("table", {},
    element("thead", {}, element("tr", {}, headings.map((text) => element("th", { scope: "col", className }, breakable(text))))),
    element("tbody", {}, rows.map((cells) => element("tr", {}, cells)))));

  /** Lets a table of many columns become a list of small cards on a narrow screen. */
  function stacking(table) {
    if (!table) return table;
    table.classList.add("stacks");
    const headings = [...table.tHead.rows[0].cells].map((cell) => cell.textContent);
    for (const row of table.tBodies[0].rows) {
      for (const cell of [...row.cells].slice(1)) cell.dataset.heading = headings[cell.cellIndex];
    }
    return table;
  }

  const number = (value, decimals = 0) =>
    value.toLocaleString("en", { minimumFractionDigits: decimals, maximumFractionDigits: decimals });

  const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
  const percent = (share) => (share > 0 && share < 0.005 ? "<1%" : `${number(100 * share)}%`);

  function duration(seconds) {
    if (seconds < 120) return `${number(seconds)} s`;
    if (seconds < 7200) return `${number(seconds / 60)} min`;
    return seconds < 172800 ? `${number(seconds / 3600, 1)} h` : `${number(seconds / 86400, 1)} d`;
  }

  const memory = (mb) => (mb < 1024 ? `${number(mb)} MB` : `${number(mb / 1024, mb < 10240 ? 1 : 0)} GB`);

  /** A scale of Chart.js. The title should name the unit. */
  const axis = (text, more = {}) => ({ title: { display: true, text }, ...more });

  function styleCharts() {
    Chart.defaults.color = colour("muted");
    Chart.defaults.borderColor = colour("rule");
    Chart.defaults.font.family = "system-ui, sans-serif";
    Chart.defaults.animation = false;
    Chart.defaults.maintainAspectRatio = false;
    Chart.defaults.plugins.legend.labels.boxWidth = 12;
  }

  /** Canvases do not follow the stylesheet, so a page draws them again here. */
  const onThemeChange = (redraw) => dark.addEventListener("change", redraw);

  /** Draws on the canvas, in place of any chart that is there. */
  function chart(canvas, config) {
    Chart.getChart(canvas)?.destroy();
    styleCharts();
    return new Chart(canvas, config);
  }

  return { colour, element, swatch, meter, grid, stacking, number, counted, percent, duration, memory, axis, onThemeChange, chart };
})();
