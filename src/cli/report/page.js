// The report: a pane of source, and a pane of code for each build of the chosen kernel.
// A place is a file's index above a line number, as the compiler keeps it; 0 is nowhere.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const PLACES_IN_FILE = 2 ** data.line_bits;
const fileOf = (place) => Math.floor(place / PLACES_IN_FILE);
const lineOf = (place) => place % PLACES_IN_FILE;
const LONGEST_LINE = 1000, LONGEST_GAP = 3;

// Each is measured on a row of code, or on the sum of a line's rows. A high `heat` is bad.
const METRICS = [
  { name: "Instructions", needs: "rows", value: (r) => r.count, isOfLines: true,
    about: "Instructions that each line became" },
  { name: "Registers", needs: "notes", value: (r) => r.pressure,
    about: "Registers that the live values fill" },
  { name: "Spills", needs: "notes", value: (r) => r.spills,
    about: "Instructions that spill or reload a register" },
  { name: "Executions", needs: "profile", value: (r) => r.executions,
    about: "Instructions executed, over all hardware threads" },
  { name: "Lane use", needs: "profile", value: (r) => r.executions && r.lanes / r.slots,
    heat: (r) => r.slots - r.lanes, format: percent,
    about: "Share of lanes that were active; hot where most work was lost" },
  { name: "Traffic", needs: "profile", value: (r) => r.bytes,
    about: "Bytes read and written by messages" },
].map((metric) => ({ heat: metric.value, format: amount, ...metric }));

const SOURCE_TOKENS = new RegExp([
  /(?<comment>\/\/.*|\/\*.*?(\*\/|$)|^\s*\*(\s.*|\/|$)(?<!;))/,
  /(?<string>"(\\.|[^"\\])*")/,
  /(?<number>\b\d[\w.]*)/,
  new RegExp(String.raw`(?<keyword>^\s*#\s*\w+|\b((__)?(kernel|global|local|constant|private)|` +
    "if|else|for|while|do|switch|case|default|break|continue|return|goto|const|static|inline|" +
    "struct|union|enum|typedef|void|bool|unsigned|volatile|restrict|read_only|write_only|" +
    String.raw`\w+_t|(u?(char|short|int|long)|half|float|double)\d*)\b)`),
].map((part) => part.source).join("|"), "g");
const OPERAND_TOKENS =
  /(?<detail><[\d;,]+>|:[a-z]+|\(\d+\|M\d+\)|\{.*?\})|(?<number>(?<![\w.])-?\d[\w.+-]*)/g;
const MEMORY = /^send|gather|scatter|^(VTX|TEX|MEM|LDS|READ)_|^EXPORT/;
const JUMP = /^(j\w+|goto|if|else|endif|while|break|cont|call\w?|ret|\w*loop\w*)\b/i;
const TARGET = /.* (?<label>L\d+)|^j\w+ (?<offset>0x\w+)|^[A-Z].* @(?<slot>\d+)/;

const view = { metric: METRICS[0], place: 0, source: null, code: [], panes: [], active: null };
const isOfChosenLine = (row) => row.place > 0 && row.place === view.place;

// `purpose` is a CodePurpose: ordinary, spill or reload.
function readRow(row, width) {
  const isLabel = typeof row === "string";
  const [text, offset, place, pressure, purpose, executions, lanes, bytes] =
    isLabel ? [row, 0, 0, 0, 0, 0, 0, 0] : row;
  return {
    text: text.trim().replace(/\s+/g, " "), isLabel, offset, place, pressure, purpose, executions,
    lanes, bytes, count: Number(!isLabel), spills: Number(purpose > 0), slots: executions * width,
  };
}

function sumByPlace(rows) {
  const sums = new Map();
  for (const row of rows.filter((r) => r.place)) {
    const sum = sums.get(row.place);
    if (!sum) {
      sums.set(row.place, { ...row });
      continue;
    }
    for (const key of ["count", "spills", "executions", "lanes", "slots", "bytes"])
      sum[key] += row[key];
    sum.pressure = Math.max(sum.pressure, row.pressure);
  }
  return sums;
}

function heatCell(counts, hottest) {
  const { value, heat, format } = view.metric;
  const share = counts && hottest ? Math.sqrt(heat(counts) / hottest) : 0;
  return element("span", { class: "cell", style: `--share: ${share}` },
    counts && value(counts) ? format(value(counts)) : "");
}

function describeCounts(counts, kernel) {
  return [
    kernel.notes && `${counts.pressure} registers live`,
    kernel.profile && `${amount(counts.executions)} executions`,
    counts.executions && `${percent(counts.lanes / counts.slots)} of lanes`,
    counts.bytes && `${amount(counts.bytes)} bytes`,
  ].filter(Boolean).join(", ");
}

