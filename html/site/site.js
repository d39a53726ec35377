(() => {
"use strict";

// How builds are told: their branch, their upstream commits, and what differs in how they were made.

/** Which colour and shape a build's points have: 0 for a build that is not one branch's own. */
function lane(build) {
  const own = site.branches.length > 1 && build.branches.length === 1;
  return own ? 1 + (site.branches.indexOf(build.branches[0]) % 3) : 0;
}

function branchWords(build) {
  if (build.branches.length === 2 && site.branches.length === 2) return "both branches";
  return build.branches.join(", ") || "no branch";
}

function commitLink(build) {
  if (!build.upstream) return null;
  const text = h("code", build.upstream.slice(0, 8));
  return site.commitUrl ? h("a", { href: site.commitUrl + build.upstream }, text) : text;
}

/** The one commit that brought a change, or else the range that holds it. */
function upstreamLink(before, after, candidates) {
  if (!site.commitUrl || !after.upstream) return null;
  const isOneCommit = candidates === 1 && after.name === after.upstream;
  if (isOneCommit || !site.rangeUrl || !before.upstream || before.upstream === after.upstream) {
    return h("a", { href: site.commitUrl + after.upstream }, `Upstream commit ${after.upstream.slice(0, 8)} ↗`);
  }
  const range = `${before.upstream.slice(0, 8)}…${after.upstream.slice(0, 8)}`;
  return h("a", { href: `${site.rangeUrl}${before.upstream}...${after.upstream}` }, `Upstream commits ${range} ↗`);
}

/** Compile-time features and bundled libraries that differ, as chips. */
function buildChanges(before, after) {
  const chips = [];
  if (before.features && after.features) {
    const only = (one, other) => one.features.filter((name) => !other.features.includes(name));
    chips.push(...only(after, before).map((name) => `${name} on`), ...only(before, after).map((name) => `${name} off`));
  }
  if (before.libraries && after.libraries) {
    for (const name of distinct([...Object.keys(before.libraries), ...Object.keys(after.libraries)]).sort()) {
      const [old, current] = [before.libraries[name], after.libraries[name]];
      if (old !== current) chips.push(`${name} ${old && current ? "changed" : current ? "added" : "removed"}`);
    }
  }
  return chips.length ? h("span.chips", chips.map((text) => h("span.chip", text))) : null;
}

// Categories by build.

const HEAT_EDGES = [1.05, 1.15, 1.4, 2];

function heatCell(category, build, cell) {
  if (!cell) return h("td.void", { title: "No case ran on both builds" }, h("span", "–"));
  const [ratio, count, paired] = cell;
  const level = HEAT_EDGES.filter((edge) => factor(ratio) >= edge).length;
  const text = level ? `${arrow(ratio > 1)}${decimals(factor(ratio))}` : "≈";
  const meaning =
    `${category} in ${build.label}: ${ratioWords(ratio)} than in ${build.parent.label}, ` +
    `over ${counted(count, "case")}${paired ? "" : ", unconfirmed"}`;
  const address = href("compare", { base: build.parent.name, new: build.name, category, order: ratio < 1 && "up" });
  const link = h("a", { href: address, title: meaning, "aria-label": meaning, tabindex: -1 }, text, !paired && "?");
  return h(`td.${tone(ratio > 1)}${level}`, link);
}

/** The map is one stop for the tab key. Arrows move within it. */
function moveInHeatMap(event) {
  const move = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key];
  const cell = event.target.closest("td");
  if (!move || !cell) return;
  event.preventDefault();
  const { rows } = event.currentTarget;
  let [row, column] = [cell.parentElement.sectionRowIndex, cell.cellIndex];
  while (rows[(row += move[0])]?.cells[(column += move[1])]) {
    const link = rows[row].cells[column].querySelector("a");
    if (!link) continue;
    [event.target.tabIndex, link.tabIndex] = [-1, 0];
    link.focus();
    return;
  }
}

function heatMap(series) {
  const builds = series.measured.filter((build) => build.parent);
  const heat = series.overview.heat.filter(([, cells]) => cells.some(Boolean));
  const lanes = [...grouped(builds, branchWords)].map(([words, own]) =>
    h(`th.lane.lane${lane(own[0])}`, { colspan: own.length, scope: "colgroup" }, words),
  );
  const labels = builds.map((build) => h("th", { scope: "col", title: `Against ${build.parent.label}` }, build.label));
  const rows = heat.map(([category, cells]) =>
    h("tr", h("th", { scope: "row" }, category), builds.map((build) => heatCell(category, build, cells[build.index]))),
  );
  const body = h("tbody", { onkeydown: moveInHeatMap }, rows);
  body.querySelector("a")?.setAttribute("tabindex", 0);
  const isUnpaired = heat.some(([, cells]) => cells.some((cell) => cell && !cell[2]));
  return [
    h("div.scroller.plain", h("table.heat", h("thead", h("tr", h("td"), lanes), h("tr", h("td"), labels)), body)),
    h(
      "ul.legend",
      h("li", h("span.worse", "▲"), "times slower"),
      h("li", h("span.better", "▼"), "times faster"),
      h("li", `≈ within ${percent(HEAT_EDGES[0] - 1)}`),
      h("li", "– nothing to compare"),
      isUnpaired && h("li", "? unconfirmed"),
    ),
  ];
}

// One case over the builds.

/** Branches differ in shape as well as colour. */
function marker(laneNumber, x, y) {
  const shapes = [
    "m-3.2 0a3.2 3.2 0 1 0 6.4 0a3.2 3.2 0 1 0-6.4 0",
    "m0-4.6l4.6 4.6-4.6 4.6-4.6-4.6z",
    "m-3.2-3.2h6.4v6.4h-6.4z",
    "m-4.4 0l2.2-3.8h4.4l2.2 3.8-2.2 3.8h-4.4z",
  ];
  return svg("path", { class: `point lane${laneNumber}`, d: `M${x} ${y}${shapes[laneNumber]}` });
}

function absenceMarker(status, x, y) {
  const d = status === "failed" ? `M${x - 3.5} ${y - 3.5}l7 7m0-7l-7 7` : `M${x - 3.5} ${y}a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0-7 0`;
  return svg("path", { class: status, d });
}

/** Logarithmic, and never so tight that noise looks like a step. */
function timeAxis(points) {
  let low = Math.min(...points.map((point) => point.q25));
  let high = Math.max(...points.map((point) => point.q75));
  const margin = Math.max((high / low) ** 0.14, Math.sqrt(2.2 / (high / low)));
  [low, high] = [low / margin, high * margin];
  const ticksOf = (multiples) => {
    const ticks = [];
    for (let power = Math.floor(Math.log10(low)); 10 ** power <= high; power++) {
      ticks.push(...multiples.map((multiple) => multiple * 10 ** power));
    }
    return ticks.filter((tick) => tick >= low && tick <= high);
  };
  const ticks = [[1], [1, 3], [1, 2, 5]].map(ticksOf).find((found) => found.length >= 3) ?? ticksOf([1, 1.5, 2, 3, 4, 5, 7]);
  return { ticks, words: duration, share: (value) => Math.log(value / low) / Math.log(high / low) };
}

/** Linear, since zero bytes is a real value. */
function memoryAxis(points) {
  const most = Math.max(2, ...points.map((point) => point.bytes));
  const tick = 2 ** Math.ceil(Math.log2(most / 3));
  const ticks = [0, 1, 2, 3].map((count) => count * tick).filter((value) => value <= most * 1.25);
  return { ticks, words: byteSize, share: (value) => value / (most * 1.25) };
}

function pointWords(point, kind) {
  if (!point) return "not measured";
  if (point.status !== "ok") return point.why ? `${point.status}: ${point.why}` : point.status;
  if (kind === "memory") return point.bytes === null ? "not measured" : byteSize(point.bytes);
  return `${duration(point.seconds)} (${duration(point.q25)} to ${duration(point.q75)})`;
}

/** The measured build at which a step shows. Bisection may have named one in between. */
function buildShowing(series, step) {
  const isLater = (build) => build.index >= step.after.index && build.branches.some((b) => step.after.branches.includes(b));
  return series.measured.find((build) => build === step.after || isLater(build));
}

/** `kind` is "time" or "memory". */
function historyChart(series, item, kind, { width = 380, height = 220, stressed } = {}) {
  const builds = series.measured;
  const valueOf = (build) => item.points[build.index]?.[kind === "time" ? "seconds" : "bytes"] ?? null;
  const valued = builds.filter((build) => valueOf(build) !== null);
  const absent = builds.filter((build) => item.points[build.index] && item.points[build.index].status !== "ok");
  if (!valued.length && !absent.length) return h("p.blank", "No stored values");

  const longest = Math.min(16, Math.max(...builds.map((build) => build.label.length)));
  const [left, right, top] = [56, width - 10, 10];
  const slot = (right - left) / builds.length;
  const slanted = slot < longest * 6.5 + 6;
  const axisY = height - (slanted ? 14 + longest * 4.6 : 22);
  const bottom = axisY - (absent.length ? 26 : 6);
  const columns = new Map(builds.map((build, column) => [build, left + slot * (column + 0.5)]));
  const x = (build) => columns.get(build);
  const axis = valued.length && (kind === "time" ? timeAxis : memoryAxis)(valued.map((build) => item.points[build.index]));
  const y = (value) => bottom - (bottom - top) * axis.share(value);
  const tip = (build) => svg("title", {}, `${build.label}: ${pointWords(item.points[build.index], kind)}`);

  const grid = (axis?.ticks ?? []).map((tick) => [
    svg("line", { class: "grid", x1: left, x2: right, y1: y(tick), y2: y(tick) }),
    svg("text", { x: left - 6, y: y(tick) + 4, "text-anchor": "end" }, axis.words(tick)),
  ]);
  const every = Math.ceil(15 / slot);
  const labels = builds.map((build, column) => {
    if ((builds.length - 1 - column) % every) return null;
    const transform = `translate(${x(build) + (slanted ? 4 : 0)} ${axisY + (slanted ? 11 : 15)}) rotate(${slanted ? -45 : 0})`;
    return svg("text", { transform, "text-anchor": slanted ? "end" : "middle" }, build.label.slice(-16));
  });
  const absences = absent.length && [
    svg("rect", { class: "strip", x: left, y: axisY - 18, width: right - left, height: 18 }),
    svg("text", { x: left - 6, y: axisY - 5, "text-anchor": "end" }, "no value"),
    absent.map((build) => svg("g", {}, tip(build), absenceMarker(item.points[build.index].status, x(build), axisY - 9))),
  ];

  const previous = (build) => {
    let ancestor = build.parent;
    while (ancestor && valueOf(ancestor) === null) ancestor = ancestor.parent;
    return ancestor;
  };
  // Where a build's own segment starts. After a gap it must not seem to come from the column before.
  const start = (build) => x(build) - (previous(build) && x(build) - x(previous(build)) < slot + 1 ? slot : slot / 2);
  const lines = valued.filter(previous).map((build) => {
    const from = previous(build);
    // Across the other branch's columns, or builds with no value, the line holds its level.
    const [bend, level] = [start(build), y(valueOf(from))];
    return [
      bend - x(from) > 1 && svg("path", { class: `line held lane${lane(build)}`, d: `M${x(from)} ${level}H${bend}` }),
      svg("path", { class: `line lane${lane(build)}`, d: `M${bend} ${level}L${x(build)} ${y(valueOf(build))}` }),
    ];
  });
  const points = valued.map((build) => {
    const { q25, q75 } = item.points[build.index];
    const spread = kind === "time" && `M${x(build) - 4} ${y(q25)}h8m-4 0V${y(q75)}m-4 0h8`;
    return svg(
      "g",
      {},
      tip(build),
      spread && svg("path", { class: `spread lane${lane(build)}`, d: spread }),
      marker(lane(build), x(build), y(valueOf(build))),
    );
  });

  const [bands, marks, taken] = [[], [], []];
  for (const step of item.steps.filter((one) => one.kind === kind).sort(largestFirst)) {
    const build = buildShowing(series, step);
    if (!build || valueOf(build) === null) continue;
    const at = { x: Math.min(x(build), width - 26), y: y(valueOf(build)) + (step.worse || !valueOf(build) ? -10 : 19) };
    const style = `${tone(step.worse)}${step === stressed ? " stressed" : ""}`;
    bands.push(svg("rect", { class: `band ${style}`, x: start(build), y: top, width: x(build) - start(build), height: bottom - top }));
    // The larger of two labels that would overlap keeps its figure.
    const crowded = taken.some((other) => Math.abs(other.x - at.x) < 48 && Math.abs(other.y - at.y) < 13);
    if (crowded) continue;
    taken.push(at);
    const text = `${arrow(step.worse)}${step.ratio ? times(step.ratio) : ""}${step.basis === "unpaired" ? "?" : ""}`;
    const meaning = `${stepWords(step)} in ${step.after.label}`;
    const label = svg("text", { class: `mark ${style}`, ...at, "text-anchor": "middle" }, text);
    marks.push(svg("a", { href: stepHref(step), "aria-label": meaning }, svg("title", {}, meaning), label));
  }

  const name = `${kind === "time" ? `${item.pass} time` : "Peak memory"} of ${item.operator}, ${item.label}, on each build`;
  const floor = svg("line", { class: "axis", x1: left, x2: right, y1: axisY, y2: axisY });
  const attributes = { class: "chart", viewBox: `0 0 ${width} ${height}`, role: "group", "aria-label": name };
  return svg("svg", attributes, bands, grid, absences, floor, labels, lines, points, marks);
}

function historyLegend(series) {
  const key = (shape, text) => h("li", svg("svg", { viewBox: "-7 -7 14 14", "aria-hidden": "true" }, shape), text);
  const lanes = [...grouped(series.measured, lane)];
  return h(
    "ul.legend",
    lanes.map(([number, [build]]) => key(marker(number, 0, 0), branchWords(build))),
    key(svg("path", { class: "spread lane0", d: "M-4-5h8m-4 0V5m-4 0h8" }), "quartiles of the samples"),
    key(absenceMarker("skipped", 0, 0), "skipped"),
    key(absenceMarker("failed", 0, 0), "failed"),
    h("li", h("span.worse", "▲"), "regression"),
    h("li", h("span.better", "▼"), "gain"),
  );
}

/** The numbers behind the charts. `columns` are [title, case, kind]. */
function historyTable(series, columns) {
  const rows = series.measured.map((build) => [
    build.label,
    ...columns.map(([, item, kind]) => pointWords(item.points[build.index], kind)),
  ]);
  return table("Values on each build", ["Build", ...columns.map(([title]) => title)], rows);
}

// How the cases' ratios between two builds are spread.

const RATIO_EDGES = [1.1, 1.25, 1.5, 2, 4, 10];

/** Which bar a ratio falls in, counted from the middle one. */
function ratioBin(ratio) {
  return Math.sign(ratio - 1) * RATIO_EDGES.filter((edge) => factor(ratio) >= edge).length;
}

function ratioChart(rows, width) {
  const [height, top, bottom] = [230, 20, 184];
  const reach = RATIO_EDGES.length;
  const slot = width / (2 * reach + 1);
  const bins = grouped(rows, (row) => ratioBin(row.ratio));
  const scale = (bottom - top) / Math.max(...[...bins.values()].map((own) => own.length));
  const bars = [...bins].map(([bin, own]) => {
    const clear = own.length - countOf(own, "no clear change");
    const bar = { x: (bin + reach) * slot + 2, width: slot - 4 };
    const tall = Math.max(1.5, own.length * scale);
    return svg(
      "g",
      {},
      svg("title", {}, `${counted(own.length, "case")}, ${whole(clear)} of them clearly changed`),
      svg("rect", { class: "bar", ...bar, y: bottom - tall, height: tall }),
      clear && svg("rect", { class: `bar ${tone(bin > 0)}`, ...bar, y: bottom - (tall * clear) / own.length, height: (tall * clear) / own.length }),
      svg("text", { class: "count", x: bar.x + bar.width / 2, y: bottom - tall - 5, "text-anchor": "middle" }, whole(own.length)),
    );
  });
  const edges = RATIO_EDGES.flatMap((edge, index) =>
    [reach - index, reach + 1 + index].map((place) =>
      svg("text", { x: place * slot, y: bottom + 16, "text-anchor": "middle" }, slot < 34 ? String(edge) : `${edge}×`),
    ),
  );
  const summary = `Histogram: ${countOf(rows, "faster")} cases faster and ${countOf(rows, "slower")} slower, of ${rows.length}`;
  return svg(
    "svg",
    { class: "chart", viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": summary },
    bars,
    svg("line", { class: "axis", x1: 0, x2: width, y1: bottom, y2: bottom }),
    edges,
    svg("text", { class: "mark better", x: 2, y: height - 8 }, "▼ times faster"),
    svg("text", { x: width / 2, y: height - 8, "text-anchor": "middle" }, "grey: no clear change"),
    svg("text", { class: "mark worse", x: width - 2, y: height - 8, "text-anchor": "end" }, "times slower ▲"),
  );
}

// Judges two builds' stored values, case by case.

const VERDICTS = ["slower", "faster", "no clear change", "failed", "only on one"];

/** Null for a case that neither build ran. */
function judge(base, next) {
  const statuses = [base?.status, next?.status];
  if (statuses.includes("failed")) return { base, next, verdict: "failed" };
  if (!statuses.includes("ok")) return null;
  if (statuses.some((status) => status !== "ok")) return { base, next, verdict: "only on one" };
  const ratio = next.seconds / base.seconds;
  const paired = base.runs.some((run) => next.runs.includes(run));
  const reach = Math.exp(base.reach + next.reach);
  const { leastStep, leastUnpairedStep, threshold } = site.rules;
  const size = factor(ratio);
  const clear = paired ? size >= 1 + leastStep && size / reach > 1 + threshold : size >= 1 + leastUnpairedStep;
  const verdict = clear ? (ratio > 1 ? "slower" : "faster") : "no clear change";
  return { base, next, verdict, ratio, paired, interval: paired ? [ratio / reach, ratio * reach] : null };
}

/** In the order of `series.cases()`, with nulls. */
async function judgeBuilds(series, base, next) {
  const [before, after] = await Promise.all([series.points(base), series.points(next)]);
  return before.map((point, index) => judge(point, after[index]));
}

function countOf(rows, verdict) {
  return rows.filter((row) => row.verdict === verdict).length;
}

function medianRatio(rows) {
  const logs = rows.map((row) => Math.log(row.ratio)).sort((one, other) => one - other);
  return Math.exp((logs[(logs.length - 1) >> 1] + logs[logs.length >> 1]) / 2);
}

function asCsv(rows) {
  const cell = (value) => {
    if (typeof value !== "string") return value ?? "";
    // A spreadsheet would run a text that starts like a formula.
    return `"${value.replace(/^[=+\-@\t\r]/, "'$&").replaceAll('"', '""')}"`;
  };
  return rows.map((row) => `${row.map(cell).join(",")}\r\n`).join("");
}

// Loads the files that publish.py and series.py write.

const requests = new Map();
const arrived = new Map();
window.mxbenchData = (name, content) => arrived.set(name, content);

// The content of data/index.js.
let site;

/** `prepare` runs once on the file's content. */
function load(name, prepare = (content) => content) {
  if (!requests.has(name)) {
    const request = new Promise((resolve, reject) => {
      // The stamp keeps a browser's cache from mixing the files of two publications.
      const src = `site/data/${name}.js${site ? `?${site.stamp}` : ""}`;
      const onerror = () => {
        requests.delete(name);
        reject(new Error(`${src} could not be loaded.`));
      };
      document.head.append(h("script", { src, onload: () => resolve(arrived.get(name)), onerror }));
    });
    requests.set(name, request.then(prepare));
  }
  return requests.get(name);
}

function named(fields, row) {
  return Object.fromEntries(fields.map((field, index) => [field, row[index]]));
}

function asCase(row) {
  const item = named(site.caseFields, row);
  return { ...item, api: item.operator.split(".")[0], pass: item.backward ? "backward" : "forward" };
}

function asPoint(row) {
  if (!row) return null;
  if (typeof row[0] === "string") return { status: row[0], why: row[1] };
  return { status: "ok", ...named(["seconds", "q25", "q75", "reach", "bytes", "runs"], row) };
}

/** One machine under one combination of settings. No page shows two at once. */
class Series {
  static open(about) {
    return load(`${about.prefix}-overview`, (overview) => new Series(about, overview));
  }

  constructor(about, overview) {
    Object.assign(this, about);
    this.overview = overview;
    this.builds = overview.builds;
    this.builds.forEach((build, index) => Object.assign(build, { index, parent: this.builds[build.parent] }));
    this.measured = this.builds.filter((build) => build.measured);
    this.largest = overview.largest.map(([row, step]) => this.asStep(step, asCase(row)));
  }

  build(name) {
    return this.builds.find((build) => build.name === name);
  }

  /** The newest measured build of each branch that has one. */
  tips() {
    const newest = (branch) => this.measured.findLast((build) => build.branches.includes(branch));
    return site.branches.map((branch) => ({ branch, build: newest(branch) })).filter((tip) => tip.build);
  }

  /** What the overview compares: the first two branches' tips, or else the oldest and the newest build. */
  headlinePair() {
    const [main, other] = this.tips();
    if (other && other.build !== main.build) return [other, main];
    return [{ build: this.measured[0] }, { build: main?.build ?? this.measured.at(-1) }];
  }

  asStep(row, item) {
    const step = named(site.stepFields, row);
    return Object.assign(step, {
      case: item,
      before: this.builds[step.before],
      after: this.builds[step.after],
      fates: step.fates.map(([branch, state, build, ratio]) => ({ branch, state, build: this.builds[build], ratio })),
    });
  }

  cases() {
    return load(`${this.prefix}-cases`, (rows) => rows.map(asCase));
  }

  /** Largest first. */
  steps() {
    return load(`${this.prefix}-steps`, async (rows) => {
      const cases = await this.cases();
      const column = site.stepFields.indexOf("case");
      return rows.map((row) => this.asStep(row, cases[row[column]])).sort(largestFirst);
    });
  }

  /** Each case's point, in the order of `cases()`. */
  points(build) {
    return load(`${this.prefix}-build-${build.index}`, (rows) => rows.map(asPoint));
  }

  operators() {
    return load(`${this.prefix}-operators`);
  }

  /** An operator, by its path or an alias, with its cases' points and steps. */
  async operator(path) {
    const all = await this.operators();
    const entry = all.find((one) => one.path === path) ?? all.find((one) => one.aliases.includes(path));
    if (!entry) return null;
    const own = (await load(`${this.prefix}-shelf-${entry.shelf}`)).find((one) => one.path === entry.path);
    const cases = own.cases.map(([row, points, steps]) => {
      const item = { ...asCase(row), points: points.map(asPoint) };
      return Object.assign(item, { steps: steps.map((step) => this.asStep(step, item)) });
    });
    return { ...entry, cases, apis: own.apis };
  }

  command(verb, before, after, item) {
    return item.selector && ["mxbench", verb, before.ref, after.ref, item.selector, this.options].join(" ").trim();
  }
}

/** A step with no ratio, such as a failure, is the largest. */
function stepFactor({ ratio }) {
  return ratio ? factor(ratio) : Number.MAX_VALUE;
}

/** Unconfirmed steps come last, however large. */
function largestFirst(one, other, size = stepFactor) {
  return (one.basis === "unpaired") - (other.basis === "unpaired") || size(other) - size(one);
}

// Making elements. Text only ever goes in as text: nothing in the site parses HTML.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === null || value === undefined || value === false) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else element.setAttribute(name, value === true ? "" : value);
  }
  // Leaves out the children whose condition did not hold.
  for (const child of children.flat(Infinity)) if (child) element.append(child);
  return element;
}

