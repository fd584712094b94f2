// What the page is built from. Text enters the document only as text nodes.
"use strict";

function element(tag, attributes, ...children) {
  const isSvg = tag === "svg" || tag === "path";
  const node = isSvg ? document.createElementNS("http://www.w3.org/2000/svg", tag)
                     : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else node.setAttribute(name, value);
  }
  node.append(...children);
  return node;
}

const span = (kind, ...children) => element("span", { class: kind }, ...children);
const greatest = (items, measure) => items.reduce((most, x) => Math.max(most, measure(x)), 0);
const total = (items, measure) => items.reduce((sum, x) => sum + measure(x), 0);
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const amount = (x) => (x < 10000 ? String(x) : compact.format(x).replace("B", "G"));
const percent = (x) => `${Math.round(100 * x)}%`;

// Wraps each match in a span that is named after its group in the pattern.
function colour(text, pattern) {
  const parts = [];
  let done = 0;
  for (const match of text.matchAll(pattern)) {
    const kind = Object.keys(match.groups).find((name) => match.groups[name]);
    parts.push(text.slice(done, match.index), span(kind, match[0]));
    done = match.index + match[0].length;
  }
  return [...parts, text.slice(done)];
}

// A list box that holds only the rows in view. A pane extends it with `drawRow` and `choose`.
class List {
  static ROW_HEIGHT = 20;
  static count = 0;

  constructor(label) {
    this.id = `list${List.count++}`;
    this.length = this.cursor = 0;
    this.sheet = element("div", { class: "sheet", role: "presentation" });
    this.box = element("div", {
      class: "list", role: "listbox", tabindex: 0, "aria-label": label,
      onscroll: () => this.fill(),
      onkeydown: (event) => this.navigate(event),
      onclick: (event) => {
        const row = event.target.closest(".row");
        if (row && getSelection().isCollapsed) this.choose(Number(row.dataset.index));
      },
    }, this.sheet);
    new ResizeObserver(() => this.fill()).observe(this.box);
  }

  resize(length, columns) {
    this.length = length;
    this.sheet.style.height = `${length * List.ROW_HEIGHT}px`;
    this.sheet.style.width = `${columns}ch`;
  }

  get rowsInView() {
    return Math.max(1, Math.floor(this.box.clientHeight / List.ROW_HEIGHT));
  }

  makeRow(index) {
    const row = element("div", {
      class: "row", role: "option", id: `${this.id}-${index}`, "data-index": index,
      "aria-selected": index === this.cursor, "aria-posinset": index + 1,
      "aria-setsize": this.length, style: `top: ${index * List.ROW_HEIGHT}px`,
    });
    this.drawRow(row, index);
    return row;
  }

  // Rows that stay in view are left alone, so that scrolling keeps selected text.
  fill() {
    const top = Math.floor(this.box.scrollTop / List.ROW_HEIGHT);
    const first = Math.max(0, top - 8), end = Math.min(this.length, top + this.rowsInView + 10);
    const indexOf = (row) => Number(row?.dataset.index);
    for (const row of [...this.sheet.children])
      if (indexOf(row) < first || indexOf(row) >= end) row.remove();
    for (let index = first, next = this.sheet.firstChild; index < end; index++) {
      if (indexOf(next) === index) next = next.nextSibling;
      else this.sheet.insertBefore(this.makeRow(index), next);
    }
  }

  draw() {
    this.sheet.replaceChildren();
    this.fill();
    this.box.setAttribute("aria-activedescendant", `${this.id}-${this.cursor}`);
  }

  // A step scrolls as little as it can; a leap leaves some rows above the cursor.
  moveCursor(index) {
    const isStep = Math.abs(index - this.cursor) <= 1;
    const first = this.box.scrollTop / List.ROW_HEIGHT, count = this.rowsInView;
    this.cursor = index;
    if (index >= first && index + 1 <= first + count) return;
    const above = !isStep ? Math.floor(count / 3) : index < first ? 0 : count - 1;
    this.box.scrollTop = (index - above) * List.ROW_HEIGHT;
  }

  navigate(event) {
    const distance = {
      ArrowDown: 1, j: 1, ArrowUp: -1, k: -1, PageDown: this.rowsInView, PageUp: -this.rowsInView,
      End: Infinity, Home: -Infinity,
    }[event.key];
    if (!distance || !this.length || event.ctrlKey || event.altKey || event.metaKey) return;
    event.preventDefault();
    this.choose(Math.min(Math.max(this.cursor + distance, 0), this.length - 1));
  }

  // Chooses the nearest row in that direction that passes the test, going round the ends.
  seek(direction, test) {
    for (let step = 1; step <= this.length; step++) {
      const index = (this.cursor + direction * step + this.length) % this.length;
      if (!test(index)) continue;
      this.choose(index);
      return true;
    }
    return false;
  }
}

// Register pressure along the code, with the device's limit and a tick for spills.
class PressureChart {
  static MOST_BARS = 400;

  constructor(rows, limit, onPick) {
    const bars = Math.min(rows.length, PressureChart.MOST_BARS);
    const peak = greatest(rows, (row) => row.pressure);
    const y = (registers) => 98 - (94 * registers) / Math.max(peak, limit);
    Object.assign(this, { rows, scale: bars / rows.length });
    let area = "M0 100", spills = "", height = 0;
    for (let x = 0; x < bars; x++) {
      const some = rows.slice(Math.round(x / this.scale), Math.round((x + 1) / this.scale));
      if (some.some((row) => !row.isLabel)) height = greatest(some, (row) => row.pressure);
      area += `V${y(height)}h1`;
      if (some.some((row) => row.spills)) spills += `M${x + 0.5} 100v-22`;
    }
    const path = (kind, d) => element("path", { class: kind, d });
    this.here = path("here", "");
    this.chosen = path("chosen", "");
    const svg = element("svg", {
      viewBox: `0 0 ${bars} 100`, preserveAspectRatio: "none", "aria-hidden": true,
      onclick: (event) => {
        const box = svg.getBoundingClientRect();
        const index = Math.floor(((event.clientX - box.left) / box.width) * rows.length);
        onPick(Math.min(Math.max(index, 0), rows.length - 1));
      },
    }, this.chosen, path("area", `${area}V100`), path("limit", `M0 ${y(limit)}H${bars}`),
      path("spills", spills), this.here);
    const caption = `Register pressure peaks at ${peak}; there are ${limit}`;
    this.node = element("figure", { class: "chart" }, element("figcaption", {}, caption), svg);
  }

  outline(test) {
    const bars = new Set();
    this.rows.forEach((row, index) => test(row) && bars.add(Math.floor(index * this.scale)));
    this.chosen.setAttribute("d", [...bars].map((x) => `M${x} 4h1V100h-1`).join(""));
  }

  point(index) {
    this.here.setAttribute("d", `M${(index + 0.5) * this.scale} 0V100`);
  }
}