class CodePane extends List {
  constructor(kernel) {
    const build = data.builds[kernel.build];
    super(`Code for ${build.device} from ${build.file}`);
    Object.assign(this, { kernel, build });
    this.rows = kernel.rows.map((row) => readRow(row, kernel.lanes));
    this.sums = sumByPlace(this.rows);
    this.indent = Math.min(greatest(this.rows, (row) => row.text.search(/(?<=^\(\S+\) )/)), 8);
    this.resize(this.rows.length, 24 + greatest(this.rows, (row) => row.text.length));
    this.chart = kernel.notes &&
      new PressureChart(this.rows, kernel.notes.registers, (index) => this.choose(index));
    this.node = element("section", {}, this.summary(), this.box);
  }

  figures() {
    const { kernel, rows } = this, { profile } = kernel;
    const figures = [
      ["Instructions", amount(kernel.instructions)], ["Sends", amount(kernel.sends)],
      ["Registers", kernel.registers],
      kernel.notes ? ["Spills, reloads", amount(total(rows, (r) => r.spills)), "bad"]
                   : ["Scratch bytes", amount(kernel.spill_bytes), "bad"],
    ];
    return !profile ? figures : figures.concat([
      ["Executed", amount(profile.instructions)], ["Modelled cycles", amount(profile.cycles)],
      ["Lane use", percent(total(rows, (r) => r.lanes) / (total(rows, (r) => r.slots) || 1))],
      ["Bytes moved", amount(total(rows, (r) => r.bytes))],
    ]);
  }

  summary() {
    const { kernel, build } = this;
    const figures = this.figures().map(([name, value, unlessZero]) => element("div", {},
      element("dt", {}, name),
      element("dd", { class: (value !== "0" && unlessZero) || "" }, value)));
    const origin = data.builds.some((other) => other.file !== build.file) ? build.file : "";
    return element("div", { class: "summary" },
      element("h2", {}, build.device, element("small", {}, origin || build.title),
        element("b", {}, `SIMD${kernel.lanes}`)),
      element("p", { class: "reason" },
        kernel.notes?.reason ?? "A binary has no source lines, pressure or reason for its width."),
      element("dl", { class: "figures" }, ...figures), this.chart?.node ?? "");
  }

  measure() {
    this.hottestRow = greatest(this.rows, view.metric.heat);
    this.hottestLine = greatest([...this.sums.values()], view.metric.heat);
  }

  drawRow(node, index) {
    const row = this.rows[index];
    node.classList.toggle("linked", isOfChosenLine(row));
    node.classList.toggle("spill", row.spills > 0);
    node.classList.toggle("unused", Boolean(this.kernel.profile && !row.executions));
    node.append(span("place", row.place ? lineOf(row.place) : ""));
    if (!view.metric.isOfLines && this.kernel[view.metric.needs])
      node.append(heatCell(row, this.hottestRow));
    if (row.isLabel) {
      node.append(span("text label", row.text));
      return;
    }
    const [, predicate = "", opcode, operands] = row.text.match(/^(\(\S+\) )?(\S*)(.*)/);
    const kind = MEMORY.test(opcode) ? "memory" : JUMP.test(opcode) ? "jump" : "opcode";
    node.append(span("text", span("detail", predicate.padEnd(this.indent)), span(kind, opcode.padEnd(5)),
      ...colour(operands, OPERAND_TOKENS)));
  }

  moveCursor(index) {
    super.moveCursor(index);
    this.chart?.point(index);
  }

  // A line's first instruction is often a constant that was hoisted, so this goes to the stretch
  // with most of its work.
  showPlace(place) {
    if (!this.sums.has(place) || this.rows[this.cursor].place === place) return;
    let best = { weight: 0 }, stretch = null;
    this.rows.forEach((row, index) => {
      if (row.place !== place) return;
      if (!stretch || index - stretch.last > LONGEST_GAP) stretch = { first: index, weight: 0 };
      stretch.last = index;
      stretch.weight += (1 + row.executions) * (row.text.startsWith("(W)") ? 1 : 32);
      if (stretch.weight > best.weight) best = stretch;
    });
    this.moveCursor(best.first);
  }

  choose(index) {
    const row = this.rows[index];
    this.moveCursor(index);
    link(this, row.place, row.isLabel ? row.text : [
      `Offset 0x${row.offset.toString(16)}`, row.place && `from line ${lineOf(row.place)}`,
      [, "a spill", "a reload"][row.purpose], describeCounts(row, this.kernel),
    ].filter(Boolean).join(", "));
  }