function isAttributes(value) {
  return value?.constructor === Object;
}

/** h("a.button.small", {href}, "text", child). The attributes may be left out. */
function h(spec, ...rest) {
  const [tag, ...classes] = spec.split(".");
  const element = fill(document.createElement(tag), isAttributes(rest[0]) ? rest.shift() : {}, rest);
  if (classes.length) element.classList.add(...classes);
  return element;
}

function svg(tag, attributes, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function byId(id) {
  return document.getElementById(id);
}

function joined(items, separator) {
  return items.filter(Boolean).flatMap((item, index) => (index ? [separator, item] : [item]));
}

function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

function distinct(values) {
  return [...new Set(values)];
}

// Numbers as words.

// Made once: `toLocaleString` would make one for each of thousands of numbers.
const WHOLE_NUMBERS = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });

function digits(value, count = 3) {
  return value >= 10 ** count ? whole(value) : String(Number(value.toPrecision(count)));
}

function whole(value) {
  return WHOLE_NUMBERS.format(value);
}

function counted(count, noun) {
  return `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;
}

function percent(share) {
  return `${digits(share * 100)}%`;
}

function duration(seconds) {
  const rounded = Number(seconds.toPrecision(3));
  if (rounded >= 1) return `${digits(rounded)} s`;
  return rounded >= 1e-3 ? `${digits(rounded * 1e3)} ms` : `${digits(rounded * 1e6)} µs`;
}

function byteSize(bytes) {
  const power = Math.min(3, Math.floor(Math.log2(Math.max(bytes, 1)) / 10));
  return `${digits(bytes / 1024 ** power)} ${["B", "KiB", "MiB", "GiB"][power]}`;
}

/** How many times, whichever the direction: 2 for both 2 and 0.5. */
function factor(ratio) {
  return ratio < 1 ? 1 / ratio : ratio;
}

function decimals(value) {
  return value >= 99.95 ? whole(value) : value.toFixed(value >= 9.995 ? 1 : 2);
}

function times(ratio) {
  // From a few bytes to megabytes, the figure says nothing more and overruns its column.
  return factor(ratio) >= 1000 ? ">999×" : `${decimals(factor(ratio))}×`;
}

function arrow(worse) {
  return worse ? "▲" : "▼";
}

function tone(worse) {
  return worse ? "worse" : "better";
}

function ratioWords(ratio, kind = "time") {
  const [more, less] = kind === "memory" ? ["more memory", "less memory"] : ["slower", "faster"];
  return `${times(ratio)} ${ratio >= 1 ? more : less}`;
}

function stepWords(step) {
  if (step.kind === "fails") return "Starts to fail";
  if (step.kind === "recovers") return "Stops failing";
  if (!step.ratio) return step.worse ? "Starts to allocate" : "Stops allocating";
  return ratioWords(step.ratio, step.kind);
}

/** In the terms of `times`, so a gain's interval is one of speed-ups. */
function intervalWords({ ratio, interval: [low, high] }) {
  const ends = ratio < 1 ? [1 / high, 1 / low] : [low, high];
  return `${ends.map(decimals).join("–")}×`;
}

function settingsWords({ threads, dtype, ctx, cuda }) {
  return [counted(threads, "thread"), dtype, ctx, cuda && `CUDA ${cuda}`].filter(Boolean).join(", ");
}

// The way to asv's own views. They are not kept in git, so only this page asks whether they are there.

const ASV_PAGE = "asv.html";

async function hasAsvViews() {
  // They fetch their data, which a page that was opened as a file may not.
  if (location.protocol === "file:") return false;
  return fetch(ASV_PAGE, { method: "HEAD" }).then((reply) => reply.ok, () => false);
}

async function asvPage(series, params) {
  const title = "asv's views";
  if (!(await hasAsvViews())) {
    const why = location.protocol === "file:" ? "They need a web server." : "This copy of the site does not hold them.";
    return { title, content: [heading(title, `${why} In the workspace, run:`), commandBlock("asv publish && asv preview --browser")] };
  }
  const link = (hash, text) => h("a", { href: `${ASV_PAGE}#${hash}` }, text);
  const views = [
    ["/", "Benchmark grid", "A small graph of each benchmark."],
    ["/summarylist", "Benchmark list", "The latest value of each case."],
    ["/regressions", "Regressions", "asv's own step detection. On a dozen builds it raises false alarms, so prefer this site's list."],
  ];
  const operator = params.name && (await series?.operator(params.name));
  const benchmarks = operator ? distinct(operator.cases.filter((item) => item.selector && item.points.some(Boolean)).map((item) => item.benchmark)) : [];
  return {
    title,
    content: [
      heading(title, "The same results, as airspeed velocity shows them. These pages load their scripts from CDNs."),
      benchmarks.length && h("section.card", h("h2", `Graphs of ${operator.path}`), h("ul", benchmarks.map((name) => h("li", link(encodeURIComponent(name), h("code", name)))))),
      h("div.tiles", views.map(([hash, name, text]) => h("section.card", h("h2", link(hash, name)), h("p.note", text)))),
    ],
  };
}

