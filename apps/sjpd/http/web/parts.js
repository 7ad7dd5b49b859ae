// What the live view is made of, after theme.js. Every text from the daemon enters the page as text.
/* global ui */
/* exported parts */

const parts = (() => {
  const { element } = ui;
  const byId = (id) => document.getElementById(id);

  async function ask(path, query = {}) {
    const signal = AbortSignal.timeout(10000);
    return (await fetch(`api/${path}?${new URLSearchParams(query)}`, { signal })).json();
  }

  const moment = (at, style = { dateStyle: "medium", timeStyle: "medium" }) =>
    new Date(at * 1000).toLocaleString("en-GB", style);
  const paragraph = (text, className = "") => element("p", { className }, text);
  const list = (tag, items) => element(tag, {}, items.map((item) => element("li", {}, item)));

  /** An element with a key stays the same element from one refresh to the next, wherever it moves. */
  function keyed(key, made) {
    made.dataset.key = key;
    return made;
  }

  function forJob(job, made) {
    made.dataset.job = job;
    return keyed(job, made);
  }
  const jobLink = (job) => forJob(job, element("button", { className: "link" }, job));

  /** Of a row of the view's `causes`. */
  const causeName = ({ cause, label }) => [ui.swatch(`cause-${cause}`), label];

  /** A column is [heading, what a row shows, whether it is a number]. `keyOf` names a row. */
  function table(columns, rows, keyOf = (row, at) => at) {
    if (rows.length === 0) return "";
    const cell = (tag, content, isNumber) => element(tag, { className: isNumber ? "" : "left" }, content);
    const line = (row, at) => keyed(keyOf(row, at),
      element("tr", {}, columns.map(([, shown, isNumber]) => cell("td", shown(row), isNumber))));
    const headings = columns.map(([heading, , isNumber]) => cell("th", heading, isNumber));
    return element("table", {}, element("thead", {}, element("tr", {}, headings)), element("tbody", {}, rows.map(line)));
  }

  function copyAttributes(old, fresh) {
    for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
      const value = fresh.getAttribute(name);
      // The reader says what is open.
      if (name === "open" || value === old.getAttribute(name)) continue;
      // The page's policy forbids a style as an attribute.
      if (name === "style") old.style.cssText = value;
      else if (value === null) old.removeAttribute(name);
      else old.setAttribute(name, value);
    }
  }

  /** Makes the children of `parent` like those of `model`, and keeps every node that it can. */
  function patch(parent, model) {
    const olds = [...parent.childNodes];
    const byKey = new Map(olds.map((old) => [old.dataset?.key, old]));
    const plain = olds.filter((old) => !old.dataset?.key);
    const nodes = [...model.childNodes].map((fresh) => {
      const old = fresh.dataset?.key ? byKey.get(fresh.dataset.key) : plain.shift();
      byKey.delete(fresh.dataset?.key);
      if (old?.nodeName !== fresh.nodeName) return fresh;
      if (old instanceof Text) {
        if (old.data !== fresh.data) old.data = fresh.data;
      } else {
        copyAttributes(old, fresh);
        patch(old, fresh);
      }
      return old;
    });
    const kept = new Set(nodes);
    for (const old of olds) if (!kept.has(old)) old.remove();
    nodes.forEach((node, at) => parent.childNodes[at] === node || parent.insertBefore(node, parent.childNodes[at] ?? null));
  }

  let sparesSelection = false;

  /** Redraws what the reader did not ask to have redrawn, and so must not lose a selection to. */
  function unasked(redraw) {
    sparesSelection = true;
    redraw();
    sparesSelection = false;
  }
  document.addEventListener("selectionchange", () => { byId("held").hidden ||= getSelection().isCollapsed; });

  /** Sets an element's content. The focus stays, or falls to the element if its holder has gone. */
  function fill(id, ...children) {
    const [parent, selection, focused] = [byId(id), getSelection(), document.activeElement];
    const model = element(parent.localName, {}, ...children);
    if (sparesSelection && !selection.isCollapsed && selection.getRangeAt(0).intersectsNode(parent)
      && model.textContent !== parent.textContent) {
      byId("held").hidden = false;
      return;
    }
    const hadFocus = parent.contains(focused);
    patch(parent, model);
    if (hadFocus && document.activeElement !== focused) (focused.isConnected ? focused : parent).focus({ preventScroll: true });
  }

  return { byId, ask, moment, paragraph, list, keyed, forJob, jobLink, causeName, table, unasked, fill };
})();
