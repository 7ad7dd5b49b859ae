// The live view's dialog of one job. The words are sjpd's, and the same as `sjpctl explain` prints.
/* global ui, parts */
/* exported jobDialog */

const jobDialog = (() => {
  const { element, number, counted, memory } = ui;
  const { byId, ask, fill, keyed, moment, paragraph, list, table } = parts;
  const dialog = byId("job");
  let shownId = null;
  let latestRequest = 0;
  /** What opened the dialog, and the part of the page that it lies in. */
  let openers = [];

  /** The packer looks only at what is free, so it can see room that a waiting job may not take. */
  function placement({ now, state }) {
    const loss = (row) => (row.loss === null ? "" : number(row.loss, 2));
    const choice = (row) => (row.chosen ? (row.nodes_with_room > 0 ? "chosen" : "chosen, to wait there") : row.barred);
    return keyed("placement", element("details", {},
      element("summary", {}, "Where sjp would send a new job of this size"),
      state === "pending" && now.room ? paragraph("The room below is free at this moment, but this job may not take it," +
        " for the reason above. A new job could have to wait as well.") : "",
      paragraph([now.verdict, now.caveat].filter(Boolean).join(" ")),
      list("ol", now.steps),
      table([["Partition", (row) => row.partition], ["Nodes with room", (row) => number(row.nodes_with_room), true],
        ["Loss (CPUs)", loss, true], ["", choice]], now.candidate_partitions),
      table([["Node", (row) => row.node], ["Free CPUs", (row) => number(row.free_cpus), true],
        ["Free memory", (row) => memory(row.free_mem_mb), true], ["Loss (CPUs)", loss, true],
        ["", (row) => (row.node === now.pin ? "chosen" : "")]], now.candidate_nodes),
      now.room ? paragraph("The loss is the usable free space that the job would take away there. Less is better.", "muted") : ""));
  }

  function content(job, frozen) {
    const where = job.nodes ? `, on ${job.nodes}` : job.pin ? `, pinned to ${job.pin}` : "";
    // The journal goes on while a page is frozen.
    const history = job.history.filter((row) => !frozen || row.at < frozen.status.now_at);
    return [
      job.outlook ? element("p", { id: "outlook" }, job.outlook) : "",
      paragraph([job.name, job.user, job.account, counted(job.cpus, "CPU"), memory(job.mem_mb), job.gpus && counted(job.gpus, "GPU"),
        job.state + where].filter(Boolean).join(" · "), "muted"),
      table([["When", (row) => moment(row.at)], ["What happened", (row) => row.event]], history),
      list("ul", job.story),
      job.now ? placement(job) : "",
    ];
  }

  /** Returns what draws the answer, which does nothing if the reader has moved on. */
  async function fetchJob(id, frozen) {
    const request = ++latestRequest;
    const job = await ask("job", { id, ...(frozen && { moment: frozen.moment }) }).catch(() => ({ error: "sjpd does not answer." }));
    return () => {
      if (request !== latestRequest) return false;
      fill("explanation", element("h2", { id: "job-title" }, `Job ${id}`), ...(job.error ? [paragraph(job.error)] : content(job, frozen)));
      return true;
    };
  }

  /** `frozen` is the page's view, if that is frozen. */
  async function open(id, frozen) {
    shownId = id;
    if (!dialog.open) openers = [document.activeElement, document.activeElement.closest("[id][tabindex]")];
    if ((await fetchJob(id, frozen))() && !dialog.open) dialog.showModal();
  }

  /** Returns what redraws the dialog, if it is open. */
  const fetchAgain = async () => (dialog.open ? fetchJob(shownId) : null);

  dialog.onclose = () => {
    ++latestRequest;
    openers.find((one) => one?.isConnected)?.focus({ preventScroll: true });
  };

  return { open, fetchAgain };
})();
