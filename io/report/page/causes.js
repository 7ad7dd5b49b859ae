// Why jobs wait: the sentences of the summary, and the causes in a table and over time.
/* global ui, charts, words */
/* exported causes */
"use strict";

const causes = (() => {
  const { element, percent } = ui;
  const find = (id) => document.getElementById(id);
  const MOST_GROUPS_PRINTED = 12;

  function metered(cause, part, whole) {
    const share = part / whole || 0;
    return element("td", { className: "metered" }, share > 0 ? [ui.meter(`cause-${cause}`, 0.75 * share), percent(share)] : "");
  }

  function causeTable(why, order) {
    const behind = (cause) => why.behind.filter((one) => one.cause === cause && one.wait_s >= 0.01 * why.total_wait_s)
      .slice(0, 3).map((one) => element("small", {}, `${percent(one.wait_s / why.total_wait_s)}: ${one.what}`));
    const idle = why.total_idle_gpu_hours > 0 ? ["cpu", "gpu"] : ["cpu"];
    if (why.is_about_gpus) idle.reverse();
    return ui.grid(["Cause", "Share of waiting", ...idle.map((unit) => `Share of idle ${unit.toUpperCase()}s`), "Because"],
      order.map((cause) => [
        element("th", { scope: "row" }, ui.swatch(`cause-${cause}`), why.words[cause].label),
        metered(cause, why.wait_s[cause], why.total_wait_s),
        ...idle.map((unit) => metered(cause, why[`idle_${unit}_hours`][cause], why[`total_idle_${unit}_hours`])),
        element("td", { className: "left" }, why.words[cause].because, behind(cause))]), "left");
  }

  function groupTable(why, rows, order) {
    const waited = order.filter((cause) => why.wait_s[cause] > 0);
    return ui.grid(["", "Hours waited", ...waited.map((cause) => why.words[cause].label)], rows.map((row) => [
      element("th", { scope: "row" }, row.name), element("td", {}, ui.number(row.total_wait_s / 3600)),
      ...waited.map((cause) => element("td", {}, row.wait_s[cause] > 0 ? percent(row.wait_s[cause] / row.total_wait_s) : ""))]));
  }

  const inference = ({ what, file, columns, line }) =>
    [element("p", {}, `${what} This line of ${file} would state it:`), words.toPaste(columns ? `${columns}\n${line}` : line)];

  /** `draw` takes a drawing, and the controls that call for it again. */
  function show(why, draw) {
    const order = Object.keys(why.words).filter((cause) => why.wait_s[cause] > 0 || why.idle_cpu_hours[cause] + why.idle_gpu_hours[cause] > 0)
      .sort((one, other) => (why.wait_s[other] ?? -1) - (why.wait_s[one] ?? -1));
    find("cause-sentences").append(element("p", { className: "lead" }, why.sentences[0]), element("p", {}, why.sentences.slice(1).join(" ")));
    find("trust").append(element("p", {}, why.of === "record" ? "The waits are the real ones, and their causes are worked out from Slurm's record."
      : "The waits and their causes are simulated."));
    find("cause-table").append(causeTable(why, order));
    find("basis").textContent = why.basis.join(" ");
    if (why.inferred.length > 0) find("inferred").append(element("h3", {}, "Inferred from the record"), ...why.inferred.flatMap(inference));
    find("idle-gpus").hidden = !(why.total_idle_gpu_hours > 0);
    if (!why.is_about_gpus) find("idle-cpus").after(find("idle-gpus"));
    for (const [id, field, unit] of [["waiting-by-cause", "waiting_jobs", "jobs"], ["idle-by-cause", "idle_cpus", "CPUs"],
      ["idle-gpus-by-cause", "idle_gpus", "GPUs"]]) {
      const layers = order.filter((cause) => why.over_time.some((step) => step[field]?.[cause] > 0)).map((cause) =>
        ({ label: why.words[cause].label, colour: `cause-${cause}`, values: why.over_time.map((step) => step[field][cause]) }));
      if (layers.length > 0) draw(() => charts.stacked(find(id), why.over_time.map((step) => step.at), layers, unit));
    }
    const grouping = find("cause-grouping");
    grouping.append(...["account", "user", "partition", "qos", "day", "width"].map((name) => new Option(name, name)));
    draw((isPrint) => {
      const rows = why.by[grouping.value] ?? [];
      const shown = isPrint ? rows.slice(0, MOST_GROUPS_PRINTED) : rows;
      find("cause-groups").replaceChildren(groupTable(why, shown, order),
        shown.length < rows.length ? element("p", { className: "muted" }, `These are the first ${shown.length} of the ${ui.number(rows.length)} that waited.`) : "");
    }, grouping);
  }

  return { show };
})();