// One step, with all that is known of it.

async function changePage(series, params) {
  const operator = await series.operator(params.name);
  const item = operator?.cases.find((one) => one.benchmark === params.benchmark && one.label === params.case);
  const step = item?.steps.find((one) => one.after.name === params.build && one.kind === params.kind);
  if (!step) return notFound("These results have no such change.");
  const kind = step.kind === "memory" ? "memory" : "time";
  const measure = kind === "memory" ? "Peak memory of a call" : `Time of a ${item.pass} call`;
  const size = innerWidth < 600 ? { width: 350, height: 240 } : { width: 620, height: 340 };
  const others = item.steps.filter((other) => other !== step).sort((one, other) => one.after.index - other.after.index);
  const list = href("changes", { build: step.after.name, show: !step.worse && "gains", measure: measureOf(step) });
  return {
    title: `${item.operator}: ${stepWords(step)} in ${step.after.label}`,
    content: [
      h("p.eyebrow", h("a", { href: list }, `← ${step.worse ? "Regressions" : "Gains"} from ${step.after.label}`)),
      h(
        "div.heading",
        h("h1", h("a.operator", { href: operatorHref(item) }, item.operator), " ", stepSize(step), ` in ${step.after.label}`),
        h("p.lead", h("span.case", item.label), ` · ${item.pass} · ${item.category}`),
      ),
      h(
        "div.halves",
        h(
          "figure.card",
          h("figcaption", measure),
          historyChart(series, item, kind, { ...size, stressed: step }),
          series.measured.length && [historyLegend(series), disclosure("Values", () => historyTable(series, [[measure, item, kind]]))],
        ),
        h("div.card", stepFacts(step, kind)),
      ),
      reproduction(series, step),
      others.length && section("Other changes of this case", null, h("div.card.flush", stepList(series, others))),
      h("p.buttons", h("a.button", { href: operatorHref(item) }, `All cases of ${item.operator} →`)),
    ],
  };
}

