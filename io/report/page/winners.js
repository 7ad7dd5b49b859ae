// Who waits longer and who less under one run than under another.
/* global ui */
/* exported winners */
"use strict";

const winners = (() => {
  const { element } = ui;
  const find = (id) => document.getElementById(id);
  const signed = (seconds) => `${seconds < 0 ? "-" : "+"}${ui.duration(Math.abs(seconds))}`;
  const MOST_PRINTED = 12;
  const CLASSES = { loses: "worse", gains: "better" };

  function changeTable(groups, reach, hasReplicas) {
    return ui.grid(["", "Jobs", "Wait before", "Change", ""], groups.map((group) => {
      const margin = group.margin > 0 ? ` ± ${ui.duration(group.margin)}` : "";
      const doubt = hasReplicas && group.fate && !group.is_sure ? " ?" : "";
      const isSame = group.difference === 0 && !margin;
      return [element("th", { scope: "row" }, group.name), element("td", {}, ui.number(group.jobs)),
        element("td", {}, ui.duration(group.baseline_wait_s)),
        element("td", { className: CLASSES[group.fate] ?? "muted" }, isSame ? "no change" : signed(group.difference) + margin + doubt),
        element("td", { className: "metered" },
          isSame ? null : ui.meter(CLASSES[group.fate] ?? "idle", (0.9 * Math.abs(group.difference)) / reach))];
    }));
  }

  /** There can be hundreds, so those that hardly change are folded away, and stay so in print. */
  function accountTables(groups, reach, hasReplicas, isPrint) {
    const [losing, gaining, rest] = ["loses", "gains", undefined].map((fate) => groups.filter((group) => group.fate === fate));
    const most = isPrint ? MOST_PRINTED : groups.length;
    const shown = [...losing.slice(0, most), ...gaining.slice(-most)];
    const isCut = shown.length < losing.length + gaining.length;
    const verb = (some, word) => `${ui.number(some.length)} ${word}${some.length === 1 ? "s" : ""}`;
    return [
      element("p", {}, `Of ${ui.counted(groups.length, "account")}, ${verb(losing, "lose")} and ${verb(gaining, "gain")}.`,
        isCut ? ` Only the ${most} of each that change most are printed.` : ""),
      shown.length > 0 ? changeTable(shown, reach, hasReplicas) : "",
      rest.length > 0 ? element("details", { className: "stays-folded" },
        element("summary", {}, `${ui.counted(rest.length, "account")} with little or no change`), changeTable(rest, reach)) : "",
    ];
  }

  /** `pair` has the changes by each grouping.  */
  function show(pair, hasReplicas, isPrint) {
    for (const grouping of ["account", "width", "mem_per_cpu"]) {
      const groups = [...pair?.[grouping] ?? []].sort((one, other) => other.difference - one.difference);
      const reach = Math.max(1, ...groups.map(({ difference }) => Math.abs(difference)));
      find(`${grouping}-changes`).replaceChildren(...(!pair ? ["Choose two different runs."]
        : grouping === "account" ? accountTables(groups, reach, hasReplicas, isPrint) : [changeTable(groups, reach, hasReplicas)]));
    }
  }

  return { show };
})();
