// What the report's terms of art mean. A list has only those that its part of the page uses.
/* global ui */
/* exported words */
"use strict";

const words = (() => {
  const TERMS = [
    ["Cap", /\bcap(s|ped)?\b/i, "A limit that the site sets on how much a user or a group may run at once."],
    ["QOS", /\bQOS\b/, "Quality of service: a class of jobs, with its own caps and priority."],
    ["Association", /\bassociation/, "A user's place in an account, which may have caps too."],
    ["Partition", /\bpartition/i, "A group of nodes with a queue of its own."],
    ["Backfill", /\bbackfill/i, "Starting a job out of turn, where that delays no job ahead of it."],
    ["MaxRSS", /\bMaxRSS\b/, "Slurm's record of the memory that a job really used."],
    ["sjp", /\bsjp\b/, "A free add-on for Slurm. It chooses nodes, and can let a capped job use idle ones."],
    ["Holds", /\b(none|sjp) holds\b/, "A change holds if it helps in separate stretches of the period, and not just in one."],
    ["Replay", /\breplay/i, "A simulation of the site's own jobs on a model of its scheduler."],
    ["Replica", /\breplica/i, "One of several simulations, whose jobs differ slightly, so that a gain can be told from chance."],
    ["Weighted by work", /weighted by work|work-weighted/i, "Large, long jobs count for more, so it rises if they are starved."],
    ["Stranded", /\bstranded/i, "A CPU or GPU that is free, but that the node has too little else left to use."],
    ["p95, p99", /\bp9[59]\b/, "The wait that 95 or 99 jobs in 100 stay under."],
    ["Makespan", /\bmakespan/i, "The time from when the first job could start until the last one ends."],
    ["Bounded slowdown", /bounded slowdown/i, "Wait plus run time, over run time: how long the wait feels."],
    ["A range in brackets", /% \(-?[\d.]+ to -?[\d.]+\)/, "Where the percentage lies with 95% confidence, allowing for chance between the simulations."],
    ["±", /±/, "How far the figure may be off by chance between the simulations, with 95% confidence."],
  ];

  const explained = new Set();

  /** Fills the list with the terms in that text that no earlier list has. */
  function explain(list, text) {
    const terms = TERMS.filter(([term, pattern]) => !explained.has(term) && pattern.test(text));
    for (const [term] of terms) explained.add(term);
    list.append(...terms.map(([term, , meaning]) => ui.element("div", {}, ui.element("dt", {}, term), " ", ui.element("dd", {}, meaning))));
    list.hidden = terms.length === 0;
  }

  /** Lines for a file or a shell, with a button that copies them. */
  function toPaste(text) {
    const lines = ui.element("pre", {}, text);
    const button = ui.element("button", {}, "Copy");
    button.onclick = () => {
      // `navigator.clipboard` is absent where the report is served without TLS.
      getSelection().selectAllChildren(lines);
      button.textContent = document.execCommand("copy") ? "Copied" : "Press Ctrl-C";
    };
    button.onblur = () => { button.textContent = "Copy"; };
    return ui.element("div", { className: "to-paste" }, button, lines);
  }

  return { explain, toPaste };
})();