function measureOf(step) {
  return Object.keys(MEASURES).find((name) => MEASURES[name].includes(step.kind));
}

function stepFacts(step, kind) {
  const { before, after } = step;
  const build = (one) => {
    const point = step.case.points[one.index];
    const value = point && (point.seconds && kind === "time" ? duration(point.seconds) : point.seconds ? pointWords(point, kind) : point.status);
    return [joined([h("b", one.label), one.date, value], " · "), one.subject && h("div.soft", one.subject)];
  };
  const fates = step.fates.map((fate) => {
    const now = fate.state === "present" && fate.ratio && ` (${fate.build.label} is ${ratioWords(fate.ratio, kind)} than ${before.label})`;
    return h("div", h("b", fate.branch), `: ${fateWords(step, fate)}`, now);
  });
  // Outputs are held against each other only when two builds are recorded side by side.
  const wasChecked = step.basis !== "unpaired" && step.candidates === 1 && [before, after].every((one) => step.case.points[one.index]?.runs?.length);
  const knowsFeatures = before.features && after.features;
  return facts([
    step.ratio && ["Ratio", [h("b", ratioWords(step.ratio, kind)), step.interval && h("div.soft", `95% interval: ${intervalWords(step)}`)]],
    ["Last unchanged", build(before)],
    ["First changed", [build(after), step.candidates > 1 && h("div.soft", `Any of ${step.candidates} builds up to it may have brought the change.`)]],
    ["Evidence", [basisBadge(step), " ", BASES[step.basis][1]]],
    [step.ratio ? "Note" : "Cause", step.detail],
    ["Today", fates.length && fates],
    ["Output", step.output ? h("b", `Changed: ${step.output}`) : wasChecked ? "No change was noted" : "Not compared"],
    ["Build features", buildChanges(before, after) ?? (knowsFeatures ? "No change" : "Not known for these builds")],
    ["Source", upstreamLink(before, after, step.candidates)],
  ]);
}

function reproduction(series, step) {
  const command = (verb) => series.command(verb, step.before, step.after, step.case);
  if (!command("compare")) return section("Reproduce it", "The suite does not have this case, so no command selects it.");
  const note = "Run this in the workspace. It measures both builds side by side. The size of a change depends on the CPU.";
  const narrowing = step.kind === "time" && step.candidates > 1 && step.basis !== "bisected";
  return section(
    "Reproduce it",
    note,
    commandBlock(command("compare")),
    narrowing && [h("p.note", "To find the build that brought it:"), commandBlock(command("bisect"))],
  );
}

// Regressions and gains.

const ROWS_PER_GROUP = 5;
const GROUPS_PER_PAGE = 15;
const STEPS_PER_PAGE = 50;
const MEASURES = { "": ["time"], memory: ["memory"], failures: ["fails", "recovers"] };

async function changesPage(series, params) {
  const steps = await series.steps();
  const kinds = Object.hasOwn(MEASURES, params.measure) ? MEASURES[params.measure] : MEASURES[""];
  const matching = steps.filter(
    (step) =>
      kinds.includes(step.kind) &&
      (!params.branch || step.after.branches.includes(params.branch)) &&
      (!params.build || step.after.name === params.build) &&
      (!params.state || isPresent(step, params.branch) === (params.state === "present")) &&
      passesFilters(step.case, params),
  );
  if (params.state === "present") matching.sort(mostLeftFirst(params.branch));
  const worse = params.show !== "gains";
  const sided = (side) => matching.filter((step) => step.worse === side);
  const title = worse ? "Regressions" : "Gains";
  const bringers = distinct(steps.map((step) => step.after)).sort((one, other) => one.index - other.index);
  const ranked = params.view === "ranked";
  return {
    title,
    content: [
      heading(
        "Regressions and gains",
        "Each is one case that changed from one build to the next. ",
        h("a", { href: href("method") }, "How they are found"),
        ".",
      ),
      h(
        "div.toolbar",
        tabs("Direction", [
          [`▲ Regressions (${whole(sided(true).length)})`, hrefWith({ show: null }), worse],
          [`▼ Gains (${whole(sided(false).length)})`, hrefWith({ show: "gains" }), !worse],
        ]),
        tabs("Order", [
          ["By build", hrefWith({ view: null }), !ranked],
          ["One ranking", hrefWith({ view: "ranked" }), ranked],
        ]),
      ),
      h(
        "div.filters",
        choice("measure", "Measure", [["", "Time"], ["memory", "Memory"], ["failures", "Failures"]], params.measure),
        choice("branch", "Branch", [["", "All"], ...site.branches], params.branch),
        choice("build", "Build", [["", "All"], ...bringers.map((build) => [build.name, build.label])], params.build),
        choice("state", "Today", [["", "All"], ["present", "Still present"], ["past", "Fixed or gone"]], params.state),
        caseFilters(steps.map((step) => step.case), params),
      ),
      changeLists(series, sided(worse), title, params),
    ],
  };
}

function changeLists(series, steps, title, params) {
  if (!steps.length && !series.builds.some((build) => build.parent)) {
    return emptyState("No stored build descends from another, so there is no change to show. ", h("code", "mxbench run ALL"), " records them all.");
  }
  if (!steps.length) {
    const reset = h("a", { href: href("changes", { show: params.show }) }, "Clear the filters");
    return emptyState(`No ${title.toLowerCase()} match. `, reset, ".");
  }
  if (params.build || params.view === "ranked") {
    const [shown, pager] = paged(steps, STEPS_PER_PAGE, params);
    return [h("section.card.flush", params.build && groupHeader(steps), stepList(series, shown)), pager];
  }
  // The steps come largest first, and so do their groups.
  const [groups, pager] = paged([...grouped(steps, (step) => step.after)], GROUPS_PER_PAGE, params);
  const cards = groups.map(([build, own]) => {
    const all = h("a", { href: hrefWith({ build: build.name }) }, `All ${whole(own.length)} from ${build.label} →`);
    const list = stepList(series, own.slice(0, ROWS_PER_GROUP));
    return h("section.card.flush", groupHeader(own), list, own.length > ROWS_PER_GROUP && h("p.more", all));
  });
  return [cards, pager];
}

function groupHeader(steps) {
  // A case that did not run on the build before has a longer span than its group.
  const { before, after, candidates, worse } = steps.reduce((best, step) => (step.candidates < best.candidates ? step : best));
  const operators = distinct(steps.map((step) => step.case.operator));
  const tally = `${counted(steps.length, worse ? "regression" : "gain")} in ${counted(operators.length, "operator")}`;
  return h(
    "header.group",
    h("h2", after.label, after.subject && [" ", h("span.soft", after.subject)]),
    h("p", joined([tally, `on ${branchWords(after)}`, `after ${before.label}`, after.date, upstreamLink(before, after, candidates)], " · ")),
    buildChanges(before, after),
  );
}

// Any two builds, case by case.

const ROWS_PER_PAGE = 100;
// Each column's key in the address, its title, what it sorts by, and whether it holds numbers.
const COMPARE_COLUMNS = [
  ["operator", "Operator", (row) => row.case.operator.toLowerCase(), false],
  ["case", "Case", (row) => row.case.label, false],
  ["base", "Base", (row) => row.base?.seconds, true],
  ["new", "New", (row) => row.next?.seconds, true],
  ["ratio", "New / base", (row) => row.ratio, true],
  ["verdict", "Verdict", (row) => VERDICTS.indexOf(row.verdict), false],
  ["memory", "Peak memory", (row) => (row.base?.bytes && row.next?.bytes ? row.next.bytes / row.base.bytes : undefined), true],
];

