// The advice: what to do, for the summary; and then how, and what else was tried.
/* global ui, words */
/* exported advice */
"use strict";

const advice = (() => {
  const { element } = ui;
  const find = (id) => document.getElementById(id);
  const KINDS = { slurm: "A Slurm setting", sjp: "Needs sjp", users: "Up to a user", hardware: "Hardware" };

  /** Each group is for one file or one shell, so that it can be pasted whole. */
  const groups = (some) => element(some.length > 1 ? "ol" : "div", { className: "steps" }, some.map(({ heading, lines }) =>
    element(some.length > 1 ? "li" : "div", {}, element("p", {}, heading), lines.length > 0 ? words.toPaste(lines.join("\n")) : null)));

  const steps = ({ step_groups: forth, way_back: back }) =>
    [groups(forth), ...(back.length > 0 ? [element("h4", {}, "The way back"), groups(back)] : [])];

  function item(one) {
    const isNote = one.step_groups.some(({ place }) => place === "mail");
    return element("article", {},
      element("h3", {}, one.title, " ", element("small", { className: "muted" }, KINDS[one.kind])),
      element("p", {}, element("b", { className: one.holds ? "better" : "" }, one.gain), " ", one.holds ? one.side_effects : ""),
      one.step_groups.length > 0 ? element("details", {}, element("summary", {}, isNote ? "A note to send" : "The steps"), steps(one)) : null);
  }

  /** The terminal's list is numbered, but the first page must do without the list. */
  function answer({ cause, share, text }, items, isAdvised, labels) {
    const named = text.replace(/\bItem (\d+)/, (_, number) => (isAdvised(items[number - 1]) ? "The advice above" : `"${items[number - 1].title}"`));
    return element("p", {}, ui.swatch(`cause-${cause}`), element("b", {}, `${labels[cause].label} (${ui.percent(share)}).`), " ", named);
  }

  /** `labels` has the words for each cause. */
  function show({ fit, advised, advice: items, main_causes: answers, policy_costs: costs, recorded_mean_wait_s: recorded }, verdict, labels) {
    find("trust").append(element("p", { id: "fit" }, fit));
    const headline = advised.title ? `${advised.title}.` : verdict[0];
    const rest = verdict.filter((one) => one !== headline && one !== advised.gain);
    find("cure").hidden = false;
    find("cure").append(element("p", { className: "lead" }, headline),
      element("p", {}, element("b", { className: "better" }, advised.gain ?? ""), " ", rest.join(" ")), element("p", {}, advised.side_effects));

    const isAdvised = (one) => one.flags.join() === advised.flags.join();
    find("answers").append(...answers.map((one) => answer(one, items, isAdvised, labels)));
    find("advised").hidden = !advised.title;
    if (advised.title) find("advised").append(...steps(advised));
    const others = items.filter((one) => !isAdvised(one));
    find("advice-items").hidden = others.length === 0;
    find("advice-items").append(...others.map(item));
    find("policy-costs").textContent = costs.join(" ");

    find("sentences").append(element("h2", {}, "The simulations behind the advice"), element("p", {}, recorded === null ? "" :
      "From here on, every figure is from a replay of the jobs that started. So today's waits differ from the recorded ones above," +
      " and a change is a share of the replay's wait, where the advice gives a share of the recorded one."));
  }

  return { show };
})();
