// The live view: its figures and lists, the filters, and keeping up with sjpd.
/* global ui, parts, nodes, jobDialog */
(() => {
  const { element, number, counted, duration, memory } = ui;
  const { byId, ask, fill, moment, paragraph, table, jobLink, causeName } = parts;
  const REFRESH_MS = 2000;
  const FILTERS = ["partition", "account", "user", "node", "sort"];
  const MODES = {
    observe: "Observe mode: sjp watches, and changes nothing.",
    advise: "Advise mode: sjp chooses the partitions of new jobs.",
    enforce: "Enforce mode: sjp chooses partitions and nodes, and moves waiting jobs.",
  };

  /** What sjpd sent, with the `filters` that it applied. */
  let view = null;
  let trend = null;
  let first = 0;
  let latestRequest = 0;
  /** The newest status, which goes on while the page is frozen, and why there is no newer one. */
  let latest = null;
  let failure = "";
  let shownAt = Date.now();
  /** Why a filter in the page's address was taken out. */
  let dropped = {};

  const typedFilters = () => Object.fromEntries(FILTERS.map((id) => [id, byId(id).value]).filter(([, value]) => value));
  const isFiltered = (filters) => Object.keys(filters).some((id) => id !== "sort");
  const frozenView = () => (byId("freeze").checked ? view : null);
  /** Such as "alice in physics", or nothing. */
  const ownerOf = ({ user, account }) => [user, account].filter(Boolean).join(" in ");
  const sentences = (...texts) => texts.filter(Boolean).join(" ");

  // The header

  function showAlerts() {
    const { cluster, stale, paused, disabled, problems = [] } = latest ?? {};
    const age = (since) => duration((Date.now() - since) / 1000 + Math.max(cluster?.nodes_age_s ?? 0, 0));
    const texts = (failure ? [sentences(failure, view && `These figures are stale: ${age(shownAt)} old.`)] : [
      latest && !cluster && "sjpd has not read the cluster yet.",
      cluster && stale && `These figures are stale: ${age(shownAt)} old. New jobs go by the site's own rule.`,
      frozenView() && !stale && `This page is frozen at ${moment(view.status.now_at)}.`,
      paused && "sjp is paused. New jobs go by the site's own rule.",
      disabled && "sjp is disabled. New jobs go by the site's own rule.",
      ...problems.filter(({ part }) => stale || part !== "polling").map(({ part, text }) => `Problem (${part}): ${text}`),
    ]).filter(Boolean);
    fill("alerts", texts.map((text) => paragraph(text, "warning")));
    document.querySelector("main").classList.toggle("stale", Boolean(failure || stale));
  }

  function showMode({ status }) {
    fill("mode", sentences(status.demo_speed && `Synthetic demo at ${status.demo_speed} times real time.`,
      status.dry_run ? "Dry run: nothing is changed." : MODES[status.mode], status.standby && "This host stands by."));
    if (status.cluster) fill("title", document.title = `sjp on ${status.cluster.name}`);
  }

  function showFilters({ choices, refused, shows_names: showsNames }) {
    byId("user").hidden = !showsNames;
    byId("node").ariaInvalid = "node" in refused;
    fill("refused", Object.entries({ ...dropped, ...refused })
      .map(([id, reason]) => paragraph(`The filter by ${id} is not applied: ${reason}.`, "warning")));
    for (const [id, names] of Object.entries(choices)) {
      const select = byId(id);
      if (document.activeElement === select) continue;
      const chosen = select.value;
      const all = chosen && !names.includes(chosen) ? [chosen, ...names] : names;
      select.replaceChildren(select.options[0], ...all.map((name) => new Option(name, name)));
      select.value = chosen;
    }
  }

  function showTotals({ status, totals, causes, filters, pinned_jobs: pinned, typical_mb_per_cpu: typical }) {
    const tile = (figure, swatch, words) => element("div", {}, element("b", {}, figure), swatch && ui.swatch(swatch), words);
    const { capacity, allocated, owned, stranded_cpus: stranded } = totals;
    const share = (amount, resource) => ui.percent(amount / Math.max(capacity[resource], 1));
    const owner = ownerOf(filters);
    const inUse = (resource, swatch, whole) =>
      tile(share((owned ?? allocated)[resource], resource), swatch, `of ${whole} ${owned ? `held by ${owner}` : "in use"}`);
    fill("tiles",
      inUse("cpus", "allocated", counted(capacity.cpus, "CPU")),
      owned && tile(share(Math.max(0, allocated.cpus - owned.cpus), "cpus"), "others", "held by other jobs"),
      tile(number(stranded), "stranded", "CPUs stranded"),
      tile(number(totals.free_cpus - stranded), "idle", "other CPUs free"),
      inUse("mem_mb", null, "memory"),
      capacity.gpus > 0 ? inUse("gpus", null, counted(capacity.gpus, "GPU")) : null,
      tile(number(causes.reduce((sum, row) => sum + row.waiting_jobs, 0)), null, owner ? `jobs of ${owner} wait` : "jobs wait"),
      tile(number(pinned), null, "pending jobs pinned"));
    const which = filters.partition || filters.node ? "that you chose" : "that sjp manages";
    fill("meaning", sentences(
      totals.nodes < status.cluster.nodes && `These figures are of the ${counted(totals.nodes, "node")} ${which}.`,
      `A stranded CPU is free, but its node has too little memory left for a typical job (${memory(typical)} a CPU).`,
      "What a node would lack even when empty does not count."));
    fill("nodes-note", owner && `These are the nodes on which ${owner} has jobs. The others' jobs are pale.`);
  }

  // Causes, jobs and reservations

  function showCauses({ causes, filters }) {
    const rows = causes.filter((row) => row.waiting_jobs + row.idle_cpus > 0)
      .sort((one, other) => other.waiting_jobs - one.waiting_jobs || other.idle_cpus - one.idle_cpus);
    fill("causes-note", isFiltered(filters) ? "The jobs follow the filters. The idle CPUs are those of the whole cluster." : "");
    fill("causes", ui.stacking(table([["Cause", causeName], ["Waiting jobs", (row) => number(row.waiting_jobs), true],
      ["Idle CPUs", (row) => number(row.idle_cpus), true], ["Because", (row) => row.because]], rows, (row) => row.cause)));
  }

  function showPending({ pending, causes, filters, pending_jobs: total, shows_names: showsNames }) {
    const isCut = pending.length < total;
    fill("pending-note", sentences(
      total === 0 ? (isFiltered(filters) ? "None passes the filters." : "None.")
        : `${isCut ? `The first ${pending.length} of ${number(total)}` : counted(total, "job")}: pinned ones, then by priority.`,
      total > 0 && filters.node && "They name one of the nodes that you chose, or a partition that has one.",
      isCut && "Find any other by its id, at the top."));
    const why = (job) => (job.cause ? causeName(causes.find((row) => row.cause === job.cause)) : job.reason);
    fill("pending", ui.stacking(table([
      ["Job", (job) => jobLink(job.job)],
      ...(showsNames ? [["Name", (job) => job.name], ["User", (job) => job.user]] : []),
      ["Account", (job) => job.account],
      ["CPUs", (job) => number(job.cpus), true],
      ["Memory", (job) => memory(job.mem_mb), true],
      ...(pending.some((job) => job.gpus > 0) ? [["GPUs", (job) => number(job.gpus), true]] : []),
      ["Waited", (job) => duration(job.waited_s), true],
      ["Partitions", (job) => job.partitions.join(", ")],
      ...(pending.some((job) => job.pin) ? [["Pinned to", (job) => job.pin]] : []),
      ["Why it waits", why],
      ...(pending.some((job) => job.no_loan) ? [["No loan", (job) => job.no_loan ?? ""]] : []),
    ], pending, (job) => job.job)));
  }

  function showReservations({ reservations, status, filters, reservation_count: total }) {
    byId("reservations-card").hidden = total === 0;
    fill("reservations-note", sentences(
      reservations.length < total && `The first ${reservations.length} of ${number(total)}.`,
      (filters.partition || filters.node) && "Only the nodes that you chose are counted.",
      ownerOf(filters) && "These are everyone's: they do not follow the filter by account or user."));
    fill("reservations", ui.stacking(table([
      ["Name", (row) => row.name],
      ["Begins", (row) => (row.start_at <= status.now_at ? "in force" : `in ${duration(row.start_at - status.now_at)}`)],
      ["Ends", (row) => (row.end_at ? moment(row.end_at) : "never")],
      ["Nodes", (row) => number(row.nodes), true],
      ["CPUs", (row) => number(row.cpus), true],
    ], reservations, (row) => row.name)));
  }

  // The trend

  function showTrend() {
    if (!trend) return;
    const { points = [], now_at: now, step_s: step } = trend;
    fill("trend-note", trend.error ?? (points.length < 2 ? "The trend fills in as sjpd watches." :
      isFiltered(typedFilters()) ? "These charts are of all managed nodes. They do not follow the filters." : ""));
    byId("trends").hidden = points.length < 2;
    const area = (label, name, value) => ({
      label, data: points.map((point) => ({ x: (point.at - now) / 3600, y: value(point) })),
      backgroundColor: ui.colour(name), borderWidth: 0, pointRadius: 0, fill: "stack", spanGaps: (1.5 * step) / 3600,
    });
    const draw = (id, unit, datasets) => ui.chart(byId(id), {
      type: "line", data: { datasets },
      options: {
        interaction: { mode: "index", intersect: false },
        plugins: { tooltip: { callbacks: { title: ([item]) => moment(now + item.parsed.x * 3600) } } },
        scales: {
          x: ui.axis("Hours ago", { type: "linear", min: -24, max: 0, ticks: { stepSize: 4, callback: (hours) => Math.abs(hours) } }),
          y: ui.axis(unit, { stacked: true, min: 0, ticks: { precision: 0 } }),
        },
      },
    });
    draw("cpu-trend", "CPUs", [
      area("In use", "allocated", (point) => point.allocated_cpus),
      area("Stranded", "stranded", (point) => point.stranded_cpus),
      area("The rest", "idle", (point) => Math.max(0, Math.round(point.cpus - point.allocated_cpus - point.stranded_cpus)))]);
    draw("queue-trend", "Jobs", [area("Waiting for room", "series-2", (point) => point.waiting_jobs)]);
  }

  // Keeping up

  function show() {
    if (!view) return;
    showMode(view);
    document.querySelector("main").hidden = !view.nodes;
    if (!view.nodes) return;
    for (const part of [showFilters, showTotals, showCauses, nodes.show, showPending, showReservations]) part(view);
  }

  function noteFilters() {
    const query = new URLSearchParams(typedFilters()).toString();
    history.replaceState(null, "", query ? `?${query}` : location.pathname);
    byId("clear").disabled = !isFiltered(typedFilters());
  }

  /** Returns whether `view` is now sjpd's answer. A frozen page asks about the moment that it shows. */
  async function fetchView() {
    const request = ++latestRequest;
    const [filters, frozen] = [typedFilters(), frozenView()];
    const fresh = await ask("view", { ...filters, first, ...(frozen && { moment: frozen.moment }) })
      .catch(() => ({ error: "sjpd does not answer." }));
    if (request !== latestRequest) return false;
    failure = fresh.error ?? "";
    if (failure) return false;
    latest = fresh.present_status ?? fresh.status;
    if (!frozen) shownAt = Date.now();
    // Where only some nodes fit on the page, begin with those that matter.
    if (!view?.map && fresh.map?.length > fresh.page_size && !filters.sort) {
      byId("sort").value = "stranded";
      return fetchView();
    }
    // Its control is hidden, so the reader could not take it out.
    if (fresh.refused.user) {
      dropped = { user: fresh.refused.user };
      byId("user").value = "";
      noteFilters();
    }
    for (const id of Object.keys(fresh.refused)) delete filters[id];
    [view, first] = [{ ...fresh, filters }, fresh.first ?? 0];
    return true;
  }

  /** For a person's own act. */
  async function refresh(wanted = first) {
    first = wanted;
    if (await fetchView()) show();
    showAlerts();
    showTrend();
  }

  async function keepFresh() {
    // sjpd keeps a frozen page's moment only for as long as the page asks for it.
    if (!view || !document.hidden || frozenView()) {
      const isNew = await fetchView();
      showAlerts();
      if (isNew) parts.unasked(show);
      jobDialog.keepFresh();
      if (isNew && (!trend || (!frozenView() && Math.abs(view.status.now_at - trend.now_at) >= 60))) {
        trend = { now_at: view.status.now_at, ...(await ask("trend").catch(() => trend)) };
        parts.unasked(showTrend);
      }
    }
    setTimeout(keepFresh, REFRESH_MS);
  }

  const openJob = (id) => jobDialog.open(id, view, Boolean(frozenView()));

  function onFilter() {
    dropped = {};
    noteFilters();
    refresh(0);
  }

  for (const [id, value] of new URLSearchParams(location.search)) {
    if (!FILTERS.includes(id)) continue;
    if (id !== "sort" && byId(id).options && value) byId(id).add(new Option(value, value));
    byId(id).value = value;
  }
  noteFilters();
  for (const id of FILTERS) byId(id).addEventListener("input", onFilter);
  byId("clear").onclick = () => {
    for (const id of FILTERS.filter((one) => one !== "sort")) byId(id).value = "";
    onFilter();
  };
  byId("find").onsubmit = (event) => {
    event.preventDefault();
    openJob(byId("job-id").value.trim());
  };
  byId("freeze").onchange = () => refresh();
  byId("previous").onclick = () => refresh(Math.max(0, first - view.page_size));
  byId("next").onclick = () => refresh(first + view.page_size);
  byId("map").onclick = (event) => refresh(nodes.cellAt(event));
  document.addEventListener("click", ({ target }) => target.dataset?.job && openJob(target.dataset.job));
  addEventListener("resize", () => view?.nodes && parts.unasked(() => nodes.show(view)));
  ui.onThemeChange(() => parts.unasked(() => { show(); showTrend(); }));
  keepFresh();
})();