async function comparePage(series, params) {
  if (series.measured.length < 2) {
    return { title: "Compare", content: heading("Compare two builds", "These results have values for fewer than two builds.") };
  }
  const usual = series.headlinePair();
  const [base, next] = [params.base, params.new].map((name, side) => (name ? series.build(name) : usual[side].build));
  if (!base?.measured || !next?.measured) return notFound("These results have no values for that build.");
  const [cases, judged] = await Promise.all([series.cases(), judgeBuilds(series, base, next)]);
  const matching = judged.map((row, index) => row && { ...row, case: cases[index] }).filter((row) => row && passesFilters(row.case, params));
  const column = COMPARE_COLUMNS.find(([key]) => key === params.sort) ?? COMPARE_COLUMNS[4];
  const rising = params.order === "up";
  const rows = sortedRows(matching.filter((row) => !params.verdict || row.verdict === params.verdict), column[2], rising);
  const [shown, pager] = paged(rows, ROWS_PER_PAGE, params);
  const builds = series.measured.map((build) => [build.name, `${build.label} (${branchWords(build)})`]);
  const tally = VERDICTS.filter((verdict, index) => index < 3 || countOf(matching, verdict));
  const head = COMPARE_COLUMNS.map((one) => sortingHeader(one, one === column, rising, { base: base.label, new: next.label }[one[0]]));
  const chips = buildChanges(base, next);
  return {
    title: `${next.label} against ${base.label}`,
    content: [
      heading(`${next.label} against ${base.label}`, "From stored values: ", tally.map((v) => `${whole(countOf(matching, v))} ${v}`).join(", "), "."),
      h(
        "div.filters.pair",
        choice("base", "Base", builds, base.name),
        h("a.button", { id: "swap", href: hrefWith({ base: next.name, new: base.name }) }, "⇄ Swap"),
        choice("new", "New", builds, next.name),
        h("button.button.last", { type: "button", onclick: () => downloadComparison(rows, base, next) }, "Download CSV"),
      ),
      chips && h("p", chips),
      h("div.filters", choice("verdict", "Verdict", [["", "All"], ...VERDICTS], params.verdict), caseFilters(cases, params)),
      rows.length
        ? scroller("The cases", h("table.comparison", h("thead", h("tr", head)), h("tbody", shown.map(comparisonRow))))
        : emptyState("No case matches."),
      pager,
    ],
  };
}

/** Rows with no value come last in either order. */
function sortedRows(rows, keyOf, rising) {
  const keyed = rows.map((row) => [keyOf(row), row]);
  keyed.sort(([one], [other]) => (one === undefined) - (other === undefined) || ((one > other) - (one < other)) * (rising ? 1 : -1));
  return keyed.map(([, row]) => row);
}

function sortingHeader([key, title, , isNumber], isCurrent, rising, label) {
  const up = isCurrent ? !rising : !isNumber;
  const button = h(
    "button",
    { id: `sort-${key}`, type: "button", onclick: () => adjust({ sort: key, order: up && "up" }) },
    label ?? title,
    h("span.soft", { "aria-hidden": "true" }, isCurrent ? (rising ? " ↑" : " ↓") : " ↕"),
  );
  return h("th", { scope: "col", class: isNumber && "number", "aria-sort": isCurrent && (rising ? "ascending" : "descending") }, button);
}

function comparisonRow(row) {
  const time = (point) => (point?.seconds ? duration(point.seconds) : h(`span.${point?.status === "failed" ? "worse" : "soft"}`, { title: point?.why }, point?.status ?? "not measured"));
  const changed = ["slower", "faster"].includes(row.verdict);
  const verdict = changed ? h(`b.${tone(row.ratio > 1)}`, `${arrow(row.ratio > 1)} ${ratioWords(row.ratio)}`) : h("span.soft", row.verdict);
  const peaks = [row.base?.bytes, row.next?.bytes].filter(Number.isFinite).map(byteSize);
  const short = (value) => (value < 1 ? value.toPrecision(2) : decimals(value));
  return h(
    "tr",
    h("td", h("a", { href: operatorHref(row.case) }, caseName(row.case))),
    h("td", h("span.case", row.case.label)),
    h("td.number", time(row.base)),
    h("td.number", time(row.next)),
    h("td.number", row.ratio && short(row.ratio), row.interval && h("small", { title: "95% interval" }, row.interval.map(short).join("–"))),
    h("td.tight", verdict, row.paired === false && [" ", basisBadge({ basis: "unpaired" })]),
    h("td.number", peaks.length === 2 && distinct(peaks).join(" → ")),
  );
}

function downloadComparison(rows, base, next) {
  const short = (value) => value && Number(value.toPrecision(4));
  const columns = {
    benchmark: (row) => row.case.benchmark,
    case: (row) => row.case.label,
    operator: (row) => row.case.operator,
    pass: (row) => row.case.pass,
    base: () => base.name,
    new: () => next.name,
    base_status: (row) => row.base?.status,
    new_status: (row) => row.next?.status,
    base_seconds: (row) => row.base?.seconds,
    new_seconds: (row) => row.next?.seconds,
    ratio: (row) => short(row.ratio),
    interval_low: (row) => short(row.interval?.[0]),
    interval_high: (row) => short(row.interval?.[1]),
    verdict: (row) => row.verdict,
    paired: (row) => row.paired,
    base_bytes: (row) => row.base?.bytes,
    new_bytes: (row) => row.next?.bytes,
  };
  const text = asCsv([Object.keys(columns), ...rows.map((row) => Object.values(columns).map((cell) => cell(row)))]);
  const address = URL.createObjectURL(new Blob([text], { type: "text/csv" }));
  h("a", { href: address, download: `mxnet-${next.label}-against-${base.label}.csv` }).click();
  setTimeout(() => URL.revokeObjectURL(address), 60_000);
}

// What the suite covers, and what was measured.

async function coveragePage(series) {
  const saved = Object.entries(await load("coverage"));
  const absent = emptyState("No coverage is stored with these results. ", h("code", "mxbench coverage master --save"), " records it.");
  const counts = series?.measured.map((build) => [build.label, ...["ok", "skipped", "failed"].map((status) => whole(build.counts[status] ?? 0))]);
  const failures = h("a", { href: href("changes", { measure: "failures" }) }, "cases that started to fail");
  return {
    title: "Coverage",
    content: [
      heading("Coverage", "The suite, held against every function that a build exports under ", h("code", "nd"), ", ", h("code", "np"), " and ", h("code", "npx"), "."),
      saved.length ? h("div.tiles", saved.map(([name, record]) => coverageCard(series?.build(name)?.label ?? name, record))) : absent,
      counts?.length &&
        section(
          "Cases on each build",
          ["A case is skipped where the build lacks its operator or an argument. See also the ", failures, "."],
          table("Cases on each build", ["Build", ">Measured", ">Skipped", ">Failed"], counts),
        ),
    ],
  };
}

function coverageCard(label, { counts, uncovered }) {
  const meanings = {
    covered: "have cases",
    alias: "are aliases of those",
    excluded: "are excluded for a reason",
    missing: "are missing",
  };
  const count = (status) => counts[status] ?? 0;
  const statuses = Object.keys(meanings);
  const reasons = [...grouped(uncovered, (row) => row.reason ?? "missing")].sort(([, one], [, other]) => other.length - one.length);
  return h(
    "section.card",
    h("h2", label),
    h("div.shares", { "aria-hidden": "true" }, statuses.filter(count).map((status) => h(`span.${status}`, { style: `flex:${count(status)}` }))),
    h("ul.tally", statuses.map((status) => h("li", h(`span.swatch.${status}`), h("b", whole(count(status))), ` ${meanings[status]}`))),
    reasons.map(([reason, rows]) =>
      disclosure([reason, " ", h("span.badge", whole(rows.length))], () => h("p", joined(rows.map((row) => h("code", row.operator)), ", "))),
    ),
  );
}

// How the figures were taken, and how far to trust them.

function methodPage(series) {
  const { leastStep, leastUnpairedStep, threshold, falseDiscoveryRate } = site.rules;
  const prose = h(
    "div.prose",
    h("h2", "Measuring"),
    h("p", "A time is one call of the operator, or one backward pass, with the wait for MXNet's engine. It includes some tens of µs of call overhead. Peak memory is what one forward call allocates."),
    h("p", "A machine's speed drifts by tens of percent within seconds. So the builds take turns on one core, in samples of about a millisecond, and the drift that they share is taken out. Each process has a bias of its own too, so a value is the median of three to five processes."),
    h("h2", "What counts as a change"),
    h("p", "Each build is held against the nearest earlier one that ran the case. A change of time is listed if:"),
    h(
      "ul",
      h("li", `it is ${percent(leastStep)} or more;`),
      h("li", `the two builds' samples lie over ${percent(threshold)} apart, but for the highest and lowest of five;`),
      h("li", `it passes the Benjamini–Hochberg rule, which holds false discoveries among all pairs to ${percent(falseDiscoveryRate)}.`),
    ),
    h("p", `Smaller and noisier changes are left out, so the list is not complete. Memory must change by ${percent(leastStep)} and by a page. What bisection found takes the place of the stored figure, and what it could not confirm is dropped.`),
    facts(Object.keys(BASES).map((basis) => [basisBadge({ basis }), BASES[basis][1]])),
    h("p", `An unconfirmed change is listed from ${percent(leastUnpairedStep)} up, and has no interval. The overview's counts and the comparison of two builds use stored values alone: a case is slower or faster if it differs by ${percent(leastStep)}, and its whole 95% interval lies beyond ${percent(threshold)}.`),
    h("p", "A figure holds for the machine that gave it. oneDNN and OpenBLAS choose their kernels by CPU, and many changes come from how a wheel was built, not from MXNet's code."),
  );
  return {
    title: "Method",
    content: [
      heading("Method", "How the figures were taken, and how far to trust them."),
      h("div.halves", prose, series && h("div", falseAlarms(series), machineFacts(series))),
      series && section("Builds", null, buildTable(series)),
    ],
  };
}

