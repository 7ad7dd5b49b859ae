// Who waits longer and who less under one run than under another.
/* global ui */
/* exported winners */
"use strict";

const winners = (() => {
  const { element } = ui;
  const find = (id) => document.getElementById(id);
  const signed = (seconds) => `${seconds < 0 ? "-" : "+"}${ui.duration(Math.abs(seconds))}`;
  const CLASSES = { loses: "worse", gains: "better" };

  function changeTable(groups, reach) {
    return ui.grid(["", "Jobs", "Wait before", "Change", ""], groups.map((group) => {
      const margin = group.margin > 0 ? ` ± ${ui.duration(group.margin)}` : "";
      const isSame = group.difference === 0 && !margin;
      return [element("th", { scope: "row" }, group.name), element("td", {}, ui.number(group.jobs)),
        element("td", {}, ui.duration(group.baseline_wait_s)),
        element("td", { className: CLASSES[group.fate] ?? "muted" }, isSame ? "no change" : signed(group.difference) + margin),
        element("td", { className: "metered" },
          isSame ? null : ui.meter(CLASSES[group.fate] ?? "idle", (0.9 * Math.abs(group.difference)) / reach))];
    }));
  }

  /** There can be hundreds, so those of which nothing can be said are folded away, and stay so in print. */
  function accountTables(groups, reach, isJudged) {
    const [losing, gaining] = ["loses", "gains"].map((fate) => groups.filter((group) => group.fate === fate));
    const isClear = (group) => (isJudged ? group.fate : Math.abs(group.difference) >= 60);
    const [clear, rest] = [groups.filter(isClear), groups.filter((group) => !isClear(group))];
    const verb = (some, word) => `${ui.number(some.length)} ${word}${some.length === 1 ? "s" : ""}`;
    return [
      isJudged ? element("p", {}, `Of ${ui.counted(groups.length, "account")}, ${verb(losing, "lose")} and ${verb(gaining, "gain")}.`) : "",
      clear.length > 0 ? changeTable(clear, reach) : "",
      rest.length > 0 ? element("details", { className: "stays-folded" },
        element("summary", {}, `${ui.counted(rest.length, "account")} with no clear change`), changeTable(rest, reach)) : "",
    ];
  }

  /** `pair` has the changes by each grouping. They are judged only where there are several replicas. */
  function show(pair, isJudged) {
    for (const grouping of ["account", "width", "mem_per_cpu"]) {
      const groups = [...pair?.[grouping] ?? []].sort((one, other) => other.difference - one.difference);
      const reach = Math.max(1, ...groups.map(({ difference }) => Math.abs(difference)));
      find(`${grouping}-changes`).replaceChildren(...(!pair ? ["Choose two different runs."]
        : grouping === "account" ? accountTables(groups, reach, isJudged) : [changeTable(groups, reach)]));
    }
  }

  return { show };
})();
