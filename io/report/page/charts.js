// The report's charts. Each takes a canvas and figures, and knows nothing of the page.
/* global ui */
/* exported charts */
"use strict";

const charts = (() => {
  const runColour = (run) => ui.colour(`series-${run.index % 8}`);
  // Dashes tell the lines apart where colour does not.
  const runDash = (run) => [[], [7, 3], [], [2, 3]][run.index % 4];
  const short = (text) => (text.length > 34 ? `${text.slice(0, 33)}…` : text);

  /** The unit in which times up to `largest` seconds read best. */
  function timeUnit(largest) {
    const units = [["days", 86400], ["hours", 3600], ["minutes", 60]];
    const [name, seconds] = units.find(([, length]) => largest >= 3 * length) ?? ["seconds", 1];
    return { name, seconds };
  }

  /** How a figure goes on an axis. */
  function scaleOf(metric, largest) {
    if (metric.endsWith("utilization")) return { name: "% of capacity", divisor: 0.01 };
    if (!metric.endsWith("_s")) return { name: "CPU-hours", divisor: 1 };
    const unit = timeUnit(largest);
    return { name: unit.name, divisor: unit.seconds };
  }

  const clockAxis = (unit, span) =>
    ui.axis(`${unit.name} since the first job`, {
      type: "linear",
      min: 0,
      max: span / unit.seconds,
      ticks: { includeBounds: false, maxRotation: 0 },
    });

  /** Draws the interval of each horizontal bar, and its text if it has one. */
  const whiskers = {
    id: "whiskers",
    afterDatasetsDraw({ ctx, scales, data }) {
      ctx.save();
      ctx.strokeStyle = ctx.fillStyle = ui.colour("text");
      ctx.textBaseline = "middle";
      data.datasets[0].data.forEach(({ x, margin, text }, row) => {
        const y = scales.y.getPixelForValue(row);
        const [left, right] = [x - margin, x + margin].map((end) =>
          scales.x.getPixelForValue(Math.max(end, scales.x.min)));
        if (margin > 0) {
          ctx.stroke(new Path2D(`M${left} ${y}H${right}M${left} ${y - 4}v8M${right} ${y - 4}v8`));
        }
        if (text) ctx.fillText(text, right + 6, y);
      });
      ctx.restore();
    },
  };

  function bars(canvas, rows, xAxis, room) {
    ui.chart(canvas, {
      type: "bar",
      plugins: [whiskers],
      data: {
        datasets: [{
          data: rows.map((row, y) => ({ ...row, y: String(y) })),
          backgroundColor: rows.map((row) => row.colour),
          maxBarThickness: 26,
        }],
      },
      options: {
        indexAxis: "y",
        layout: { padding: { right: room } },
        scales: {
          x: { ...xAxis, ticks: { maxRotation: 0, maxTicksLimit: 7 } },
          y: { grid: { display: false }, ticks: { autoSkip: false, callback: (y) => short(rows[y].name) } },
        },
        plugins: {
          legend: { display: false },
          tooltip: { callbacks: { title: ([item]) => item.raw.name, label: (item) => item.raw.tip } },
        },
      },
    });
  }

  function figure(canvas, runs, metric) {
    const top = Math.max(...runs.map(({ figures }) => figures[metric].mean + figures[metric].margin));
    const { name, divisor } = scaleOf(metric, top);
    const rows = runs.map((run) => {
      const { mean, margin, text } = run.figures[metric];
      const colour = runColour(run);
      return { name: run.label, x: mean / divisor, margin: margin / divisor, text, tip: text, colour };
    });
    bars(canvas, rows, ui.axis(name, { min: 0, suggestedMax: top / divisor }), 110);
  }

  function changes(canvas, groups) {
    const reach = Math.max(1, ...groups.map((group) => Math.abs(group.difference) + group.margin));
    const unit = timeUnit(reach);
    const rows = groups.map((group) => ({
      name: group.name,
      x: group.difference / unit.seconds,
      margin: group.margin / unit.seconds,
      colour: ui.colour(group.significant === false ? "idle" : group.difference < 0 ? "better" : "worse"),
      tip: `${ui.number(group.jobs)} jobs: from ${ui.duration(group.baseline_wait_s)}` +
        ` to ${ui.duration(Math.max(0, group.baseline_wait_s + group.difference))}`,
    }));
    const range = { suggestedMin: -reach / unit.seconds, suggestedMax: reach / unit.seconds };
    bars(canvas, rows, ui.axis(`← shorter    ${unit.name}    longer →`, range), 0);
  }

  /** Marks where the trace ends, after which the machine only drains. */
  const lastArrival = (detail, unit) => ({
    id: "lastArrival",
    afterDraw({ ctx, chartArea: area, scales }) {
      const x = scales.x.getPixelForValue((detail.last_submit - detail.from) / unit.seconds);
      if (x < area.left || x > area.left + 0.95 * area.width) return;
      const text = "last job arrives";
      ctx.save();
      ctx.strokeStyle = ui.colour("text");
      ctx.setLineDash([3, 3]);
      ctx.stroke(new Path2D(`M${x} ${area.top}V${area.bottom}`));
      const width = ctx.measureText(text).width + 6;
      const left = x + width < area.right ? x + 1 : x - width - 1;
      ctx.fillStyle = ui.colour("card");
      ctx.fillRect(left, area.top, width, 17);
      ctx.fillStyle = ui.colour("text");
      ctx.fillText(text, left + 3, area.top + 12);
      ctx.restore();
    },
  });

  function lines(canvas, datasets, scales, title, plugins = []) {
    const key = datasets[0].fill ? {} : { boxWidth: 28, boxHeight: 1 };
    ui.chart(canvas, {
      type: "line",
      plugins,
      data: { datasets },
      options: {
        scales,
        elements: { point: { radius: 0 }, line: { borderWidth: 2 } },
        interaction: { mode: "nearest", axis: "x", intersect: false },
        plugins: {
          legend: { labels: { ...key, sort: (one, other) => one.datasetIndex - other.datasetIndex } },
          tooltip: { callbacks: { title: ([item]) => title(item.raw.x) } },
        },
      },
    });
  }

  const runLine = (run, data) => ({
    label: short(run.label),
    data,
    borderColor: runColour(run),
    backgroundColor: runColour(run),
    borderDash: runDash(run),
    // Dashes go on top, so that two runs that agree both show.
    order: runDash(run).length > 0 ? 0 : 1,
  });

  function overTime(detail, values, unit) {
    const step = (detail.until - detail.from) / values.length / unit.seconds;
    return values.map((y, i) => ({ x: (i + 0.5) * step, y }));
  }

  function waits(canvas, runs) {
    const marks = new Map([[1, "1 s"], [10, "10 s"], [60, "1 min"], [600, "10 min"], [3600, "1 h"],
      [21600, "6 h"], [86400, "1 d"], [604800, "7 d"]]);
    const longest = Math.max(60, ...runs.flatMap((run) => run.detail.waits));
    const datasets = runs.map((run) =>
      runLine(run, run.detail.waits.map((x, i) => ({ x, y: 100 * run.detail.started[i] }))));
    const x = ui.axis("wait (logarithmic)", {
      type: "logarithmic",
      min: 1,
      max: longest,
      afterBuildTicks: (axis) => {
        axis.ticks = [...marks.keys()].filter((value) => value <= longest).map((value) => ({ value }));
      },
      ticks: { callback: (value) => marks.get(value) },
    });
    lines(canvas, datasets, { x, y: ui.axis("% of jobs", { suggestedMin: 50, max: 100 }) },
      (wait) => `% started within ${ui.duration(wait)}`);
  }

  function queue(canvas, runs, span) {
    const unit = timeUnit(span);
    lines(canvas, runs.map((run) => runLine(run, overTime(run.detail, run.detail.waiting, unit))),
      { x: clockAxis(unit, span), y: ui.axis("jobs waiting", { min: 0 }) },
      (at) => `after ${ui.duration(at * unit.seconds)}`, [lastArrival(runs[0].detail, unit)]);
  }

  function capacity(canvas, detail, span, canStrand) {
    const unit = timeUnit(span);
    const idle = detail.allocated.map((cpus, i) => Math.max(0, detail.cpus - cpus - detail.stranded[i]));
    const datasets = Object.entries({ allocated: detail.allocated, stranded: detail.stranded, idle })
      .filter(([label]) => canStrand || label !== "stranded")
      .map(([label, values], layer) => ({
        label,
        data: overTime(detail, values, unit),
        backgroundColor: ui.colour(label),
        borderWidth: 0,
        fill: layer === 0 ? "origin" : "-1",
      }));
    const y = ui.axis("CPUs", { stacked: true, min: 0, max: detail.cpus });
    lines(canvas, datasets, { x: clockAxis(unit, span), y },
      (at) => `after ${ui.duration(at * unit.seconds)}`, [lastArrival(detail, unit)]);
  }

  const pointLabels = {
    id: "pointLabels",
    afterDatasetsDraw(chart) {
      const { ctx, chartArea } = chart;
      const taken = [];
      ctx.save();
      ctx.fillStyle = ui.colour("text");
      chart.data.datasets.forEach((dataset, set) => {
        chart.getDatasetMeta(set).data.forEach(({ x, y }, i) => {
          const { tag } = dataset.data[i];
          const width = ctx.measureText(tag).width;
          const left = x + 8 + width < chartArea.right ? x + 8 : x - 8 - width;
          const covers = (other) => Math.abs(other.y - y) < 14 && other.left < left + width && left < other.right;
          if (taken.some(covers)) return;
          taken.push({ y, left, right: left + width });
          ctx.fillText(tag, left, y - 8);
        });
      });
      ctx.restore();
    },
  };

  /** A line for each set of runs that differ in the last setting alone. */
  function tradeOff(canvas, runs, metric, label) {
    const scale = (of) => scaleOf(of, Math.max(...runs.map((run) => run.figures[of].mean)));
    const [across, up] = [scale(metric), scale("mean_wait_s")];
    const families = new Map();
    for (const run of runs) {
      const family = run.settings.slice(0, -1).join(" ");
      families.set(family, [...(families.get(family) ?? []), {
        name: run.label,
        tag: run.settings.at(-1).replace(/^[^=]*=/, ""),
        x: run.figures[metric].mean / across.divisor,
        y: run.figures.mean_wait_s.mean / up.divisor,
      }]);
    }
    const datasets = [...families].map(([family, data], index) =>
      ({ ...runLine({ index, label: family || "others" }, data), showLine: true, borderWidth: 1.5, pointRadius: 5 }));
    ui.chart(canvas, {
      type: "scatter",
      plugins: [pointLabels],
      data: { datasets },
      options: {
        scales: {
          x: ui.axis(`${label}, ${across.name}`, { grace: "5%" }),
          y: ui.axis(`mean wait, ${up.name}`, { grace: "10%" }),
        },
        plugins: {
          legend: { display: families.size > 1, labels: { boxWidth: 28, boxHeight: 1 } },
          tooltip: { callbacks: { title: ([item]) => item.raw.name } },
        },
      },
    });
  }

  return { timeUnit, clockAxis, lastArrival, figure, changes, waits, queue, capacity, tradeOff };
})();