function falseAlarms(series) {
  const tests = Object.entries(series.overview.selftests).map(([name, { date, threshold, null: same, planted }]) => [
    h("p.figure", h("b", `${same.slower + same.faster} of ${whole(same.cases)}`), " cases raised a false alarm"),
    h("p.note", `${series.build(name)?.label ?? name} against itself, at a threshold of ${percent(threshold)}, on ${date}. Inconclusive:\u00a0${same.inconclusive}.`),
    h("p.figure", h("b", `${whole(planted.slower)} of ${whole(planted.cases)}`), " injected slowdowns were found"),
    h("p.note", `Every call was held back by ${percent(planted.injected)}. Inconclusive:\u00a0${planted.inconclusive}.`),
  ]);
  const absent = h("p", "No self-test is stored for this machine, so its false-alarm rate is not known. ", h("code", "mxbench selftest --save"), " measures it.");
  return h("section.card", h("h2", "False alarms on this machine"), tests.length ? tests : absent);
}

function machineFacts({ machine, hardware, settings, overview }) {
  return h(
    "section.card",
    h("h2", "This machine"),
    facts([
      ["Name", machine],
      ["CPU", hardware.cpu],
      ["Cores", hardware.num_cpu],
      ["Memory", hardware.ram],
      ["System", [hardware.os, hardware.arch].filter(Boolean).join(" ")],
      ["Settings", settingsWords(settings)],
      ["Left out", overview.outdated && `${counted(overview.outdated, "value")} from other versions of their benchmarks`],
    ]),
  );
}

function buildTable(series) {
  const rows = series.builds.map((build) => [
    [h("b", build.label), build.subject && h("div.soft", build.subject)],
    h("span.tight", branchWords(build)),
    h("span.tight", build.date),
    commitLink(build),
    build.parent && buildChanges(build.parent, build),
  ]);
  return table("Builds", ["Build", "Branch", "Date", "Upstream commit", "Built differently from the one before"], rows);
}

// One operator: each case over the builds, and the operator beside its counterparts.

async function operatorPage(series, params) {
  const operator = await series.operator(params.name);
  if (!operator) return notFound(`These results have no operator ${params.name ?? ""}.`);
  const { path, aliases, siblings, cases, category } = operator;
  const steps = cases.flatMap((item) => item.steps);
  const lasting = steps.filter((step) => step.worse && isPresent(step)).sort(mostLeftFirst());
  const pairs = [...grouped(cases, (item) => JSON.stringify([item.category, item.label])).values()];
  const family = [path, ...siblings].sort().map((one) => [one, href("operator", { name: one }), one === path]);
  const about = [
    h("a", { href: href("operators", { category }) }, category),
    counted(pairs.length, "case"),
    aliases.length && ["also called ", joined(aliases.map((alias) => h("code", alias)), ", ")],
    h("a", { href: href("asv", { name: path }) }, "in asv"),
  ];
  const cards = pairs.map((own) => caseCard(series, operator, own));
  const chosen = cards[pairs.findIndex(([item]) => item.label === params.case)];
  chosen?.classList.add("chosen");
  return {
    title: path,
    target: chosen !== cards[0] && chosen,
    content: [
      h("div.toolbar", heading(operatorName(path), joined(about, " · ")), siblings.length && tabs("API", family)),
      lasting.length &&
        section(
          "Regressions still present",
          null,
          h(
            "div.card.flush",
            stepList(series, lasting.slice(0, 3)),
            lasting.length > 3 && h("div.more", disclosure(`${lasting.length - 3} more`, () => stepList(series, lasting.slice(3)))),
          ),
        ),
      section("History", null, series.measured.length && historyLegend(series), cards),
      apiSection(series, operator),
    ],
  };
}

/** `items` are the forward and the backward pass of one case. */
function caseCard(series, operator, items) {
  const [forward, backward] = [false, true].map((pass) => items.find((item) => item.backward === pass));
  const columns = [
    forward && ["Forward", forward, "time"],
    backward && ["Backward", backward, "time"],
    forward && ["Peak memory, forward", forward, "memory"],
  ].filter(Boolean);
  const size = columns.length < 3 && innerWidth > 1000 ? { width: 580, height: 220 } : {};
  const charts = columns.map(([title, item, kind]) => h("figure", h("figcaption", title), historyChart(series, item, kind, size)));
  const steps = items.flatMap((item) => item.steps).sort((one, other) => one.after.index - other.after.index);
  return h(
    "article.card",
    h("h3", h("span.case", items[0].label), items[0].category !== operator.category && [" ", h("span.badge", items[0].category)]),
    h("div.charts", charts),
    operator.apis.filter((row) => row.case === forward?.label && forward.benchmark.startsWith(`${row.category}.`)).map((row) => apiBars(series, operator, row)),
    disclosure(steps.length ? `Values, and ${counted(steps.length, "change")}` : "Values", () => [
      historyTable(series, columns),
      steps.length && stepList(series, steps),
    ]),
  );
}

function apiBars(series, { path }, row) {
  const timed = Object.entries(row.seconds);
  // A view moves no data, so no ratio against it means anything.
  const isView = (name) => row.views?.includes(name);
  const values = timed.filter(([name, seconds]) => seconds && !isView(name)).map(([, seconds]) => seconds);
  const rank = (seconds) => values.length > 1 && (seconds === least ? "fastest" : times(seconds / least));
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const bars = timed.map(([name, seconds]) =>
    h(
      name === path ? "tr.own" : "tr",
      h("th", { scope: "row" }, operatorName(name)),
      h("td.track", !seconds ? "does not run" : isView(name) ? "a view: no data is moved" : h("span", { style: `width:${(100 * seconds) / most}%` })),
      h("td.number", seconds && duration(seconds)),
      h("td.number.soft", seconds && !isView(name) && rank(seconds)),
    ),
  );
  const build = series.build(row.build)?.label ?? row.build;
  return h("figure", h("figcaption", `Forward in each API, side by side on ${build}`), h("table.bars", h("tbody", bars)));
}

function apiSection(series, { path, apis, cases, siblings }) {
  if (!cases.some((item) => item.selector) || !(apis.length || siblings.length || path.startsWith("np."))) return null;
  const absent = ["No such measurement is stored for this operator; ", h("code", "mxbench apis master"), " records it. "];
  const command = commandBlock(`mxbench op ${path} --apis ${series.options}`.trim());
  return section("Against the other APIs and NumPy", [!apis.length && absent, "This times them side by side on your machine:"], command);
}

// All operators, by category.

async function operatorsPage(series, params) {
  const all = await series.operators();
  const inCategory = all.filter((entry) => !params.category || entry.category === params.category);
  const found = params.q ? searchOperators(inCategory, params.q) : inCategory.map((entry) => ({ entry }));
  const list = (hits) => h("ul.names", hits.map((hit) => h("li", h("a", { href: href("operator", { name: hit.entry.path }) }, hitWords(hit)))));
  const groups = params.q
    ? [["Best match first", found]]
    : [...grouped(found, (hit) => hit.entry.category)].sort(([one], [other]) => (one < other ? -1 : 1));
  return {
    title: "Operators",
    content: [
      heading("Operators", `${counted(found.length, "operator")}. `, h("span.worse", "▲"), " gives the largest slowdown that is still present."),
      h(
        "div.filters",
        textFilter("Name or alias", params.q),
        choice("category", "Category", [["", "All"], ...distinct(all.map((entry) => entry.category)).sort()], params.category),
      ),
      found.length ? groups.map(([title, hits]) => h("section.card", h("h2", title), list(hits))) : emptyState("No operator matches."),
    ],
  };
}

// The first page: the branch tips, the largest regressions, and where each category moved.

async function overviewPage(series) {
  const hero = await headline(series);
  // The tips of two branches, with nothing else, have no step between them.
  const hasHistory = series.measured.some((build) => build.parent);
  if (!hasHistory && !series.largest.length) return { content: [hero, series.measured.length > 1 && (await largestDifferences(series))] };
  const heatNote = "Time against the build before, as a geometric mean. A cell leads to its cases.";
  const heat = hasHistory && section("Where each build moved", heatNote, heatMap(series));
  return { content: [hero, h("div.columns", largestRegressions(series), heat)] };
}

async function headline(series) {
  const { cases, operators } = series.overview;
  const scope = `${counted(cases, "case")} of ${counted(operators, "operator")}`;
  if (series.measured.length < 2) {
    const title = series.measured.length ? `Only ${series.measured[0].label} is measured so far` : "Only bisections are stored so far";
    const advice = ["Record more builds with ", h("code", "mxbench run ALL"), " to see what changed."];
    return heading(title, h("a", { href: href("operators") }, scope), ". ", advice);
  }
  const [base, next] = series.headlinePair();
  const rows = (await judgeBuilds(series, base.build, next.build)).filter((row) => row?.ratio);
  const name = ({ branch, build }) => (branch ? h("span.build", branch, " ", h("span.soft", `(${build.label})`)) : build.label);
  if (!rows.length) return heading(["No case has a time on both ", name(next), " and ", name(base)], `${scope}.`);

  const comparison = { base: base.build.name, new: next.build.name };
  const count = (verdict, order) => {
    const number = countOf(rows, verdict);
    const text = `${verdict} in ${verdict === "slower" ? counted(number, "case") : whole(number)}`;
    return h(`a.${tone(verdict === "slower")}`, { href: href("compare", { ...comparison, verdict, order }) }, text);
  };
  const median = medianRatio(rows);
  const unpaired = rows.filter((row) => !row.paired).length;
  return h(
    "div.hero",
    h(
      "div",
      h("p.eyebrow", `${scope} on ${counted(series.measured.length, "build")}`),
      h("h1", "Against ", name(base), ", ", name(next), " is ", count("slower"), " and ", count("faster", "up"), "."),
      h(
        "p.lead",
        `Of the ${counted(rows.length, "case")} that both run, the median one is `,
        factor(median) < 1.005 ? "unchanged." : `${ratioWords(median)}.`,
        unpaired && [" ", h("span.badge.unpaired", { title: BASES.unpaired[1] }, `? ${whole(unpaired)} unconfirmed`)],
      ),
      h(
        "p.buttons",
        series.builds.some((build) => build.parent) && h("a.button.primary", { href: href("changes") }, "See the regressions"),
        h("a.button", { href: href("compare", comparison) }, "Compare case by case"),
      ),
    ),
    h(
      "figure.card",
      h("figcaption", `Cases by their time on ${next.build.label} over that on ${base.build.label}`),
      ratioChart(rows, innerWidth < 600 ? 350 : 540),
    ),
  );
}

