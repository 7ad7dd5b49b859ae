// Fills the page from its data.
/* global ui, charts, words, causes, advice, winners, Timeline */
/* exported report */
"use strict";

const report = (() => {
  const { element } = ui;
  const find = (id) => document.getElementById(id);
  const data = JSON.parse(find("data").textContent);
  const runs = data.runs.map((run, index) => ({ ...run, index }));
  const subject = runs[data.subject];
  const detailed = runs.filter((run) => run.detail);
  const span = Math.max(...detailed.map(({ detail }) => detail.until - detail.from));

  const meanings = {
    mean_wait_s: "From when a job may start until it does.",
    work_weighted_wait_s: "Large, long jobs count for more: this rises if they are starved.",
    p99_wait_s: "One job in a hundred waits longer than this.",
    stranded_cpu_hours: "Free CPUs that lack memory on their node, while jobs wait.",
    cpu_utilization: "CPU time allocated, over the period in which jobs arrived.",
    bounded_slowdown: "Wait plus run time, over run time: how the wait feels.",
    makespan_s: "From when the first job could start to the last end.",
    period_s: "The time that utilization is measured over.",
    lost_cpu_hours: "The work of jobs that were preempted, and then cancelled or requeued.",
    time_limit_accuracy: "Run time over the time that jobs asked for.",
  };
  const placements = {
    recorded: "Each job goes to the partition that the trace names, or as under open if it names none. The waits are simulated too.",
    static: "A fixed rule: jobs with much memory per CPU go to the fat partitions, and the rest to the slim ones.",
    open: "Each job lists every partition that is big enough. It needs no software.",
    sjp: "sjp chooses each job's partitions and node, so that the space left over stays usable.",
    pooled: "An imaginary machine with all CPUs and memory in one node: a reference for what is left to win.",
  };

  const drawings = [];
  /** Draws now, and again when the theme or one of the controls changes. It is told whether it draws for print. */
  function draw(drawing, ...controls) {
    drawings.push(drawing);
    for (const control of controls) control.addEventListener("change", () => drawing(false));
    drawing(false);
  }

  const capital = (text) => text[0].toUpperCase() + text.slice(1);
  const key = (entries) => entries.map(([colour, text]) => element("span", {}, ui.swatch(colour), text));

  function offer(select, choices, chosen) {
    select.append(...choices.map(([value, text]) => element("option", { value }, text)));
    select.value = chosen;
    return select;
  }
  const offerRuns = (select, some, chosen) =>
    offer(select, some.map((run) => [run.index, run.label]), chosen.index);

  function addChart(parent, title, note, height) {
    const canvas = element("canvas", { role: "img", ariaLabel: title });
    const box = element("div", { className: "chart" }, canvas);
    box.style.height = `${height}px`;
    parent.append(element("div", {}, element("h3", {}, title),
      note ? element("p", { className: "muted" }, note) : null, box));
    return canvas;
  }

  function scaleCaveat() {
    const [scale, ...others] = new Set(data.time_scales);
    if (others.length > 0) return "These runs differ in load: --time-scale has multiplied the gaps between submissions.";
    return scale === 1 ? "" : `This is a what-if, and not the ${data.synthetic ? "workload's own" : "site's real"} load: jobs arrive` +
      ` ${(1 / scale).toLocaleString("en", { maximumSignificantDigits: 3 })} times as fast (--time-scale ${scale}).`;
  }

  function showHeader() {
    if (data.causes) document.title = find("title").textContent = data.advice ? "Why jobs wait, and what would help" : "Why jobs wait";
    const { from, last_submit: until } = detailed[0].detail;
    const isReal = !data.synthetic && data.time_scales[0] === 1;
    const period = isReal && charts.periodText(data.causes?.over_time[0]?.at ?? from, until);
    // The headline ends with how much of the wait the replay was given, which bears on trust.
    const end = data.causes && data.is_given_wait ? data.headline.lastIndexOf("; ") : data.headline.length;
    find("headline").textContent = `${period ? `${period}: ` : ""}${data.headline.slice(0, end)}.`;
    if (end < data.headline.length) find("trust").append(element("p", {}, `${data.headline.slice(end + 2)}.`));
    const caveats = [data.synthetic && "These jobs are synthetic. Replay your own before you decide anything.", scaleCaveat()];
    find("caveats").append(...caveats.filter(Boolean).map((text) => element("p", { className: "warning" }, text)));
    const notes = data.warnings.length + data.unschedulable.length;
    if (notes === 0) {
      const isAssumed = data.causes?.basis.length + data.causes?.inferred.length > 0;
      if (isAssumed) find("trust").append(element("p", {}, element("a", { href: "#inputs" }, "What had to be assumed"), " is at the end of this report."));
      return;
    }
    const note = element("p", {}, element("a", { href: "#inputs" }, notes === 1 ? "One warning" : `${notes} warnings`),
      " on the inputs, at the end of this report, may bear on these figures.");
    if (!data.causes) note.className = "warning";
    find(data.causes ? "trust" : "caveats").append(note);
  }

  function showVerdict() {
    if (!data.causes) find("sentences").append(...data.verdict.map((sentence, at) => element("p", { className: at === 0 ? "lead" : "" }, sentence)));
    if (runs.length === 1) return;
    const rowHeight = Math.max(28, ...runs.map(({ label }) => 17 * [charts.inLines(label)].flat().length));
    find("key-figures").classList.toggle("has-long-labels", runs.some(({ label }) => label.length > 14));
    const fourth = data.counts_memory ? "stranded_cpu_hours" : "cpu_utilization";
    for (const metric of ["mean_wait_s", fourth, "work_weighted_wait_s", "p99_wait_s"]) {
      const title = capital(data.metrics[metric]);
      const canvas = addChart(find("key-figures"), title, meanings[metric], 56 + rowHeight * runs.length);
      draw(() => charts.figure(canvas, runs, metric));
    }
    find("whiskers").hidden = data.replicas === 1;
    const names = new Set(runs.map((run) => run.placement));
    for (const name of names.size > 1 && !data.advice ? names : []) {
      find("placements").append(element("dt", {}, name), element("dd", {}, placements[name]));
    }
  }

  function figureCell({ text, change, improves }) {
    const className = improves === undefined ? "muted" : improves ? "better" : "worse";
    return element("td", {}, element("span", { className: "figure" }, text), change ? element("small", { className }, change) : null);
  }

  /** A column for each run, in as many tables as it takes for none to be out of sight. */
  function tables(columns, metrics) {
    const each = Math.ceil(columns.length / Math.ceil(columns.length / 5));
    const parts = Array.from({ length: Math.ceil(columns.length / each) }, (_, part) => columns.slice(part * each, (part + 1) * each));
    return parts.map((part) => ui.grid(["", ...part.map(({ label }) => label)], metrics.map((metric) => [
      element("th", { scope: "row", title: meanings[metric] ?? "" }, data.metrics[metric]),
      ...part.map((run) => figureCell(run.figures[metric]))])));
  }

  function showTable() {
    find("table-note").textContent = [
      data.replicas > 1 ? `Means of ${data.replicas} replicas; ± gives the 95% interval.` : data.causes?.of === "record" && !data.advice ? "As recorded." : "One replay.",
      runs.length > 1 ? `Under each figure is its change from ${runs[0].label}` +
        `${data.replicas > 1 ? ", with that interval in brackets" : ""}: blue is better, orange worse.` : "",
    ].join(" ");
    find("table").append(...tables(runs, Object.keys(data.metrics)));
  }

  function showTradeOff() {
    const metrics = ["cpu_utilization", "work_weighted_wait_s", "p99_wait_s", "stranded_cpu_hours"];
    const select = offer(find("trade-off-metric"),
      metrics.filter((metric) => metric in data.metrics).map((metric) => [metric, data.metrics[metric]]), metrics[0]);
    draw(() => {
      const corner = select.value === "cpu_utilization" ? "right" : "left";
      const keys = runs.flatMap((run) => run.settings).map((setting) => setting.split("=")[0]);
      const swept = keys.findLast((one) => one !== "backfill" && one !== "placement") ?? keys.at(-1);
      find("trade-off-note").textContent = `Each is labelled with its ${swept}. The lower ${corner} is best.`;
      charts.tradeOff(find("trade-off-chart"), runs, swept, select.value, data.metrics[select.value]);
    }, select);
  }

  function showOverTime() {
    const drawn = detailed.length < runs.length
      ? `Only the first ${detailed.length} of the ${runs.length} runs are drawn here. "All figures" has every one.` : "";
    // Each run may need a line of the legend.
    find("waits").style.setProperty("--runs", detailed.length);
    draw(() => charts.waits(find("wait-chart"), detailed));
    draw(() => charts.queue(find("queue-chart"), detailed, span));
    find("capacity-note").textContent = [
      data.counts_memory ? `A free CPU is stranded when its node has less than ${ui.memory(data.stranded_mb_per_cpu)}` +
        " of free memory left for it, so that a typical job cannot use it." : "",
      data.replicas > 1 ? "The charts over time show the first replica." : "",
      drawn,
    ].join(" ");
    for (const note of document.querySelectorAll(".drawn")) note.textContent = drawn;
    for (const run of detailed) {
      const canvas = addChart(find("capacity-charts"), run.label, null, 250);
      draw(() => charts.capacity(canvas, run.detail, span, data.counts_memory));
    }
  }

  function showWinners() {
    const sides = (side) => runs.filter(({ index }) => Object.keys(data.pairs).some((pair) => pair.split("/")[side] === String(index)));
    const run = offerRuns(find("winners-run"), sides(0), sides(0).includes(subject) ? subject : runs[1]);
    const baseline = offerRuns(find("winners-baseline"), sides(1), sides(1).find(({ index }) => String(index) !== run.value));
    find("winners-note").textContent = [
      "Those who lose most come first. Grey means a change too small to notice.",
      data.replicas > 1 ? "A question mark means that it may be chance." : "With one replay, any of these may be chance.",
      sides(0).length < runs.length - 1 ? `To keep this file small, only ${sides(0).length} of the ${runs.length} runs are offered.` : "",
    ].join(" ");
    draw((isPrint) => winners.show(data.pairs[`${run.value}/${baseline.value}`], data.replicas > 1, isPrint), run, baseline);
  }

  function describePoint({ node, at, cpus, memory, stranded }) {
    const percent = (share) => `${ui.number(100 * share)}%`;
    const parts = [`${percent(cpus)} of ${ui.number(node.cpus)} CPUs allocated`];
    if (data.counts_memory) {
      parts.push(`${percent(stranded)} stranded`, `${percent(memory)} of ${ui.memory(node.mem_mb)} allocated`);
    }
    find("timeline-pointer").textContent =
      `${node.name} (${node.partitions.join(", ")}) at ${charts.momentText(at)}: ${parts.join(", ")}.`;
  }

  function showTimeline() {
    const timeline = new Timeline(find("timeline"), find("timeline-selection"), span, describePoint);
    const run = offerRuns(find("timeline-run"), detailed, subject.detail ? subject : runs[0]);
    const resource = find("timeline-resource");
    resource.parentElement.hidden = !data.counts_memory;
    find("timeline-key").append(...key(["allocated", "stranded", "idle"]
      .filter((name) => data.counts_memory || name !== "stranded").map((name) => [name, name])));
    draw(() => timeline.show(runs[run.value].detail, resource.value), run, resource);
    find("zoom-in").onclick = () => timeline.zoom(0.5);
    find("zoom-out").onclick = () => timeline.zoom(2);
    find("earlier").onclick = () => timeline.zoom(1, -0.5);
    find("later").onclick = () => timeline.zoom(1, 0.5);
    find("zoom-reset").onclick = () => timeline.reset();
    return timeline;
  }

  function showLimits() {
    find("limits-note").textContent =
      `Jobs use ${subject.figures.time_limit_accuracy.text} of the time that they ask for, and backfill plans by` +
      ` what they ask. Here is ${subject.label} again, with each limit set to the job's true run time.`;
    const metrics = ["mean_wait_s", "median_wait_s", "p99_wait_s", "work_weighted_wait_s", "cpu_utilization"];
    const today = Object.fromEntries(metrics.map((metric) => [metric, { text: subject.figures[metric].text }]));
    find("limits-table").append(...tables(
      [{ label: "limits as they are", figures: today }, { label: "exact limits", figures: data.exact.figures }], metrics));
  }

  function showInputs() {
    find("rows").textContent = data.synthetic ? `Synthetic jobs: ${ui.number(data.jobs)} in the first draw.`
      : `${ui.number(data.rows)} rows were read, and ${ui.number(data.jobs)} used as jobs.`;
    find("warnings").append(...[...data.unschedulable, ...data.warnings].map((line) => element("li", {}, line)));
    find("command").append(words.toPaste(data.command));
    find("version").textContent = `sjpsim ${data.version}. Charts by Chart.js.`;
  }

  function section(id, wanted, show) {
    find(id).hidden = !wanted;
    if (wanted) show();
  }

  /** A canvas does not follow the paper's width, so the page takes that width first, and is drawn again. */
  function followPrinting() {
    let unfolded = [];
    const redraw = (isPrint) => {
      document.documentElement.classList.toggle("printing", isPrint);
      Chart.defaults.devicePixelRatio = isPrint ? 2 : devicePixelRatio;
      Chart.defaults.font.size = isPrint ? 10 : 12;
      for (const drawing of drawings) drawing(isPrint);
    };
    addEventListener("beforeprint", () => {
      unfolded = [...document.querySelectorAll("details:not([open], .stays-folded)")];
      for (const details of unfolded) details.open = true;
      redraw(true);
    });
    addEventListener("afterprint", () => {
      for (const details of unfolded) details.open = false;
      redraw(false);
    });
  }

  find("summary").hidden = !data.causes;
  section("causes", "causes" in data, () => causes.show(data.causes, draw));
  section("advice", "advice" in data, () => advice.show(data.advice, data.verdict, data.causes.words));
  showHeader();
  showVerdict();
  find("verdict").hidden = !find("verdict").innerText.trim();
  showTable();
  section("trade-off", data.is_sweep && runs.length > 1, showTradeOff);
  showOverTime();
  section("winners", runs.length > 1, showWinners);
  section("limits", "exact" in data, showLimits);
  showInputs();
  const timeline = showTimeline();
  if (data.causes) words.explain(find("first-words"), ["headline", "summary", "cause-table", "answers"].map((id) => find(id).innerText).join(" "));
  words.explain(find("more-words"), document.body.innerText);
  followPrinting();
  ui.onThemeChange(() => drawings.forEach((drawing) => drawing(document.documentElement.matches(".printing"))));
  return { timeline };
})();
