// The live view's dialog of one job. The words are sjpd's, and the same as `sjpctl explain` prints.
/* global ui, parts */
/* exported jobDialog */

const jobDialog = (() => {
  const { element, number, counted, duration, memory } = ui;
  const { byId, ask, fill, keyed, moment, paragraph, list, table, jobLink, causeName } = parts;
  const dialog = byId("job");
  /** The job, the causes' names, and the page's view if that is frozen. */
  let shown = null;
  let latestRequest = 0;
  let askAgainAt = 0;
  /** What opened the dialog, and the part of the page that it lies in. */
  let openers = [];

  /** The packer looks only at what is free, so it can see room that a waiting job may not take. */
  function placement({ now, state, cause, kept_for: keptFor, kept_nodes: keptNodes }) {
    const loss = (row) => (row.loss === null ? "" : number(row.loss, 2));
    const choice = (row) => (row.chosen ? (row.nodes_with_room > 0 ? "chosen" : "chosen, to wait there") : row.barred);
    const kept = `kept for ${keptFor ? `job ${keptFor}` : "other jobs"}`;
    const note = (row) => [row.node === now.pin && "chosen", row.kept && kept].filter(Boolean).join(", but ");
    return keyed("placement", element("details", { id: "placement" },
      element("summary", {}, "Where sjp would send a new job of this size"),
      state === "pending" && now.room && cause !== "latency" ? paragraph(`This goes by what is free at this moment. ${keptNodes
        ? `The room on ${keptNodes} is being ${kept}, so this job may not take it.` : "Free room does not start a job that waits for the reason above."}`) : "",
      paragraph([now.verdict, now.caveat].filter(Boolean).join(" ")),
      list("ol", now.steps),
      ui.stacking(table([["Partition", (row) => row.partition], ["Nodes with room", (row) => number(row.nodes_with_room), true],
        ["Loss (CPUs)", loss, true], ["", choice]], now.candidate_partitions)),
      ui.stacking(table([["Node", (row) => row.node], ["Free CPUs", (row) => number(row.free_cpus), true],
        ["Free memory", (row) => memory(row.free_mem_mb), true], ["Loss (CPUs)", loss, true], ["", note]], now.candidate_nodes)),
      now.room ? paragraph("The loss is the usable free space that the job would take away there. Less is better.", "muted") : ""));
  }

  function facts({ forecast, ahead, jobs_ahead: count, kept_for: keptFor, state }) {
    const clock = (at) => (at ? moment(at, { dateStyle: "medium", timeStyle: "short" }) : "no time that can be foreseen");
    const fact = (name, ...value) => keyed(name, element("div", {}, element("dt", {}, name), element("dd", {}, ...value)));
    const links = ahead.flatMap((other, at) => [at > 0 ? ", " : "", jobLink(other.job)]);
    return element("dl", { id: "facts" },
      forecast?.likely_start_at ? [fact("Likely start", clock(forecast.likely_start_at)),
        fact("8 in 10 start", `from ${clock(forecast.early_start_at)} to ${clock(forecast.late_start_at)}`)] : null,
      keptFor ? fact("Room is kept for", "job ", jobLink(keptFor)) : null,
      ahead.length > 0 ? fact(state === "pending" ? "Ahead of it" : "Ahead when it came", ahead.length > 1 ? "jobs " : "job ", links,
        count > ahead.length ? ` and ${number(count - ahead.length)} more` : "") : null);
  }

  const waitSoFar = ({ spans }) => keyed("spans", element("details", { id: "spans" },
    element("summary", {}, "Its wait, cause by cause"),
    ui.stacking(table([["From", (span) => moment(span.from_at)], ["For", (span) => duration(span.until_at - span.from_at), true],
      ["Cause", (span) => causeName(shown.causes.find((row) => row.cause === span.cause))], ["Behind it", (span) => span.behind]], spans))));

  function content(job) {
    const where = job.nodes ? `, on ${job.nodes}` : job.pin ? `, pinned to ${job.pin}` : "";
    // The journal goes on while a page is frozen.
    const history = job.history.filter((row) => !shown.frozen || row.at < shown.frozen.status.now_at);
    return [
      paragraph([job.name, job.user, job.account, counted(job.cpus, "CPU"), memory(job.mem_mb), job.gpus && counted(job.gpus, "GPU"),
        job.state + where].filter(Boolean).join(" · "), "muted"),
      element("p", { id: "outlook" }, job.outlook),
      paragraph([...job.notes, ...job.warnings ?? []].join(" "), "muted"),
      facts(job),
      table([["When", (row) => moment(row.at)], ["What happened", (row) => row.event]], history),
      list("ul", job.story),
      job.spans.length > 0 ? waitSoFar(job) : "",
      job.now ? placement(job) : "",
    ];
  }

  const draw = (...children) => fill("explanation", element("h2", { id: "job-title" }, `Job ${shown.id}`), ...children);

  /** Does nothing with the answer if the reader has moved on. */
  async function load(drawing) {
    const [request, began] = [++latestRequest, Date.now()];
    askAgainAt = Infinity;
    const job = await ask("job", { id: shown.id, ...(shown.frozen && { moment: shown.frozen.moment }) })
      .catch(() => ({ error: "sjpd does not answer." }));
    if (request !== latestRequest) return;
    // sjpd rations the time for answers, and users who ask must get their share of it.
    askAgainAt = Date.now() + Math.min(60000, 20 * (Date.now() - began));
    drawing(() => draw(...(job.error ? [paragraph(job.error)] : content(job))));
  }

  function open(id, view, isFrozen) {
    shown = { id, causes: view.causes, frozen: isFrozen ? view : null };
    if (!dialog.open) openers = [document.activeElement, document.activeElement.closest("[id][tabindex]")];
    draw(paragraph("Asking sjpd…", "muted"));
    if (!dialog.open) dialog.showModal();
    load((redraw) => redraw());
  }

  function keepFresh() {
    if (dialog.open && !shown.frozen && Date.now() >= askAgainAt) load(parts.unasked);
  }

  dialog.onclose = () => {
    if (!dialog.open) openers.find((one) => one?.isConnected)?.focus({ preventScroll: true });
  };

  return { open, keepFresh };
})();