  textAt(index) { return this.rows[index].text; }
  seekHottest() {
    this.seek(1, (i) => this.hottestRow && view.metric.heat(this.rows[i]) === this.hottestRow);
  }

  // Intel code jumps to labels, x86 code to offsets, and TeraScale code to 8-byte slots.
  follow() {
    const { label, offset, slot } = this.rows[this.cursor].text.match(TARGET)?.groups ?? {};
    this.seek(1, (i) => this.rows[i].isLabel ? this.rows[i].text === `${label}:`
                                             : this.rows[i].offset === Number(offset ?? 8 * slot));
  }
}

class SourcePane extends List {
  constructor(columns) {
    super("Source");
    this.columns = columns;
    const places = columns.flatMap((pane) => [...pane.sums.keys()]);
    const option = (file) => element("option", { value: file }, data.files[file].name);
    const files = [...new Set(places.map(fileOf))];
    this.picker = element("select", {
      "aria-label": "File",
      onchange: () => {
        this.showPlace(places.find((place) => fileOf(place) === Number(this.picker.value)));
        this.choose(this.cursor);
      },
    }, ...files.map(option));
    this.hot = element("div", { class: "hot" });
    this.caption = element("p", {});
    const title = files.length > 1 ? this.picker : span("", data.files[files[0]].name);
    const devices = columns.map((pane) => pane.build.device).join(", ");
    this.node = element("section", { class: "source" }, element("div", { class: "summary" },
      element("h2", {}, title, element("small", {}, `with figures for ${devices}`)),
      this.caption, this.hot), this.box);
    this.open(files[0], places);
  }

  open(file, places = this.places) {
    Object.assign(this, { file, places, lines: data.files[file].lines });
    this.picker.value = file;
    const lastUsed = greatest(places, (place) => (fileOf(place) === file ? lineOf(place) : 0));
    const widest = greatest(this.lines, (line) => line.replaceAll("\t", "    ").length);
    this.resize(Math.max(this.lines.length, lastUsed),
      8 + 7 * this.columns.length + Math.min(widest, LONGEST_LINE));
  }

  placeAt(index) { return this.file * PLACES_IN_FILE + index + 1; }
  textAt(index) { return this.lines[index] ?? ""; }

  measure() {
    const { heat, value, format, name } = view.metric;
    const pane = this.columns.find((column) => column.hottestLine);
    this.top = !pane ? [] : [...pane.sums.values()].filter(heat).sort((a, b) => heat(b) - heat(a));
    this.caption.textContent =
      pane ? `${name}: the hottest lines on ${pane.build.device}` : `${name}: no line is hot`;
    this.hot.replaceChildren(...this.top.slice(0, 5).map((sum) => element("button", {
      style: `--share: ${heat(sum) / pane.hottestLine}`, onclick: () => this.goTo(sum.place),
    }, span("", lineOf(sum.place)),
      element("code", {}, data.files[fileOf(sum.place)].lines[lineOf(sum.place) - 1]?.trim() ?? ""),
      span("", format(value(sum))))));
  }

  drawRow(node, index) {
    const place = this.placeAt(index);
    node.classList.toggle("linked", place === view.place);
    node.append(span("place", index + 1),
      ...this.columns.map((pane) => heatCell(pane.sums.get(place), pane.hottestLine)),
      span("text", ...colour(this.textAt(index).slice(0, LONGEST_LINE).trimEnd(), SOURCE_TOKENS)));
  }

  showPlace(place) {
    if (!place || !data.files[fileOf(place)]) return;
    if (fileOf(place) !== this.file) this.open(fileOf(place));
    this.moveCursor(lineOf(place) - 1);
  }

  choose(index) {
    const place = this.placeAt(index);
    const parts = this.columns.filter((pane) => pane.sums.has(place)).map((pane) => {
      const sum = pane.sums.get(place);
      return `${pane.build.device}: ${sum.count} instruction${sum.count > 1 ? "s" : ""}, ` +
        describeCounts(sum, pane.kernel);
    });
    this.moveCursor(index);
    link(this, place, `Line ${index + 1}. ${parts.join("; ") || "It has no code of its own"}.`);
  }

  goTo(place) {
    this.showPlace(place);
    this.choose(this.cursor);
  }

  seekHottest() { if (this.top.length) this.goTo(this.top[0].place); }
  follow() { focusPane(this.columns[0]); }
}

function link(origin, place, status) {
  view.place = place;
  byId("status").textContent = status;
  for (const pane of view.panes) {
    if (pane !== origin) pane.showPlace(place);
    pane.chart?.outline(isOfChosenLine);
    pane.draw();
  }
}

