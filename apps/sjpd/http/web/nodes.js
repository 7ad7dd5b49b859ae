// The live view's nodes: a page of bars, and on a large cluster a map of them all.
/* global ui, parts */
/* exported nodes */

const nodes = (() => {
  const { element, number, counted, memory } = ui;
  const { byId, fill, keyed, forJob, paragraph } = parts;
  let view = null;
  let pointed = null;

  function bar(node, resource, shown) {
    const whole = node.capacity[resource];
    const part = (className, amount, title, tag = "div") => {
      if (!(amount > 0 && whole > 0)) return null;
      const made = element(tag, { className, title: `${title}: ${shown(amount)}` });
      made.style.width = `${(100 * amount) / whole}%`;
      return made;
    };
    // The queue is read less often than the nodes, so its jobs may hold more or less than they do.
    let left = node.allocated[resource];
    const jobs = node.jobs.flatMap((job) => {
      const amount = Math.min(job.held[resource], left);
      left -= amount;
      const owner = [job.user, job.account].filter(Boolean).join(", ");
      const made = part(`job${job.passes ? "" : " other"}${job.job === pointed ? " pointed" : ""}`, amount,
        `Job ${job.job}${owner && ` (${owner})`}`, resource === "cpus" ? "button" : "div");
      return made ? [forJob(job.job, made)] : [];
    });
    // Tab stops once at each node, and the arrow keys go on from there.
    if (resource === "cpus") jobs.forEach((job, at) => { job.tabIndex = at === 0 ? 0 : -1; });
    const down = node.state === "unavailable";
    const title = `${node.node}: ${shown(node.free[resource])} free of ${shown(whole)}`;
    return element("div", { className: "bar", role: "group", title },
      jobs,
      part("allocated", left, "Jobs that have just started"),
      part(down ? "down" : "withheld", node.withheld[resource], down ? "Down or drained" : "Reserved, or held for a pinned job"),
      part("stranded", resource === "cpus" ? node.stranded_cpus : 0, "Stranded"));
  }

  function summary(node) {
    if (node.state === "unavailable") return "down or drained";
    const gpus = node.capacity.gpus > 0 ? `, ${node.free.gpus} of ${counted(node.capacity.gpus, "GPU")}` : "";
    if (node.stranded_cpus > 0) {
      return [element("b", {}, `${counted(node.stranded_cpus, "CPU")} stranded`), `, ${memory(node.free.mem_mb)}${gpus}`];
    }
    if (node.reservations.length > 0) return `reserved: ${node.reservations.join(", ")}`;
    return `${counted(node.free.cpus, "CPU")}, ${memory(node.free.mem_mb)}${gpus}`;
  }

  function showBars() {
    const heading = element("div", { className: "node heading" },
      ["Node and partition", "CPUs", "Memory", "Free"].map((text) => element("div", {}, text)));
    const rows = view.nodes.map((node) => keyed(node.node, element("div", { className: "node" },
      element("div", { title: `${counted(node.capacity.cpus, "CPU")}, ${memory(node.capacity.mem_mb)}; ${node.partitions.join(", ")}` },
        node.node, element("small", {}, node.partitions.join(", "))),
      bar(node, "cpus", (cpus) => counted(cpus, "CPU")),
      bar(node, "mem_mb", memory),
      element("div", {}, summary(node)))));
    fill("nodes", rows.length > 0 ? [heading, ...rows] : paragraph("No node passes the filters.", "muted"));
  }

  /** Square cells, as large as lets all nodes fit in a few hundred pixels of height. */
  function mapGrid() {
    const width = byId("map").clientWidth;
    const side = Math.max(6, Math.min(26, Math.floor(Math.sqrt((width * 360) / view.map.length))));
    return { width, side, columns: Math.max(1, Math.floor(width / side)) };
  }

  function showMap() {
    const { map, first } = view;
    const end = first + view.nodes.length;
    byId("overview").hidden = map.length <= view.page_size;
    if (byId("overview").hidden) return;
    fill("range", `Nodes ${number(first + 1)} to ${number(end)} of ${number(map.length)}`);
    byId("previous").disabled = first === 0;
    byId("next").disabled = end === map.length;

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
      if (at >= first && at < end) pen.fillRect(x, y + inner - 2, side, side - inner + 2);
    });
  }

  /** The position, among the nodes that pass, of the map's cell under the mouse. */
  function cellAt({ offsetX, offsetY }) {
    const { side, columns } = mapGrid();
    return Math.floor(offsetY / side) * columns + Math.min(columns - 1, Math.floor(offsetX / side));
  }

  function show(fresh) {
    view = fresh;
    showMap();
    showBars();
  }

  byId("map").onmousemove = (event) => {
    const [name, cpus, allocated, , stranded] = view.map[cellAt(event)] ?? [];
    event.target.title = name ? `${name}: ${allocated} of ${cpus} CPUs in use, ${stranded} stranded` : "";
  };
  for (const name of ["mouseover", "focusin", "focusout"]) {
    byId("nodes").addEventListener(name, ({ target }) => {
      pointed = name === "focusout" ? null : target.dataset.job;
      for (const part of document.querySelectorAll(".bar .job")) part.classList.toggle("pointed", part.dataset.job === pointed);
    });
  }
  byId("nodes").onkeydown = (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!step || event.altKey) return;
    const jobs = [...byId("nodes").querySelectorAll("button.job")];
    jobs[jobs.indexOf(event.target) + step]?.focus();
    event.preventDefault();
  };

  return { show, cellAt };
})();
