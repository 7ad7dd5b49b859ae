
// The live view, after theme.js. Every text from the daemon enters the page as text.
/* global ui */
(() => {
  const { element, number, duration, memory } = ui;
  const byId = (id) => document.getElementById(id);
  const REFRESH_MS = 2000;
  const FILTERS = ["partition", "account", "user", "node", "sort"];
  const MODES = {
    observe: "Observe mode: sjp watches, and changes nothing.",
    advise: "Advise mode: sjp chooses the partitions of new jobs.",
    enforce: "Enforce mode: sjp chooses partitions and nodes, and moves waiting jobs.",
  };

  let view = null;
  let trend = null;
  let first = 0;
  let latestRequest = 0;
  let pointerIsDown = false;
  /** The newest status, which goes on while the page is frozen, and why there is no newer one. */
  let latest = null;
  let failure = "";
  let shownAt = Date.now();

  async function ask(path, query = {}) {
    const signal = AbortSignal.timeout(10000);
    return (await fetch(`api/${path}?${new URLSearchParams(query)}`, { signal })).json();
  }

  const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
  const moment = (at, style = { dateStyle: "medium", timeStyle: "medium" }) =>
    new Date(at * 1000).toLocaleString("en-GB", style);
  const paragraph = (text, className = "") => element("p", { className }, text);
  const list = (tag, items) => element(tag, {}, items.map((item) => element("li", {}, item)));

  /** A column is [heading, what a row shows, whether it is a number]. */
  function table(columns, rows) {
    if (rows.length === 0) return "";
    const cell = (tag, content, isNumber) => element(tag, { className: isNumber ? "" : "left" }, content);
    const line = (row) => element("tr", {}, columns.map(([, shown, isNumber]) => cell("td", shown(row), isNumber)));
    const headings = columns.map(([heading, , isNumber]) => cell("th", heading, isNumber));
    return element("table", {}, element("thead", {}, element("tr", {}, headings)), element("tbody", {}, rows.map(line)));
  }

  function forJob(made, job) {
    made.dataset.job = job;
    return made;
  }

  // The header

  const isFiltered = () => FILTERS.some((id) => id !== "sort" && byId(id).value);

  function showAlerts() {
    const { cluster, stale, paused, disabled, problems = [] } = latest ?? {};
    const age = (since) => duration((Date.now() - since) / 1000 + Math.max(cluster?.nodes_age_s ?? 0, 0));
    const texts = (failure ? [`${failure} These figures are stale: ${age(shownAt)} old.`] : [
      latest && !cluster && "sjpd has not read the cluster yet.",
      cluster && stale && `These figures are stale: ${age(shownAt)} old. New jobs go by the site's own rule.`,
      byId("freeze").checked && !stale && "This page is frozen.",
      paused && "sjp is paused. New jobs go by the site's own rule.",
      disabled && "sjp is disabled. New jobs go by the site's own rule.",
      ...problems.filter(({ part }) => stale || part !== "polling").map(({ part, text }) => `Problem (${part}): ${text}`),
    ]).filter(Boolean);
    const alerts = byId("alerts");
    if (alerts.textContent !== texts.join("")) alerts.replaceChildren(...texts.map((text) => paragraph(text, "warning")));
    document.querySelector("main").classList.toggle("stale", Boolean(failure || stale));
  }

  function showStatus({ status, totals, causes, pinned_jobs: pinned, map, typical_mb_per_cpu: typical }) {
    const { cluster } = status;
byId("mode").textContent = [
      status.demo_speed && `Synthetic demo at ${status.demo_speed} times real time.`,
      status.dry_run ? "Dry run: nothing is changed." : MODES[status.mode],
      status.standby && "This host stands by.",
    ].filter(Boolean).join(" ");
    if (!cluster) return;

    document.title = byId("title").textContent = `sjp on ${cluster.name}`;
    const share = (part, whole) => `${number((100 * part) / Math.max(whole, 1))}%`;
    const tile = (figure, swatch, words) =>
      element("div", {}, element("b", {}, figure), swatch && ui.swatch(swatch), words);
    const { capacity, allocated, stranded_cpus: stranded } = totals;
    byId("tiles").replaceChildren(
      tile(share(allocated.cpus, capacity.cpus), "allocated", `of ${number(capacity.cpus)} CPUs in use`),
      tile(number(stranded), "stranded", "CPUs stranded"),
      tile(number(totals.free_cpus - stranded), "idle", "other CPUs free"),
      tile(share(allocated.mem_mb, capacity.mem_mb), null, "of memory in use"),
      capacity.gpus > 0 ? tile(share(allocated.gpus, capacity.gpus), null, `of ${counted(capacity.gpus, "GPU")} in use`) : "",
      tile(number(causes.reduce((sum, row) => sum + row.waiting_jobs, 0)), null, "jobs wait"),
      tile(number(pinned), null, "pending jobs pinned"));
byId("meaning").textContent =
      `A stranded CPU is free, but its node has too little memory left for a typical job (${memory(typical)} a CPU).` +
      " What a node would lack even when empty does not count." +
      (isFiltered() ? ` The totals are of the ${counted(map.length, "node")} and the jobs that pass the filters.` :
        cluster.managed_nodes < cluster.nodes ? ` The totals are of the ${counted(cluster.managed_nodes, "node")} that sjp manages.` : "");
  }

  function showCauses({ causes }) {
    const rows = causes.filter((row) => row.waiting_jobs + row.idle_cpus > 0)
      .sort((one, other) => other.waiting_jobs - one.waiting_jobs || other.idle_cpus - one.idle_cpus);
    byId("causes-note").textContent = isFiltered() ? "The jobs follow the filters. The idle CPUs are those of the whole cluster." : "";
    byId("causes").replaceChildren(table([["Cause", (row) => row.cause], ["Waiting jobs", (row) => number(row.waiting_jobs), true],
      ["Idle CPUs", (row) => number(row.idle_cpus), true], ["Because", (row) => row.because]], rows));
  }

function showChoices({ choices, shows_names: showsNames }) {
    byId("user").hidden = !showsNames;
    byId("clear").disabled = !isFiltered();
    for (const [id, names] of Object.entries(choices)) {
      const select = byId(id);
      if (document.activeElement === select) continue;
      const chosen = select.value;
      const all = chosen && !names.includes(chosen) ? [chosen, ...names] : names;
      select.replaceChildren(select.options[0], ...all.map((name) => new Option(name, name)));
      select.value = chosen;
    }
  }

  // Nodes

  function bar(node, resource, shown) {
    const whole = node.capacity[resource];
    const part = (className, amount, title) => {
      if (!(amount > 0 && whole > 0)) return null;
      const made = element("div", { className, title: `${title}: ${shown(amount)}` });
      made.style.width = `${(100 * amount) / whole}%`;
      return made;
    };
    // The queue is read less often than the nodes, so its jobs may hold more or less than they do.
    let left = node.allocated[resource];
    const jobs = node.jobs.map((job) => {
      const amount = Math.min(job.held[resource], left);
      left -= amount;
      const owner = [job.user, job.account].filter(Boolean).join(", ");
      const made = part(job.passes ? "job" : "job other", amount, `Job ${job.job}${owner && ` (${owner})`}`);
      return made && forJob(made, job.job);
    });
    const down = node.state === "unavailable";
    return element("div", { className: "bar", title: `${shown(node.free[resource])} free of ${shown(whole)}` },
      jobs,
      part("allocated", left, "Jobs that have just started"),
      part(down ? "down" : "withheld", node.withheld[resource], down ? "Down or drained" : "Reserved, or held for a pinned job"),
      part("stranded", resource === "cpus" ? node.stranded_cpus : 0, "Stranded"));
  }

  function nodeSummary(node) {
    if (node.state === "unavailable") return "down or drained";
    const gpus = node.capacity.gpus > 0 ? `, ${node.free.gpus} of ${counted(node.capacity.gpus, "GPU")}` : "";
    if (node.stranded_cpus > 0) {
      return [element("b", {}, `${counted(node.stranded_cpus, "CPU")} stranded`), `, ${memory(node.free.mem_mb)}${gpus}`];
    }
    if (node.reservations.length > 0) return `reserved: ${node.reservations.join(", ")}`;
    return `${counted(node.free.cpus, "CPU")}, ${memory(node.free.mem_mb)}${gpus}`;
  }

  function showNodes({ nodes }) {
    const heading = element("div", { className: "node heading" },
      ["Node and partition", "CPUs", "Memory", "Free"].map((text) => element("div", {}, text)));
    const rows = nodes.map((node) => element("div", { className: "node" },
      element("div", { title: `${counted(node.capacity.cpus, "CPU")}, ${memory(node.capacity.mem_mb)}; ${node.partitions.join(", ")}` },
        node.node, element("small", {}, node.partitions.join(", "))),
      bar(node, "cpus", (cpus) => counted(cpus, "CPU")),
      bar(node, "mem_mb", memory),
      element("div", {}, nodeSummary(node))));
    byId("nodes").replaceChildren(...(rows.length > 0 ? [heading, ...rows] : [paragraph("No node passes the filters.", "muted")]));
  }

  /** Square cells, as large as lets all nodes fit in a few hundred pixels of height. */
  function mapGrid() {
    const width = byId("map").clientWidth;
    const side = Math.max(6, Math.min(26, Math.floor(Math.sqrt((width * 360) / view.map.length))));
    return { width, side, columns: Math.max(1, Math.floor(width / side)) };
  }

  function showMap({ map, nodes }) {
    byId("overview").hidden = map.length <= view.page_size;
    if (byId("overview").hidden) return;
    byId("range").textContent = `Nodes ${number(first + 1)} to ${number(first + nodes.length)} of ${number(map.length)}`;
    byId("previous").disabled = first === 0;
    byId("next").disabled = first + nodes.length === map.length;

    const { width, side, columns } = mapGrid();
    const canvas = byId("map");
    canvas.width = width * devicePixelRatio;
    canvas.height = Math.ceil(map.length / columns) * side * devicePixelRatio;
    const pen = canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    const [allocated, withheld, stranded, idle, down, text] =
      ["allocated", "series-3", "stranded", "idle", "series-7", "text"].map(ui.colour);
    const inner = side - (side > 10 ? 2 : 1);
    map.forEach(([, cpus, allocatedCpus, withheldCpus, strandedCpus, isDown], at) => {
      const x = (at % columns) * side;
      const y = Math.floor(at / columns) * side;
      const layers = [[idle, cpus], [stranded, allocatedCpus + withheldCpus + strandedCpus],
        [isDown ? down : withheld, allocatedCpus + withheldCpus], [allocated, allocatedCpus]];
      for (const [colour, upTo] of layers) {
        const height = Math.round(inner * Math.min(1, upTo / cpus));
        pen.fillStyle = colour;
        pen.fillRect(x, y + inner - height, inner, height);
      }
      pen.fillStyle = text;
      if (at >= first && at < first + nodes.length) pen.fillRect(x, y + inner - 2, side, side - inner + 2);
    });
  }

  function cellAt({ offsetX, offsetY }) {
    const { side, columns } = mapGrid();
    return Math.floor(offsetY / side) * columns + Math.min(columns - 1, Math.floor(offsetX / side));
  }

  // Jobs and reservations

  function showPending({ pending, pending_jobs: total, shows_names: showsNames }) {
    byId("pending-note").textContent = total === 0 ? "None." :
      `${pending.length < total ? `The first ${pending.length} of ${number(total)}` : counted(total, "job")}: pinned ones, then by priority.` +
      (pending.length < total ? " Find any other by its id, at the top." : "");
    byId("pending").replaceChildren(table([
      ["Job", (job) => forJob(element("button", { className: "link" }, job.job), job.job)],
      ...(showsNames ? [["Name", (job) => job.name], ["User", (job) => job.user]] : []),
      ["Account", (job) => job.account],
      ["CPUs", (job) => number(job.cpus), true],
      ["Memory", (job) => memory(job.mem_mb), true],
      ...(pending.some((job) => job.gpus > 0) ? [["GPUs", (job) => number(job.gpus), true]] : []),
      ["Waited", (job) => duration(job.waited_s), true],
      ["Partitions", (job) => job.partitions.join(", ")],
      ...(pending.some((job) => job.pin) ? [["Pinned to", (job) => job.pin]] : []),
      ["Why it waits", (job) => view.causes.find((row) => row.cause === job.cause)?.label ?? job.reason],
      ...(pending.some((job) => job.no_loan) ? [["No loan", (job) => job.no_loan ?? ""]] : []),
    ], pending));
  }

  function showReservations({ reservations, status }) {
    byId("reservations-card").hidden = reservations.length === 0;
    byId("reservations").replaceChildren(table([
      ["Name", (row) => row.name],
      ["Begins", (row) => (row.start_at <= status.now_at ? "in force" : `in ${duration(row.start_at - status.now_at)}`)],
      ["Ends", (row) => (row.end_at ? moment(row.end_at) : "never")],
      ["Nodes", (row) => number(row.nodes), true],
      ["CPUs", (row) => number(row.cpus), true],
    ], reservations));
  }

  function decision(now) {
    const loss = (row) => (row.loss === null ? "no room" : number(row.loss, 2));
    return element("details", {},
      element("summary", {}, "If it were submitted now"),
      paragraph([now.verdict, now.caveat].filter(Boolean).join(" ")),
      list("ol", now.steps),
      table([["Partition", (row) => row.partition], ["Nodes with room", (row) => number(row.nodes_with_room), true],
        ["Loss (CPUs)", loss, true], ["", (row) => (row.chosen ? "chosen" : row.barred)]], now.candidate_partitions),
      table([["Node", (row) => row.node], ["Free CPUs", (row) => number(row.free_cpus), true],
        ["Free memory", (row) => memory(row.free_mem_mb), true], ["Loss (CPUs)", loss, true],
        ["", (row) => (row.node === now.pin ? "chosen" : "")]], now.candidate_nodes),
      now.room ? paragraph("The loss is the usable free space that the job would take away there. Less is better.", "muted") : "");
  }

  async function explain(id) {
    const job = await ask("job", { id }).catch(() => ({ error: "sjpd does not answer." }));
    const parts = job.error ? [paragraph(job.error)] : [
      job.outlook ? element("p", { id: "outlook" }, job.outlook) : "",
      paragraph([job.name, job.user, job.account, counted(job.cpus, "CPU"), memory(job.mem_mb), job.gpus && counted(job.gpus, "GPU"),
        job.nodes ? `${job.state}, on ${job.nodes}` : job.state].filter(Boolean).join(" · "), "muted"),
      table([["When", (row) => moment(row.at)], ["What happened", (row) => row.event]], job.history),
      list("ul", job.story),
      job.now ? decision(job.now) : "",
    ];
byId("explanation").replaceChildren(element("h2", {}, `Job ${id}`), ...parts);
    if (!byId("job").open) byId("job").showModal();
  }

  // The trend

  function showTrend() {
    if (!trend) return;
    const { points = [], now_at: now, step_s: step } = trend;
    byId("trend-note").textContent = trend.error ?? (points.length < 2 ? "The trend fills in as sjpd watches." :
      isFiltered() ? "These charts are of all managed nodes. They do not follow the filters." : "");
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
    const focused = document.activeElement.dataset?.job;
    showStatus(view);
    document.querySelector("main").hidden = !view.nodes;
    if (!view.nodes) return;
    for (const part of [showChoices, showCauses, showMap, showNodes, showPending, showReservations]) part(view);
    // The button that had the focus has been replaced. If its job has gone, the list keeps it.
    if (focused) (byId("pending").querySelector(`[data-job="${CSS.escape(focused)}"]`) ?? byId("pending")).focus({ preventScroll: true });
  }

  const filters = () => Object.fromEntries(FILTERS.map((id) => [id, byId(id).value]).filter(([, value]) => value));

  /** While the page is frozen, only a person's own act redraws it. */
  async function refresh(wanted = first, redraws = true) {
    const request = ++latestRequest;
    first = wanted;
    const fresh = await ask("view", { ...filters(), first }).catch(() => ({ error: "sjpd does not answer." }));
    if (request !== latestRequest) return;
    failure = fresh.error ?? "";
    if (!failure) latest = fresh.status;
    if (!failure && redraws) shownAt = Date.now();
    showAlerts();
    if (failure || !redraws) return;
    // Where only some nodes fit on the page, begin with those that matter.
    if (!view?.map && fresh.map?.length > fresh.page_size && !byId("sort").value) {
      byId("sort").value = "stranded";
      return refresh(0);
    }
    [view, first] = [fresh, fresh.first ?? 0];
    // Replacing an element under a pressed button would swallow the click.
    if (!pointerIsDown) show();
    if (!trend || Math.abs(view.status.now_at - trend.now_at) >= 60) {
      trend = { now_at: view.status.now_at, ...(await ask("trend").catch(() => trend)) };
      showTrend();
    }
  }

  async function keepFresh() {
    if (!view || !document.hidden) await refresh(first, !view || !byId("freeze").checked);
    setTimeout(keepFresh, REFRESH_MS);
  }

  function onFilter() {
    const query = new URLSearchParams(filters()).toString();
    history.replaceState(null, "", query ? `?${query}` : location.pathname);
    byId("clear").disabled = !isFiltered();
    showTrend();
    refresh(0);
  }

  for (const [id, value] of new URLSearchParams(location.search)) {
    if (!FILTERS.includes(id)) continue;
    if (id !== "sort" && byId(id).options && value) byId(id).add(new Option(value, value));
    byId(id).value = value;
  }
  for (const id of FILTERS) byId(id).addEventListener("input", onFilter);
  byId("clear").onclick = () => {
    for (const id of FILTERS.filter((one) => one !== "sort")) byId(id).value = "";
    onFilter();
  };
  byId("find").onsubmit = (event) => {
    event.preventDefault();
    explain(byId("job-id").value.trim());
  };
  byId("freeze").onchange = showAlerts;
byId("previous").onclick = () => refresh(Math.max(0, first - view.page_size));
  byId("next").onclick = () => refresh(first + view.page_size);
  byId("map").onclick = (event) => refresh(cellAt(event));
  byId("map").onmousemove = (event) => {
    const [name, cpus, allocated, , stranded] = view.map[cellAt(event)] ?? [];
    event.target.title = name ? `${name}: ${allocated} of ${cpus} CPUs in use, ${stranded} stranded` : "";
  };
  byId("nodes").onmouseover = ({ target }) => {
    for (const part of document.querySelectorAll(".bar .job")) part.classList.toggle("pointed", part.dataset.job === target.dataset.job);
  };
  document.addEventListener("click", ({ target }) => target.dataset?.job && explain(target.dataset.job));
  document.addEventListener("pointerdown", ({ target, button }) => { pointerIsDown = button === 0 && Boolean(target.dataset?.job); });
  for (const name of ["pointerup", "pointercancel"]) document.addEventListener(name, () => { pointerIsDown = false; });
  addEventListener("resize", show);
  ui.onThemeChange(() => { show(); showTrend(); });
  keepFresh();
})();
