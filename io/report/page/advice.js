// The advice: what to do, for the summary; and then how, and what else was tried.
/* global ui, words */
/* exported advice */
"use strict";

const advice = (() => {
  const { element } = ui;
  const find = (id) => document.getElementById(id);
  const KINDS = { slurm: "A Slurm setting", sjp: "Needs sjp", users: "Up to a user", hardware: "Hardware" };

  const steps = ({ steps: lines }) => words.toPaste(lines.join("\n"));

  function item(one) {
    return element("article", {},
      element("h3", {}, one.title, " ", element("small", { className: "muted" }, KINDS[one.kind])),
      element("p", {}, element("b", { className: one.holds ? "better" : "" }, `Mean wait: ${one.gain}`), " ", one.side_effects),
      one.holds ? element("details", {},
        element("summary", {}, one.kind === "users" ? "A note to send" : "The lines for the administrator"), steps(one)) : null);
  }

  function show({ fit, advised, advice: items, policy_costs: costs }, verdict) {
    find("trust").append(element("p", { id: "fit" }, fit));
    const headline = advised.title ? `${advised.title}.` : verdict[0];
    find("cure").hidden = false;
    find("cure").append(element("p", { className: "lead" }, headline),
      element("p", {}, [...verdict.filter((one) => one !== headline), advised.side_effects].join(" ")));
    find("advised").hidden = !advised.title;
    if (advised.title) find("advised").append(steps(advised));
    const others = items.filter((one) => one.flags.join() !== advised.flags.join());
    find("advice-items").hidden = others.length === 0;
    find("advice-items").append(...others.map(item));
    find("policy-costs").textContent = costs.join(" ");
  }

  return { show };
})();