function largestRegressions(series) {
  const { lasting } = series.overview;
  if (!lasting) return section("Largest regressions still present", null, emptyState("None in these results."));
  const all = h("a", { href: href("changes", { state: "present", view: "ranked" }) }, `All ${whole(lasting)} still present →`);
  const note = "With 95% intervals. At most two of a category and build.";
  return section("Largest regressions still present", note, h("div.card.flush", stepList(series, series.largest, true), h("p.more", all)));
}

/** In place of steps, where no stored build descends from another. */
async function largestDifferences(series) {
  const [before, after] = series.headlinePair().map((tip) => tip.build);
  const [cases, judged] = await Promise.all([series.cases(), judgeBuilds(series, before, after)]);
  const list = (verdict) => {
    const differences = judged.flatMap((row, index) => {
      if (row?.verdict !== verdict) return [];
      const [item, basis] = [cases[index], row.paired ? "paired" : "unpaired"];
      return { ...row, kind: "time", worse: row.ratio > 1, case: item, before, after, basis, fates: [], href: operatorHref(item) };
    });
    const worst = [...grouped(differences.sort(largestFirst), (one) => one.case.operator).values()].map(([first]) => first);
    const content = worst.length ? h("div.card.flush", stepList(series, worst.slice(0, 10))) : emptyState("None.");
    return section(`Largest ${verdict === "slower" ? "slowdowns" : "gains"} on ${after.label}`, "One case of each operator, with its 95% interval.", content);
  };
  const note = "No stored build descends from another, so these results can't tell which build brought a difference. This records them all:";
  return [
    h("div.halves.even", list("slower"), list("faster")),
    section("Which build did it?", note, commandBlock("mxbench run ALL --tier quick && asv publish")),
  ];
}

// Every view has an address: #/page?name=value.

function currentRoute() {
  const [, page, query] = location.hash.match(/^#?\/?([^?]*)\??(.*)$/);
  return { page, params: Object.fromEntries(new URLSearchParams(query)) };
}

/** Keeps the chosen series, and leaves out what is empty. */
function href(page, params = {}) {
  const all = Object.entries({ series: currentRoute().params.series, ...params });
  const query = new URLSearchParams(all.filter(([, value]) => value)).toString();
  return `#/${page}${query && `?${query}`}`;
}

/** This view with other parameters, from its first page of rows. */
function hrefWith(changes) {
  const { page, params } = currentRoute();
  return href(page, { ...params, page: null, ...changes });
}

/** For filters: the back button then leaves the page, and does not undo each keystroke. */
function adjust(changes) {
  location.replace(hrefWith(changes));
}

function operatorHref(item) {
  return href("operator", { name: item.operator, case: item.label });
}

function stepHref({ case: item, after, kind }) {
  return href("change", { name: item.operator, benchmark: item.benchmark, case: item.label, build: after.name, kind });
}

// Finding an operator by its name or an alias.

const MOST_SUGGESTIONS = 10;

/** Best first. `batch_norm` finds `BatchNorm`, and `mx.np.sum` finds `np.sum`. */
function searchOperators(operators, query) {
  const plain = (text) => text.toLowerCase().replace(/^(mx|mxnet)\./, "").replace(/[_\s]/g, "");
  const wanted = plain(query.trim());
  const rankOf = (name) => {
    const [full, last] = [plain(name), plain(name.split(".").at(-1))];
    return [full === wanted, last === wanted, last.startsWith(wanted), full.includes(wanted), true].indexOf(true);
  };
  const hits = operators.map((entry) => {
    const names = [entry.path, ...entry.aliases];
    const ranks = names.map(rankOf);
    const rank = Math.min(...ranks);
    const place = ranks.indexOf(rank);
    return { entry, rank, alias: place > 0 && names[place] };
  });
  return hits
    .filter((hit) => hit.rank < 4)
    .sort((one, other) => one.rank - other.rank || !!one.alias - !!other.alias || one.entry.path.length - other.entry.path.length);
}

function hitWords({ entry, alias }) {
  return [
    operatorName(entry.path),
    alias && h("span.soft", ` as ${alias}`),
    entry.worst && [" ", h("small.worse", `▲${times(entry.worst)}`)],
  ];
}

function installSearch() {
  const [input, list] = [byId("search"), byId("suggestions")];
  let hits = [];
  let active = 0;

  const draw = (open) => {
    const option = (hit, index) =>
      h("li", { id: `hit-${index}`, role: "option", "aria-selected": String(index === active), onclick: () => choose(hit) }, hitWords(hit));
    list.replaceChildren(...(hits.length ? hits.map(option) : [h("li.soft", "No operator matches")]));
    list.hidden = !open;
    input.setAttribute("aria-expanded", open);
    if (open && hits.length) input.setAttribute("aria-activedescendant", `hit-${active}`);
    else input.removeAttribute("aria-activedescendant");
  };
  const find = async () => {
    const operators = (await (await chosenSeries())?.operators()) ?? [];
    hits = input.value.trim() ? searchOperators(operators, input.value).slice(0, MOST_SUGGESTIONS) : [];
  };
  const suggest = async () => {
    await find();
    active = 0;
    draw(Boolean(input.value.trim()) && document.activeElement === input);
  };
  const choose = (hit) => {
    input.value = "";
    input.blur();
    location.hash = href("operator", { name: hit.entry.path });
  };

  input.addEventListener("input", suggest);
  input.addEventListener("focus", suggest);
  input.addEventListener("blur", () => draw(false));
  // A click on a suggestion must not take the focus, which would close the list first.
  list.addEventListener("mousedown", (event) => event.preventDefault());
  input.addEventListener("keydown", async (event) => {
    const move = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (move && hits.length) {
      event.preventDefault();
      active = (active + move + hits.length) % hits.length;
      draw(true);
    } else if (event.key === "Escape") {
      draw(false);
    } else if (event.key === "Enter") {
      await find();
      if (hits[active]) choose(hits[active]);
    }
  });
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target.matches("input, select") || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    input.focus();
  });
}

// A step as a row of a list.

const BASES = {
  bisected: ["✓ Bisected", "Bisection confirmed it in fresh processes."],
  paired: ["Paired", "The two builds took turns on one core. Bisection has not checked it."],
  unpaired: ["? Unconfirmed", "The builds were measured at different moments, as by asv run, so the machine's drift may be all of it."],
};

function lastingFates(step, branch) {
  return step.fates.filter((fate) => ["present", "reduced"].includes(fate.state) && (!branch || fate.branch === branch));
}

function isPresent(step, branch) {
  return lastingFates(step, branch).length > 0;
}

/** Ranks steps that are still present by what is left of them. */
function mostLeftFirst(branch) {
  const left = (step) => Math.max(...lastingFates(step, branch).map((fate) => stepFactor(fate.state === "reduced" ? fate : step)));
  return (one, other) => largestFirst(one, other, left);
}

function fateWords(step, fate) {
  return {
    present: "still present",
    reduced: fate.ratio && `down to ${times(fate.ratio)} by ${fate.build?.label}`,
    undone: `${step.worse ? "fixed" : "lost"} in ${fate.build?.label}`,
    faded: `gone by ${fate.build?.label}`,
    gone: `does not run on ${fate.build?.label}`,
  }[fate.state];
}

function fateLines(step) {
  const outcomes = distinct(step.fates.map((fate) => fateWords(step, fate)));
  return outcomes.length === 1 ? outcomes : step.fates.map((fate) => `${fate.branch}: ${fateWords(step, fate)}`);
}

/** Nothing if every branch keeps all of it. */
function whereItLasts(step) {
  if (step.fates.every((fate) => fate.state === "present")) return null;
  return lastingFates(step).map((fate) => `${fate.state === "reduced" ? `${times(fate.ratio)} left` : "still"} on ${fate.branch}`).join(", ");
}

function basisBadge(step) {
  const [text, meaning] = BASES[step.basis];
  return h(`span.badge.${step.basis}`, { title: meaning }, text);
}

/** A long name breaks after a dot or an underscore. */
function operatorName(path) {
  return h("span.operator", path.split(/(?<=[._])/).flatMap((part, index) => [index && h("wbr"), part]));
}

function caseName(item) {
  return [operatorName(item.operator), item.backward && [" ", h("span.badge", "backward")]];
}

function stepSize(step) {
  return h(`span.size.${tone(step.worse)}`, `${arrow(step.worse)} ${stepWords(step)}`);
}

function stepSpan(step) {
  return `${step.before.label} → ${step.after.label}`;
}

/** A brief row leaves out what a narrow column has no room for. */
function stepRow(series, step, brief) {
  const command = series.command("compare", step.before, step.after, step.case);
  const notes = [
    stepSpan(step),
    ...(brief ? [whereItLasts(step), step.basis === "unpaired" && basisBadge(step)] : fateLines(step)),
    step.output && h("span.badge.notable", { title: step.output }, "output changed"),
  ];
  return h(
    "li.step",
    h("div.magnitude", stepSize(step), step.interval && h("small", { title: "95% interval" }, intervalWords(step))),
    h(`a.subject.${step.kind}`, { href: step.href ?? stepHref(step) }, h("span", caseName(step.case)), h("span.case", { title: brief && step.case.label }, step.case.label)),
    h("div.when", notes.filter(Boolean).map((note) => h("span", note))),
    !brief && h("div.actions", basisBadge(step), command && copyButton(command, "Copy command")),
  );
}

