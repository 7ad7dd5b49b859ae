// The strips of nodes over time. Chart.js draws the axes, and a plugin paints the cells.
/* global ui, charts */
/* exported Timeline */
"use strict";

class Timeline {
  static digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";

  /** `span` is the longest run's, so that a zoom shows the same time in each. */
  constructor(canvas, selection, span, onPoint) {
    Object.assign(this, { canvas, selection, span, onPoint });
    canvas.addEventListener("pointerdown", (event) => {
      this.drag = { from: event, to: event };
      canvas.setPointerCapture(event.pointerId);
    });
    canvas.addEventListener("pointermove", (event) => this.move(event));
    canvas.addEventListener("pointerup", () => this.endDrag());
    canvas.addEventListener("pointercancel", () => this.select(null));
  }

  static shares(text) {
    const levels = Object.fromEntries([...Timeline.digits].map((digit, level) => [digit, level]));
    return Float32Array.from(text, (digit) => levels[digit] / (Timeline.digits.length - 1));
  }

  show(detail, resource) {
    const { rows, columns, cpus, memory, stranded } = detail.timeline;
    const sameRows = this.rows?.length === rows.length;
    Object.assign(this, { detail, rows, columns, resource, step: (detail.until - detail.from) / columns });
    this.cells = {
      cpus: Timeline.shares(cpus),
      memory: Timeline.shares(memory),
      stranded: Timeline.shares(stranded),
    };
    this.canvas.parentElement.style.height = `${Math.min(720, Math.max(160, 34 * rows.length)) + 60}px`;
    this.setView({ from: 0, until: this.span, ...this.view, ...(sameRows ? {} : { top: 0, bottom: rows.length }) });
  }

  reset() {
    this.setView({ from: 0, until: this.span, top: 0, bottom: this.rows.length });
  }

  /** `factor` multiplies the time shown, and `shift` moves it by that share of itself. */
  zoom(factor, shift = 0) {
    const { from, until } = this.view;
    const middle = (from + until) / 2 + shift * (until - from);
    const half = (factor * (until - from)) / 2;
    this.setView({ ...this.view, from: middle - half, until: middle + half });
  }

  setView(view) {
    const length = Math.min(this.span, Math.max(view.until - view.from, 12 * this.step));
    const from = Math.max(0, Math.min((view.from + view.until - length) / 2, this.span - length));
    this.view = { ...view, from, until: from + length };
    this.chart = ui.chart(this.canvas, {
      type: "scatter",
      data: { datasets: [] },
      plugins: [{ id: "cells", afterDraw: (chart) => this.paint(chart) }, charts.lastArrival(this.detail)],
      options: { events: [], scales: this.scales(), plugins: { legend: { display: false } } },
    });
  }

  scales() {
    const { from, until, top, bottom } = this.view;
    const every = Math.ceil((bottom - top) / 36);
    const ticks = [];
    for (let row = top; row < bottom; row += every) ticks.push({ value: row + 0.5 });
    const differ = new Set(this.rows.map((row) => row.partitions.join())).size > 1;
    const name = (value) => {
      const { name, partitions } = this.rows[Math.floor(value)];
      return (differ && partitions.length === 1 ? `${name} (${partitions[0]})` : name);
    };
    return {
      x: { ...charts.clockAxis(this.detail.from, from, until), grid: { drawOnChartArea: false } },
      y: ui.axis("nodes", {
        min: top,
        max: bottom,
        reverse: true,
        grid: { display: false },
        afterBuildTicks: (axis) => (axis.ticks = ticks),
        ticks: { autoSkip: false, callback: name },
      }),
    };
  }

  /** The mean share of a row over a stretch of time, or null after the run's end. */
  mean(kind, row, from, until) {
    const first = Math.floor(from / this.step);
    const last = Math.min(this.columns, Math.max(first + 1, Math.round(until / this.step)));
    if (first >= this.columns) return null;
    let sum = 0;
    for (let column = first; column < last; column++) sum += this.cells[kind][row * this.columns + column];
    return sum / (last - first);
  }

  paint({ ctx, chartArea: area }) {
    const { from, until, top, bottom } = this.view;
    const pitch = area.height / (bottom - top);
    const height = pitch > 8 ? pitch - 2 : pitch;
    const seconds = (until - from) / area.width;
    const layers = this.resource === "cpus"
      ? [["cpus", ui.colour("allocated")], ["stranded", ui.colour("stranded")]]
      : [["memory", ui.colour("allocated")]];
    const idle = ui.colour("idle");
    for (let row = top; row < bottom; row++) {
      const floor = area.top + (row - top) * pitch + height;
      const levels = new Float32Array(Math.floor(area.width));
      ctx.fillStyle = idle;
      ctx.fillRect(Math.round(area.left), floor - height, levels.length, height);
      for (const [kind, colour] of layers) {
        ctx.fillStyle = colour;
        levels.forEach((below, x) => {
          const part = height * this.mean(kind, row, from + x * seconds, from + (x + 1) * seconds);
          if (part > 0) ctx.fillRect(Math.round(area.left) + x, floor - below - part, 1, part);
          levels[x] += part;
        });
      }
    }
  }

  /** The box lies over the canvas, so that dragging paints no cell again. */
  select(drag) {
    this.drag = drag;
    this.selection.hidden = !drag;
    if (!drag) return;
    const [[x, y], [toX, toY]] = [this.pixel(drag.from), this.pixel(drag.to)];
    const box = { left: Math.min(x, toX), top: Math.min(y, toY), width: Math.abs(x - toX), height: Math.abs(y - toY) };
    for (const [side, pixels] of Object.entries(box)) this.selection.style[side] = `${pixels}px`;
  }

  pixel({ clientX, clientY }) {
    const box = this.canvas.getBoundingClientRect();
    return [clientX - box.left, clientY - box.top];
  }

  locate(event) {
    const [x, y] = this.pixel(event);
    const { from, until, top, bottom } = this.view;
    const clamp = (value, least, most) => Math.max(least, Math.min(most, value));
    return {
      at: clamp(this.chart.scales.x.getValueForPixel(x), from, until),
      row: clamp(Math.floor(this.chart.scales.y.getValueForPixel(y)), top, bottom - 1),
    };
  }

  move(event) {
    if (this.drag) this.select({ ...this.drag, to: event });
    const { at, row } = this.locate(event);
    const [cpus, memory, stranded] = ["cpus", "memory", "stranded"].map((kind) => this.mean(kind, row, at, at));
    this.onPoint({ node: this.rows[row], at: this.detail.from + at, cpus, memory, stranded });
  }

  endDrag() {
    if (!this.drag) return;
    const { from: a, to: b } = this.drag;
    this.select(null);
    const [one, other] = [this.locate(a), this.locate(b)];
    const view = { ...this.view };
    // A flat box chooses only a time, and a narrow one only nodes.
    if (Math.abs(a.clientX - b.clientX) > 8) {
      Object.assign(view, { from: Math.min(one.at, other.at), until: Math.max(one.at, other.at) });
    }
    if (Math.abs(a.clientY - b.clientY) > 16) {
      Object.assign(view, { top: Math.min(one.row, other.row), bottom: Math.max(one.row, other.row) + 1 });
    }
    this.setView(view);
  }
}
