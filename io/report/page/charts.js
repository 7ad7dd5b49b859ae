// The report's charts. Each takes a canvas and figures, and knows nothing of the page.
/* global ui */
/* exported charts */
"use strict";

const charts = (() => {
  const runColour = (run) => ui.colour(`series-${run.index % 8}`);
  // Dashes tell the lines apart where colour does not.
  const runDash = (run) => [[], [7, 3], [], [2, 3]][run.index % 4];
  /** A long label gets a line for each of its settings. */
  const inLines = (text) => (text.length > 26 ? text.split(/ (?!off$|on$)/) : text);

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

  const HOUR = 3600;
  // An SWF log counts from its own beginning.
  const hasCalendar = (at) => at > 3650 * 24 * HOUR;

  /** Such as "3 Mar 14:00", in UTC, or "day 3 14:00". */
  function momentText(at, withTime = true) {
    const date = new Date(at * 1000);
    const day = hasCalendar(at) ? date.toLocaleDateString("en-GB", { day: "numeric", month: "short", timeZone: "UTC" })
      : `day ${Math.floor(at / (24 * HOUR)) + 1}`;
    return withTime ? `${day} ${date.toISOString().slice(11, 16)}` : day;
  }

  const yearOf = (at) => new Date(at * 1000).getUTCFullYear();
  /** The axis names the year, unless it has two. Then each tick names its own. */
  const isOneYear = (origin, from, until) => !hasCalendar(origin) || yearOf(origin + from) === yearOf(origin + until);
  const clockTitle = (origin, from, until) =>
    (!hasCalendar(origin) ? "time" : isOneYear(origin, from, until) ? `${yearOf(origin + from)}, UTC` : "UTC");

  /** Such as "13 Jan to 23 Jan 2025", or nothing for a log without a calendar. */
  function periodText(from, until) {
    if (!hasCalendar(from)) return "";
    const [first, last] = [from, until].map((at) => `${momentText(at, false)} ${yearOf(at)}`);
    return first === last ? first : `${yearOf(from) === yearOf(until) ? momentText(from, false) : first} to ${last}`;
  }

  /** Its values are seconds after `origin`, and its ticks fall on round times. */
  const clockAxis = (origin, from, until) =>
    ui.axis(clockTitle(origin, from, until), {
      type: "linear",
      min: from,
      max: until,
      afterBuildTicks: (axis) => {
        const most = Math.max(2, axis.chart.width / 100);
        const step = [1 / 60, 1 / 12, 0.25, 1, 3, 6, 12, 24, 48, 72, 168, 336, 672, 2016, 8736].map((hours) => hours * HOUR)
          .find((length) => (until - from) / length <= most) ?? until - from;
        axis.ticks = [];
        for (let at = Math.ceil((origin + from) / step) * step; at <= origin + until; at += step) {
          axis.ticks.push({ value: at - origin, withTime: step < 24 * HOUR });
        }
      },
      ticks: {
        maxRotation: 0,
        callback(value, at, ticks) {
          const text = momentText(origin + value, ticks[at].withTime);
          return isOneYear(origin, from, until) ? text : [text, String(yearOf(origin + value))];
        },
      },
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
          y: {
            grid: { display: false },
            ticks: { autoSkip: false, callback: (y) => inLines(rows[y].name) },
            // Chart.js would cut the labels at half of the chart's width.
            afterFit(axis) {
              axis.ctx.font = Chart.helpers.toFont(Chart.defaults.font).string;
              axis.width = 14 + Math.max(...rows.flatMap(({ name }) => inLines(name)).map((line) => axis.ctx.measureText(line).width));
            },
          },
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

  /** Marks where the trace ends, after which the machine only drains. */
  const lastArrival = (detail) => ({
    id: "lastArrival",
    afterDraw({ ctx, chartArea: area, scales }) {
      const x = scales.x.getPixelForValue(detail.last_submit - detail.from);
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
    label: run.label,
    data,
    borderColor: runColour(run),
    backgroundColor: runColour(run),
    borderDash: runDash(run),
    // Dashes go on top, so that two runs that agree both show.
    order: runDash(run).length > 0 ? 0 : 1,
  });

  function overTime(detail, values) {
    const step = (detail.until - detail.from) / values.length;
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
    const { detail } = runs[0];
    lines(canvas, runs.map((run) => runLine(run, overTime(run.detail, run.detail.waiting))),
      { x: clockAxis(detail.from, 0, span), y: ui.axis("jobs waiting", { min: 0 }) },
      (at) => momentText(detail.from + at), [lastArrival(detail)]);
  }

  const area = (label, colour, data, layer) =>
    ({ label, data, backgroundColor: ui.colour(colour), borderWidth: 0, fill: layer === 0 ? "origin" : "-1" });

  function capacity(canvas, detail, span, canStrand) {
    const idle = detail.allocated.map((cpus, i) => Math.max(0, detail.cpus - cpus - detail.stranded[i]));
    const datasets = Object.entries({ allocated: detail.allocated, stranded: detail.stranded, idle })
      .filter(([label]) => canStrand || label !== "stranded")
      .map(([label, values], layer) => area(label, label, overTime(detail, values), layer));
    const y = ui.axis("CPUs", { stacked: true, min: 0, max: detail.cpus });
    lines(canvas, datasets, { x: clockAxis(detail.from, 0, span), y }, (at) => momentText(detail.from + at), [lastArrival(detail)]);
  }

  /** Each layer has a value for each of the times. */
  function stacked(canvas, times, layers, unit) {
    const [origin] = times;
    const datasets = layers.map(({ label, colour, values }, layer) =>
      area(label, colour, values.map((y, i) => ({ x: times[i] - origin, y })), layer));
    lines(canvas, datasets, { x: clockAxis(origin, 0, times.at(-1) - origin), y: ui.axis(unit, { stacked: true, min: 0 }) },
      (at) => momentText(origin + at));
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
          const covers = (top) => taken.some((other) => Math.abs(other.top - top) < 13 && other.left < left + width && left < other.right);
          // Labels of points that lie together are stacked, away from the nearer edge.
          let top = y - 8;
          while (covers(top)) top += y < (chartArea.top + chartArea.bottom) / 2 ? 13 : -13;
          taken.push({ top, left, right: left + width });
          ctx.fillText(tag, left, top);
        });
      });
      ctx.restore();
    },
  };

  /** A line for each set of runs that differ in the swept setting alone. */
  function tradeOff(canvas, runs, swept, metric, label) {
    const scale = (of) => scaleOf(of, Math.max(...runs.map((run) => run.figures[of].mean)));
    const [across, up] = [scale(metric), scale("mean_wait_s")];
    const families = new Map();
    for (const run of runs) {
      const own = run.settings.find((setting) => setting.startsWith(`${swept}=`));
      const family = run.settings.filter((setting) => setting !== own).join(" ");
      families.set(family, [...(families.get(family) ?? []), {
        name: run.label,
        tag: own?.slice(swept.length + 1) ?? run.label,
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

  return { inLines, momentText, periodText, clockAxis, lastArrival, figure, waits, queue, capacity, stacked, tradeOff };
})();