function stepList(series, steps, brief = false) {
  return h(brief ? "ol.steps.brief" : "ol.steps", steps.map((step) => stepRow(series, step, brief)));
}

// Controls and blocks that several pages use. A control's id lets it keep the focus when its page is redrawn.

function heading(title, ...lead) {
  return h("div.heading", h("h1", title), lead.length && h("p.lead", lead));
}

function section(title, note, ...content) {
  return h("section", h("h2", title), note && h("p.note", note), content);
}

function emptyState(...content) {
  return h("div.empty", content);
}

function notFound(what) {
  const advice = ["Try the ", h("a", { href: href("operators") }, "list of operators"), "."];
  return { title: "Not found", content: heading("Not found", `${what} `, advice) };
}

/** `options` are values, or pairs of a value and its text. */
function choice(name, label, options, chosen, onchange = (value) => adjust({ [name]: value })) {
  const pairs = options.map((option) => (Array.isArray(option) ? option : [option, option]));
  // An address may ask for a value that these results lack. The control must not hide that.
  if (chosen && !pairs.some(([value]) => value === chosen)) pairs.push([chosen, chosen]);
  const items = pairs.map(([value, text]) => h("option", { value, selected: value === (chosen ?? "") }, text));
  const select = h("select", { id: `choose-${name}`, onchange: (event) => onchange(event.target.value) }, items);
  return h("div.field", h("label", { for: select.id }, label), select);
}

function textFilter(label, value) {
  const oninput = (event) => adjust({ q: event.target.value });
  const input = h("input", { id: "choose-q", type: "search", value, oninput, autocomplete: "off", spellcheck: "false" });
  return h("div.field.grow", h("label", { for: input.id }, label), input);
}

function caseFilters(cases, params) {
  const any = (name, label, values) => choice(name, label, [["", "All"], ...values], params[name]);
  const present = (name) => distinct(cases.map((item) => item[name])).sort();
  return [
    any("category", "Category", present("category")),
    any("api", "API", present("api")),
    any("pass", "Pass", ["forward", "backward"]),
    textFilter("Operator or case", params.q),
  ];
}

function passesFilters(item, params) {
  const words = (params.q ?? "").toLowerCase().split(/\s+/);
  const text = `${item.operator} ${item.label}`.toLowerCase();
  return (
    ["category", "api", "pass"].every((name) => !params[name] || item[name] === params[name]) &&
    words.every((word) => text.includes(word))
  );
}

/** `items` are [text, address, whether it is the current one]. */
function tabs(label, items) {
  const id = (index) => `tab-${label.replaceAll(" ", "-")}-${index}`;
  const links = items.map(([text, address, current], index) =>
    h("a", { id: id(index), href: address, "aria-current": current && "true" }, text),
  );
  return h("nav.tabs", { "aria-label": label }, links);
}

/** The items of the page that the address asks for, and the links to its neighbours. */
function paged(items, size, params) {
  const last = Math.max(1, Math.ceil(items.length / size));
  const page = Math.min(last, Math.max(1, parseInt(params.page, 10) || 1));
  const link = (to, text) =>
    to >= 1 && to <= last ? h("a.button", { href: hrefWith({ page: to }) }, text) : h("span.button.off", text);
  const place = h("span", `Page ${page} of ${whole(last)}`);
  const pager = h("nav.pager", { "aria-label": "Pages of rows" }, link(page - 1, "← Previous"), place, link(page + 1, "Next →"));
  return [items.slice((page - 1) * size, page * size), last > 1 && pager];
}

/** Scrolls sideways where it does not fit, by keyboard too. */
function scroller(label, content) {
  return h("div.scroller", { role: "region", "aria-label": label, tabindex: 0 }, content);
}

/** A header that starts with ">" marks a column of numbers. */
function table(label, headers, rows) {
  const style = (index) => ({ class: headers[index].startsWith(">") && "number" });
  const head = headers.map((text, index) => h("th", { scope: "col", ...style(index) }, text.replace(/^>/, "")));
  const body = rows.map((cells) => h("tr", cells.map((cell, index) => h("td", style(index), cell))));
  return scroller(label, h("table", h("thead", h("tr", head)), h("tbody", body)));
}

function facts(pairs) {
  return h("dl.facts", pairs.filter((pair) => pair?.[1]).map(([term, value]) => [h("dt", term), h("dd", value)]));
}

/** Its content is made when it is first opened. */
function disclosure(summary, makeContent) {
  const details = h("details", h("summary", summary));
  details.addEventListener("toggle", () => fill(details, {}, [makeContent()]), { once: true });
  return details;
}

function announce(text) {
  const toast = byId("toast");
  toast.textContent = text;
  setTimeout(() => (toast.textContent = ""), 2000);
}

async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
    announce("Copied");
  } catch {
    // A page on plain HTTP has no clipboard.
    window.prompt("Copy this command:", text);
  }
}

function copyButton(text, label = "Copy") {
  return h("button.button.small", { type: "button", title: text, "data-command": text, onclick: () => copy(text) }, label);
}

function commandBlock(text) {
  return h("div.command", h("code", text), copyButton(text));
}

// Draws the page that the address names.

const SITE_TITLE = document.title;
// `under` is the tab of a page that has none of its own. `bare` pages need no results.
const PAGES = new Map([
  ["", { tab: "Overview", draw: overviewPage }],
  ["changes", { tab: "Changes", draw: changesPage }],
  ["change", { under: "changes", draw: changePage }],
  ["operators", { tab: "Operators", draw: operatorsPage }],
  ["operator", { under: "operators", draw: operatorPage }],
  ["compare", { tab: "Compare", draw: comparePage }],
  ["coverage", { tab: "Coverage", draw: coveragePage, bare: true }],
  ["method", { tab: "Method", draw: methodPage, bare: true }],
  ["asv", { tab: "asv", draw: asvPage, bare: true }],
]);

const scrollPositions = new Map();
let drawn = null;

function chosenSeries() {
  const wanted = currentRoute().params.series;
  const about = wanted ? site.series.find((one) => one.name === wanted) : site.series[0];
  return about && Series.open(about);
}

async function viewOf({ page, params }, series) {
  const entry = PAGES.get(page);
  if (!entry) return notFound("There is no such page.");
  if (series || entry.bare) return entry.draw(series, params);
  if (site.series.length) return { title: "Not found", content: heading("Not found", "These results have no such machine. Choose one above.") };
  return { content: [heading("No results yet", "Record some, and publish again:"), commandBlock("mxbench run ALL --tier quick && asv publish")] };
}

function drawFrame({ page, params }, series) {
  const current = PAGES.get(page)?.under ?? page;
  const links = [...PAGES].filter(([, entry]) => entry.tab);
  byId("home").href = href("");
  byId("pages").replaceChildren(...links.map(([name, { tab }]) => h("a", { href: href(name), "aria-current": name === current && "page" }, tab)));

  const words = (one) => `${one.machine}: ${settingsWords(one.settings)}`;
  const isAmbiguous = (one) => site.series.some((other) => other !== one && words(other) === words(one));
  const options = site.series.map((one) => [one.name, words(one) + (isAmbiguous(one) ? ` (${one.series})` : "")]);
  const onchange = (name) => (location.hash = hrefWith({ series: name }));
  const canChoose = options.length > (series ? 1 : 0);
  byId("series").replaceChildren(canChoose ? choice("series", "Machine and settings", options, series?.name ?? params.series, onchange) : "");

  const where = series && `Measured on ${series.machine} (${settingsWords(series.settings)}). `;
  byId("footer").replaceChildren(h("p", where, "Made by mxbench, on ", h("a", { href: href("asv") }, "asv"), "."));
}

async function draw() {
  const [hash, route] = [location.hash, currentRoute()];
  let series;
  let view;
  try {
    site ??= await load("index");
    series = await chosenSeries();
    view = await viewOf(route, series);
  } catch (error) {
    console.error(error);
    view = { title: "Error", content: heading("This page could not be drawn", error.message) };
  }
  if (hash !== location.hash) return; // The visitor has moved on.

  const focused = document.activeElement;
  if (drawn) scrollPositions.set(drawn.hash, scrollY);
  if (site) drawFrame(route, series);
  const main = byId("main");
  main.replaceChildren();
  fill(main, { "data-view": hash }, [view.content]);
  document.title = view.title ? `${view.title} · ${SITE_TITLE}` : SITE_TITLE;

  // A control that was in use is still there, so this is the same view under other filters.
  const successor = focused.id && !focused.isConnected && route.page === drawn?.page && byId(focused.id);
  if (successor) {
    keepUsing(focused, successor);
  } else {
    if (drawn && focused !== byId("search")) main.focus({ preventScroll: true });
    // Only an entry that the back or forward button leads to has a state yet.
    if (history.state) scrollTo(0, scrollPositions.get(hash) ?? 0);
    else if (view.target) view.target.scrollIntoView();
    else scrollTo(0, 0);
  }
  history.replaceState("seen", "");
  drawn = { hash, page: route.page };
}

function keepUsing(old, control) {
  control.focus({ preventScroll: true });
  if (control.matches("input")) {
    // More may have been typed while the page was drawn.
    control.value = old.value;
    control.setSelectionRange(old.selectionStart, old.selectionEnd);
  }
}

history.scrollRestoration = "manual";
byId("skip").addEventListener("click", () => byId("main").focus());
window.addEventListener("hashchange", draw);
draw().then(() => site && installSearch());
})();