function focusPane(pane) {
  pane.box.focus();
  pane.choose(pane.cursor);
}

const hasMetric = (metric) => view.code.some((pane) => pane.kernel[metric.needs]);

function showMetric(metric) {
  view.metric = metric;
  METRICS.forEach((each, i) => {
    const button = byId("metrics").children[i];
    button.setAttribute("aria-pressed", each === metric);
    button.disabled = !hasMetric(each);
  });
  byId("legend").textContent = metric.about;
  for (const pane of [...view.code, view.source]) pane?.measure();
  for (const pane of view.panes) pane.draw();
}

function showKernel() {
  const name = byId("kernel").value;
  view.code = data.kernels.filter((k) => k.name === name).map((kernel) => new CodePane(kernel));
  const linked = view.code.filter((pane) => pane.sums.size);
  view.source = linked.length ? new SourcePane(linked) : null;
  view.panes = [view.source, ...view.code].filter(Boolean);
  view.active = view.panes[0];
  for (const pane of view.panes) pane.box.addEventListener("focus", () => { view.active = pane; });
  byId("panes").replaceChildren(...view.panes.map((pane) => pane.node));
  document.title = `${name}: Cruller report`;
  const hasProfile = view.code.some((pane) => pane.kernel.profile);
  const usual = METRICS.find((metric) => metric.needs === (hasProfile ? "profile" : "rows"));
  showMetric(view.metric !== METRICS[0] && hasMetric(view.metric) ? view.metric : usual);
  view.source?.showPlace(linked[0].kernel.notes.line);
  view.active.choose(view.active.cursor);
}

function stepKernel(step) {
  const picker = byId("kernel");
  picker.selectedIndex = (picker.selectedIndex + step + picker.length) % picker.length;
  showKernel();
  view.active.box.focus();
}

function stepMetric() {
  const usable = METRICS.filter(hasMetric);
  showMetric(usable[(usable.indexOf(view.metric) + 1) % usable.length]);
}

function stepPane(step) {
  const pane = view.panes[view.panes.indexOf(view.active) + step];
  if (pane) focusPane(pane);
}

function seekInCode(direction, test) {
  const pane = view.active === view.source ? view.source.columns[0] : view.active;
  if (pane.seek(direction, (index) => test(pane.rows[index]))) pane.box.focus();
}

function switchTheme() {
  const { dataset } = document.documentElement;
  const isDark =
    dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = isDark ? "light" : "dark";
}

function find(event) {
  const pane = view.active, wanted = byId("search").value.toLowerCase();
  if (event.key === "Escape") pane.box.focus();
  if (event.key !== "Enter" || !wanted) return;
  if (!pane.seek(event.shiftKey ? -1 : 1, (i) => pane.textAt(i).toLowerCase().includes(wanted)))
    byId("status").textContent = "Not found in this pane.";
}

const KEYS = new Map(Object.entries({
  n: () => seekInCode(1, isOfChosenLine),
  p: () => seekInCode(-1, isOfChosenLine),
  s: () => seekInCode(1, (row) => row.spills),
  h: () => view.active.seekHottest(),
  m: stepMetric,
  t: switchTheme,
  "[": () => stepKernel(-1),
  "]": () => stepKernel(1),
  "/": () => byId("search").select(),
  "?": () => byId("keys").showModal(),
}));
const LIST_KEYS = new Map(Object.entries({
  ArrowLeft: () => stepPane(-1),
  ArrowRight: () => stepPane(1),
  Enter: () => view.active.follow(),
}));

function press(event) {
  if (event.ctrlKey || event.metaKey || event.target.closest("input, select, dialog")) return;
  const isInList = event.target.matches(".list") && !event.shiftKey && !event.altKey;
  const action = KEYS.get(event.key) ?? (isInList && LIST_KEYS.get(event.key));
  if (!action) return;
  event.preventDefault();
  action();
}

function start() {
  for (const name of new Set(data.kernels.map((kernel) => kernel.name)))
    byId("kernel").append(element("option", { value: name }, name));
  for (const metric of METRICS) {
    const title = metric.about + (metric.needs === "profile" ? " (from --profile)" : "");
    byId("metrics").append(
      element("button", { title, onclick: () => showMetric(metric) }, metric.name));
  }
  byId("kernel").value = (data.kernels.find((kernel) => kernel.profile) ?? data.kernels[0]).name;
  byId("kernel").addEventListener("change", showKernel);
  byId("search").addEventListener("keydown", find);
  byId("theme").addEventListener("click", switchTheme);
  byId("help").addEventListener("click", KEYS.get("?"));
  document.addEventListener("keydown", press);
  showKernel();
  view.active.box.focus();
}

start();
