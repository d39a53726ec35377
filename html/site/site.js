(() => {
"use strict";

// How builds are told: their branch, their upstream commits, and what differs in how they were made.

/** Which colour and shape a build's points have: 0 for a build that is not one branch's own. */
function branchStyle(build) {
  const own = site.branches.length > 1 && build.branches.length === 1;
  return own ? 1 + (site.branches.indexOf(build.branches[0]) % 3) : 0;
}

function branchWords(build) {
  if (build.branches.length === 2 && site.branches.length === 2) return "both branches";
  return build.branches.join(", ") || "no branch";
}

/** The one commit that brought a change, or else the range that holds it. */
function upstreamLink(before, after, candidates) {
  if (!site.commitUrl || !after.upstream) return null;
  const isOneCommit = candidates === 1 && after.name === after.upstream;
  if (isOneCommit || !site.rangeUrl || !before.upstream || before.upstream === after.upstream) {
    return h("a", { href: site.commitUrl + after.upstream }, `Upstream commit ${after.upstream.slice(0, 8)} ↗`);
  }
  const range = `${before.upstream.slice(0, 8)}…${after.upstream.slice(0, 8)}`;
  const link = (from, to, text) => h("a", { href: `${site.rangeUrl}${from.upstream}...${to.upstream}` }, `${text} ↗`);
  // A release is cut on a side branch, whose commits the next one may lack.
  const hasOwnSide = before.name !== before.upstream;
  return joined([link(before, after, `Upstream commits ${range}`), hasOwnSide && link(after, before, `Only in ${before.label}`)], " · ");
}

/** What differs in how the two were built, if that was published for them. */
function buildChanges(before, after) {
  return chips(after.differences?.[before.index]);
}

/** A long run of builds is told by its ends. */
function buildLabels(builds) {
  const labels = builds.map((build) => build.label);
  return labels.length > 12 ? `${labels[0]} to ${labels.at(-1)} (${counted(labels.length, "build")})` : labels.join(", ");
}

/** A build goes by a branch's name only if it is that branch's real tip. */
function buildTitle(build) {
  return build.tip.length === 1 && site.branches.length > 1 ? h("span.build", build.tip[0], " ", h("span.soft", `(${build.label})`)) : build.label;
}

// Categories by build.

const HEAT_EDGES = [1.05, 1.15, 1.4, 2];

function heatLevel(ratio) {
  return HEAT_EDGES.filter((edge) => factor(ratio) >= edge).length;
}

function heatCell(category, build, cell) {
  if (!cell) return h("td.void", { title: "No case ran on both builds" }, h("span", "–"));
  const [ratio, count, paired] = cell;
  const level = heatLevel(ratio);
  const text = level ? `${arrow(ratio > 1)}${decimals(factor(ratio))}` : "≈";
  const meaning =
    `${category} in ${build.label}: ${ratioWords(ratio)} than in ${build.parent.label}, ` +
    `over ${counted(count, "case")}${paired ? "" : ", unconfirmed"}`;
  const address = href("compare", { base: build.parent.name, new: build.name, category, verdict: TIMED, order: ratio < 1 && "up" });
  const link = h("a", { href: address, title: meaning, "aria-label": meaning }, text, !paired && "?");
  return h(`td.${tone(ratio > 1)}${level}`, link);
}

function moveInHeatMap(event) {
  const move = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key];
  const cell = event.target.closest("td, th");
  if (!move || !cell) return;
  event.preventDefault();
  const { rows } = event.currentTarget;
  let [row, column] = [cell.parentElement.rowIndex, cell.cellIndex];
  while (rows[(row += move[0])]?.cells[(column += move[1])]) {
    const link = rows[row].cells[column].querySelector("a");
    if (!link) continue;
    [event.target.tabIndex, link.tabIndex] = [-1, 0];
    link.focus();
    return;
  }
}

/** A table of many links is one stop for the tab key. Arrows move within it. */
function heatTable(spec, ...content) {
  const element = h(`table.heat${spec}`, { onkeydown: moveInHeatMap }, content);
  element.querySelectorAll("a").forEach((link, index) => (link.tabIndex = index ? -1 : 0));
  return element;
}

function heatMap(series) {
  const heat = Object.entries(series.overview.heat);
  const builds = series.measured.filter((build) => heat.some(([, cells]) => cells[build.index]));
  const branchHeads = [...grouped(builds, branchWords)].map(([words, own]) =>
    h(`th.branch.branch${branchStyle(own[0])}`, { colspan: own.length, scope: "colgroup" }, words),
  );
  const labels = builds.map((build) => h("th", { scope: "col", title: `Against ${build.parent.label}` }, build.label));
  const rows = heat.map(([category, cells]) =>
    h("tr", h("th", { scope: "row" }, category), builds.map((build) => heatCell(category, build, cells[build.index]))),
  );
  const isUnpaired = heat.some(([, cells]) => Object.values(cells).some((cell) => !cell[2]));
  return [
    h("div.scroller.plain", heatTable("", h("thead", h("tr", h("td"), branchHeads), h("tr", h("td"), labels)), h("tbody", rows))),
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

// With less room than this for each build, markers would hide the line, and dates tell more than names.
const LEAST_MARKER_ROOM = 5;

/** Branches differ in shape as well as colour. */
function marker(branchNumber, x, y) {
  const shapes = [
    "m-3.2 0a3.2 3.2 0 1 0 6.4 0a3.2 3.2 0 1 0-6.4 0",
    "m0-4.6l4.6 4.6-4.6 4.6-4.6-4.6z",
    "m-3.2-3.2h6.4v6.4h-6.4z",
    "m-4.4 0l2.2-3.8h4.4l2.2 3.8-2.2 3.8h-4.4z",
  ];
  return svg("path", { class: `point branch${branchNumber}`, d: `M${x} ${y}${shapes[branchNumber]}` });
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
  const most = Math.max(3, ...points.map((point) => point.bytes));
  const tick = [1, 2, 5, 10].map((multiple) => multiple * 10 ** Math.floor(Math.log10(most / 3))).find((value) => value >= most / 3);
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

function largeChart() {
  return innerWidth < 600 ? { width: 350, height: 240 } : { width: 620, height: 320 };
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
  const every = Math.ceil((slot < LEAST_MARKER_ROOM ? 40 : 15) / slot);
  const labels = builds.map((build, column) => {
    if ((builds.length - 1 - column) % every) return null;
    const transform = `translate(${x(build) + (slanted ? 4 : 0)} ${axisY + (slanted ? 11 : 15)}) rotate(${slanted ? -45 : 0})`;
    return svg("text", { transform, "text-anchor": slanted ? "end" : "middle" }, slot < LEAST_MARKER_ROOM ? build.date : build.label.slice(-16));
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
  const start = (build) => x(build) - (previous(build) && x(build) - x(previous(build)) < 1.5 * slot ? slot : slot / 2);
  const lines = [...grouped(valued.filter(previous), branchStyle)].map(([style, own]) => {
    // Across the other branch's columns, or builds with no value, the line holds its level.
    const level = (build) => y(valueOf(previous(build)));
    const held = own.filter((build) => start(build) - x(previous(build)) > 1).map((build) => `M${x(previous(build))} ${level(build)}H${start(build)}`);
    const moves = own.map((build) => `M${start(build)} ${level(build)}L${x(build)} ${y(valueOf(build))}`);
    return [held.length && svg("path", { class: `line held branch${style}`, d: held.join("") }), svg("path", { class: `line branch${style}`, d: moves.join("") })];
  });
  const points = valued.filter((build) => slot >= LEAST_MARKER_ROOM || !previous(build)).map((build) => {
    const { q25, q75 } = item.points[build.index];
    const quartiles = kind === "time" && `M${x(build) - 4} ${y(q25)}h8m-4 0V${y(q75)}m-4 0h8`;
    return svg(
      "g",
      {},
      tip(build),
      quartiles && svg("path", { class: `quartiles branch${branchStyle(build)}`, d: quartiles }),
      marker(branchStyle(build), x(build), y(valueOf(build))),
    );
  });

  const [bands, marks, taken] = [[], [], []];
  for (const step of item.steps.filter((one) => one.kind === kind).sort((one, other) => (other === stressed) - (one === stressed) || largestFirst(one, other))) {
    const build = buildShowing(series, step);
    if (!build || valueOf(build) === null) continue;
    const at = { x: Math.max(left + 20, Math.min(x(build), width - 26)), y: y(valueOf(build)) + (step.worse || !valueOf(build) ? -10 : 19) };
    const style = `${tone(step.worse)}${step === stressed ? " stressed" : ""}`;
    bands.push(svg("rect", { class: `band ${style}`, x: start(build), y: top, width: Math.max(2, x(build) - start(build)), height: bottom - top }));
    // Of two labels that would overlap, the stressed or the larger one keeps its figure.
    const crowded = taken.some((other) => Math.abs(other.x - at.x) < 48 && Math.abs(other.y - at.y) < 13);
    if (crowded) continue;
    taken.push(at);
    const text = `${arrow(step.worse)}${step.ratio ? times(step.ratio) : ""}${step.basis === "unpaired" || step.conflict ? "?" : ""}`;
    const meaning = `${stepWords(step)} in ${step.after.label}${step.conflict ? `. ${step.conflict}` : ""}`;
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
  const branchHeads = [...grouped(series.measured, branchStyle)];
  return h(
    "ul.legend",
    branchHeads.map(([number, [build]]) => key(marker(number, 0, 0), branchWords(build))),
    key(svg("path", { class: "quartiles branch0", d: "M-4-5h8m-4 0V5m-4 0h8" }), "quartiles of the samples"),
    key(absenceMarker("skipped", 0, 0), "skipped"),
    key(absenceMarker("failed", 0, 0), "failed"),
    h("li", h("span.worse", "▲"), "regression"),
    h("li", h("span.better", "▼"), "gain"),
  );
}

/** The numbers behind the charts. `columns` are [title, case, kind]. */
function historyTable(series, columns) {
  const cell = (point, kind) => {
    if (point?.status !== "ok") return h(`span.${point?.status === "failed" ? "worse" : "soft"}`, point?.status ?? "not measured");
    return kind === "time" ? [duration(point.seconds), h("small.spread", `${duration(point.q25)} to ${duration(point.q75)}`)] : pointWords(point, kind);
  };
  const rows = series.measured.map((build) => [build.label, ...columns.map(([, item, kind]) => cell(item.points[build.index], kind))]);
  // Causes are long and repeat, so they stand once, below the table.
  const absences = series.measured.flatMap((build) => distinct(columns.map(([, item]) => item.points[build.index]?.why)).filter(Boolean).map((why) => ({ build, why })));
  const causes = [...grouped(absences, (one) => one.why)].map(([why, own]) => h("p.note.cause", h("b", buildLabels(own.map((one) => one.build))), `: ${why}`));
  return h("div.values", table("Values on each build", ["Build", ...columns.map(([title]) => `>${title}`)], rows), causes);
}

// Where a model's time went on each build.

const PROFILE_COLOURS = 7;

/** For each operator its seconds on each build, largest first, and last what no operator accounts for. */
function profileRows(builds, { profiles, points }) {
  const rows = new Map();
  const outside = { name: "Outside operators", isRest: true, seconds: [] };
  builds.forEach((build, column) => {
    const total = points[build.index].seconds;
    for (const [name, , share, path] of profiles[build.index]) {
      if (!rows.has(name)) rows.set(name, { name, seconds: builds.map(() => 0) });
      rows.get(name).seconds[column] += share * total;
      rows.get(name).path ??= path;
    }
    outside.seconds.push(Math.max(0, total - sum([...rows.values()].map((row) => row.seconds[column]))));
  });
  return [...[...rows.values()].sort((one, other) => Math.max(...other.seconds) - Math.max(...one.seconds)), outside];
}

function profileSection(series, item) {
  const title = "Where its time went";
  const builds = series.measured.filter((build) => item.profiles[build.index] && item.points[build.index]?.seconds);
  if (!builds.length) return section(title, null, emptyState("No profile is stored for this case. ", h("code", "mxbench run"), " records one with each time."));
  const rows = profileRows(builds, item);
  const minor = rows.slice(PROFILE_COLOURS, -1);
  const others = { name: "Other operators", seconds: builds.map((_, column) => sum(minor.map((row) => row.seconds[column]))) };
  const parts = [
    ...rows.slice(0, -1).slice(0, PROFILE_COLOURS).map((row, index) => ({ ...row, style: `part${index}` })),
    ...(minor.length ? [{ ...others, style: "others" }] : []),
    { ...rows.at(-1), style: "outside" },
  ];
  const totalOf = (build) => item.points[build.index].seconds;
  const most = Math.max(...builds.map(totalOf));
  const name = (row) => (row.path ? h("a", { href: href("operator", { name: row.path }) }, row.name) : row.name);
  const bars = builds.map((build, column) => {
    const pieces = parts.filter((part) => part.seconds[column]).map(({ name, seconds, style }) =>
      h(`span.${style}`, { style: `flex:${(1000 * seconds[column]) / totalOf(build)}`, title: `${name}: ${duration(seconds[column])}` }),
    );
    const largest = parts.reduce((one, other) => (other.seconds[column] > one.seconds[column] ? other : one));
    return h(
      "tr",
      h("th", { scope: "row" }, build.label),
      h("td", h("div.stack", { style: `width:${(100 * totalOf(build)) / most}%` }, pieces)),
      h("td.number", duration(totalOf(build))),
      h("td.largest.soft", `${whole((100 * largest.seconds[column]) / totalOf(build))}% ${largest.isRest ? "outside operators" : `in ${largest.name}`}`),
    );
  });
  const values = () => table("Time in each operator", ["Operator", ...builds.map((build) => `>${build.label}`)], rows.map((row) => [name(row), ...row.seconds.map((seconds) => (seconds ? duration(seconds) : "–"))]));
  return section(
    title,
    "Shares from MXNet's profiler inside the running model, applied to the time above.",
    h("div.card", h("ul.legend", parts.map((part) => h("li", h(`span.swatch.${part.style}`), name(part)))), h("table.profile", h("tbody", bars)), disclosure("Time in each operator", values)),
  );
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
    const clear = countOf(own, "slower") + countOf(own, "faster");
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

// Two builds' stored values, case by case. The verdicts are Python's: nothing here decides what changed.

// By the letter that is published. In the order of the menu.
const VERDICTS = {
  s: "slower",
  f: "faster",
  "=": "no clear change",
  c: "conflicting",
  x: "failed",
  r: "repaired",
  b: "failed on both",
  l: "starts to leak",
  p: "stops leaking",
  o: "only on one",
};
// The other verdicts have no ratio: a time is missing, or is that of a call that leaks.
const TIMED_LETTERS = "sf=c";

/** In the order of `series.cases()`, with nothing for a case that neither build ran. Null without verdicts. */
async function compareBuilds(series, base, next) {
  const [before, after] = await Promise.all([series.values(base), series.values(next)]);
  const isReversed = base.index > next.index;
  const published = isReversed ? before.against[next.index] : after.against[base.index];
  if (!published) return null;
  const [letters, reversedLetters, intervals, unpaired] = published;
  const [remaining, doubted] = [intervals.values(), new Set(unpaired)];
  return [...(isReversed ? reversedLetters : letters)].map((letter, index) => {
    const row = { base: before.points[index], next: after.points[index], verdict: VERDICTS[letter] };
    if (!TIMED_LETTERS.includes(letter)) return row.verdict && row;
    const ends = "sf".includes(letter) ? remaining.next().value : null;
    return { ...row, ratio: row.next.seconds / row.base.seconds, paired: !doubted.has(index), interval: ends && isReversed ? [1 / ends[1], 1 / ends[0]] : ends };
  });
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

function asPoint(row) {
  if (!row) return null;
  if (typeof row[0] === "string") return { status: row[0], why: site.reasons[row[1]] };
  return { status: "ok", ...named(["seconds", "bytes", "q25", "q75", "inTurns", "leaked"], row) };
}

/** One machine under one combination of settings. No figure mixes two. */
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
    this.ranked = this.builds.filter((build) => build.ranked);
    // By their places among all cases.
    this.modelCases = new Map(overview.modelCases.map(([index, row]) => [index, this.asCase(row, index)]));
  }

  /** `index` is the case's place in `cases()`. */
  asCase(row, index) {
    const item = named(site.caseFields, row);
    return { ...item, index, series: this.name, isModel: Boolean(item.mode), api: item.kind === "operator" ? item.operator.split(".")[0] : null };
  }

  /** A branch stands for its newest measured build. */
  build(name) {
    return this.builds.find((build) => build.name === name) ?? this.tips().find((tip) => tip.branch === name)?.build ?? this.builds.find((build) => build.label === name);
  }

  /** The newest measured build of each branch that has one. */
  tips() {
    const newest = (branch) => this.measured.findLast((build) => build.branches.includes(branch));
    return site.branches.map((branch) => ({ branch, build: newest(branch) })).filter((tip) => tip.build);
  }

  /** The two builds that the overview compares. */
  headlinePair() {
    return this.overview.headline.map((index) => this.builds[index]);
  }

  asIncident(incident, branch) {
    const models = incident.models.map((one) => ({ ...one, case: this.modelCases.get(one.case) }));
    return { ...incident, branch, models, before: this.builds[incident.before], after: this.builds[incident.after] };
  }

  /** Most harmful first. With `branch`, their order, titles and figures are those on that branch. */
  async incidents(branch) {
    const all = await load(`${this.prefix}-incidents`);
    if (!branch) return all.map((incident) => this.asIncident(incident));
    const onAll = new Map(all.map((incident) => [incident.id, incident]));
    const rows = site.branches.includes(branch) ? await load(`${this.prefix}-incidents-${site.branches.indexOf(branch)}`) : [];
    return rows.map(([id, own]) => this.asIncident({ ...onAll.get(id), ...own }, branch));
  }

  /** By kind, a row for each time that a case began to have it. */
  faults() {
    return load(`${this.prefix}-faults`, async (kinds) => {
      const cases = Object.values(kinds).some((rows) => rows.length) && (await this.cases());
      const asFault = ([index, before, told]) => {
        const lines = told.map(([build, detail]) => ({ build: this.builds[build], detail }));
        return { case: cases[index], before: this.builds[before], after: lines[0].build, lines };
      };
      return Object.fromEntries(Object.entries(kinds).map(([kind, rows]) => [kind, rows.map(asFault)]));
    });
  }

  levels() {
    return load(`${this.prefix}-levels`);
  }

  /** The models and chains of operators, with their cases' points, steps, profiles and rankings. */
  models() {
    const asHistory = ({ case: index, points, steps, profiles, ranking }) => {
      const places = ranking.map(([build, ratio, standing]) => ({ build: this.builds[build], ratio, standing }));
      const item = { ...this.modelCases.get(index), points: points.map(asPoint), profiles, ranking: places };
      return Object.assign(item, { steps: steps.map((step) => this.asStep(step, item)) });
    };
    return load(`${this.prefix}-models`, (rows) =>
      [...grouped(rows.map(asHistory), (item) => item.operator)].map(([path, cases]) => ({ path, aliases: [], kind: cases[0].kind, cases })),
    );
  }

  async model(name) {
    return wholeNameHit(await this.models(), name);
  }

  /** The same case, with its points and steps. */
  async withHistory(item) {
    const owner = await (item.isModel ? this.model(item.operator) : this.operator(item.operator));
    return owner?.cases.find((one) => one.benchmark === item.benchmark && one.label === item.label);
  }

  asStep(row, item) {
    const step = named(site.stepFields, row);
    return Object.assign(step, {
      case: item,
      before: this.builds[step.before],
      after: this.builds[step.after],
      persistence: step.persistence.map(([branch, state, build, ratio]) => ({ branch, state, build: this.builds[build], ratio })),
    });
  }

  cases() {
    return load(`${this.prefix}-cases`, (rows) => rows.map((row, index) => this.asCase(row, index)));
  }

  /** Largest first. */
  steps() {
    return load(`${this.prefix}-steps`, async (rows) => {
      const cases = await this.cases();
      const column = site.stepFields.indexOf("case");
      return rows.map((row) => this.asStep(row, cases[row[column]])).sort(largestFirst);
    });
  }

  /** Each case's point, and the build's comparisons with earlier ones. */
  values(build) {
    return load(`${this.prefix}-build-${build.index}`, ({ points, against }) => ({ points: points.map(asPoint), against }));
  }

  operators() {
    return load(`${this.prefix}-operators`);
  }

  /** An operator, by its path or an alias, with its cases' points and steps. */
  async operator(path) {
    const entry = wholeNameHit(await this.operators(), path);
    if (!entry) return null;
    const [file, all, steps] = await Promise.all([load(`${this.prefix}-operators-${entry.file}`), this.cases(), this.steps()]);
    const own = file.find((one) => one.path === entry.path);
    const cases = own.cases.map(([index, points]) => {
      const item = { ...all[index], points: points.map(asPoint) };
      return Object.assign(item, { steps: steps.filter((step) => step.case.index === index).map((step) => ({ ...step, case: item })) });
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

function sum(values) {
  return values.reduce((total, value) => total + value, 0);
}

function geometricMean(values) {
  return Math.exp(sum(values.map(Math.log)) / values.length);
}

// What is known of an incident's origin. Proof, experiment and suspicion each have their own look and mark.

const EVIDENCE = {
  proof: ["✓", "Commit found", "This commit was measured against its parent, and holds the change."],
  experiment: ["◆", "Experiment", "Both builds were measured again with one thing changed."],
  suspicion: ["?", "Suspect", "Ranked by what the commits touch, and not proven."],
};
const CAUSE_WORDS = {
  onednn: "oneDNN",
  onednn_rnn: "oneDNN's RNN",
  onednn_weight_layout: "oneDNN's weight layout",
  onednn_kernel: "oneDNN's choice of kernel",
  blas_kernels: "BLAS kernels",
  kernel: "time in the kernel",
  overhead: "call overhead",
};

function causeWords(cause) {
  return CAUSE_WORDS[cause] ?? cause.replaceAll("_", " ");
}

// By its name in an address: each choice of the evidence filter, and whether an incident has it.
const EVIDENCE_FILTERS = new Map([
  ["commit", ["Commit found", (incident) => incident.commit]],
  ["cause", ["Cause found by experiment", (incident) => incident.trueCauses.length]],
  ["suspect", ["A suspect commit", (incident) => !incident.commit && incident.suspects.length]],
  ["twice", ["Measured twice", (incident) => incident.basis === "bisected"]],
  ["once", ["Measured once", (incident) => incident.basis !== "bisected"]],
]);

function evidenceBadge(kind, text) {
  const [mark, name, meaning] = EVIDENCE[kind];
  return h(`span.evidence.${kind}`, { title: meaning }, `${mark} ${name}`, text && `: ${text}`);
}

function suspectWords({ commit, pull_request: number }) {
  return number ? `#${number}` : commit.slice(0, 8);
}

/** For a row of a list. A bisected commit leaves no room for suspects. */
function evidenceBadges(incident) {
  const causes = incident.trueCauses;
  const suspect = incident.suspects.find((one) => !one.refuted);
  return [
    incident.commit && evidenceBadge("proof", incident.commit.slice(0, 8)),
    causes.length ? evidenceBadge("experiment", causes.map(causeWords).join(", ")) : h("span.soft", incident.causeWords),
    !incident.commit && suspect && evidenceBadge("suspicion", suspectWords(suspect)),
    incident.basis === "unpaired" && basisBadge(incident),
  ];
}

/** Explains the marks that these incidents have, and no other. */
function evidenceLegend(incidents) {
  const marks = [["proof", "commit", "by measurement"], ["experiment", "cause", "a tested cause"], ["suspicion", "suspect", "not measured"]];
  const used = marks.filter(([, filter]) => incidents.some(EVIDENCE_FILTERS.get(filter)[1]));
  return h("ul.legend", used.map(([kind, , meaning]) => h("li", evidenceBadge(kind), meaning)));
}

function evidencePanel(kind, title, ...content) {
  return h(`section.card.panel.${kind}`, h("div.toolbar", h("h2", title), evidenceBadge(kind)), h("p.note", EVIDENCE[kind][2]), content);
}

/** Where a kind of evidence was never sought. */
function absentPanel(title, why, command) {
  return h("section.card", h("h2", title), h("p.note", why), command && commandBlock(command));
}

function hashLink(commit) {
  const text = h("code", commit.slice(0, 8));
  return site.commitUrl ? h("a", { href: site.commitUrl + commit }, text) : text;
}

function otherCaseNote(incident, item, words) {
  return item.index !== incident.lead.case && h("p.caution", `${words} another case of this incident: `, caseName(item), " ", h("span.case", item.label), ".");
}

function causePanel(incident, explained) {
  const { causes, leads, fusion, workaround, workaround_cost: workaroundCost, reproduced, commands, trueCauses } = incident;
  if (!explained) return absentPanel("Cause", "No experiment is stored. This looks for a cause and a workaround:", commands.explain);
  const variables = Object.entries(workaround ?? {}).map(([name, value]) => `${name}=${shellWord(value)}`);
  return evidencePanel(
    "experiment",
    reproduced === false ? "Not reproduced" : trueCauses.length ? "Cause" : "No cause found",
    otherCaseNote(incident, explained, "Tried on"),
    reproduced === false && h("p.caution", "The change did not show again in this experiment."),
    causes.length && facts(causes.map((one) => [h("b", causeWords(one.cause)), one.evidence]), "stacked"),
    reproduced !== false && !trueCauses.length && h("p", "None of the experiments removed the change."),
    leads.length && [h("h3", "Leads that no experiment proves"), h("ul.leads", leads.map((lead) => h("li", lead)))],
    fusion && [h("h3", "Workaround"), h("p", fusion)],
    variables.length && [h("h3", fusion ? "Where it can't be fused" : "Workaround"), commandBlock(`export ${variables.join(" ")}`), workaroundCost && h("p.note.tail", workaroundCost)],
  );
}

function shellWord(text) {
  return /^[\w.,:/+-]+$/.test(text) ? text : `'${String(text).replaceAll("'", "'\\''")}'`;
}

function pullLink(number) {
  return number && (site.pullUrl ? h("a", { href: site.pullUrl + number }, `#${number}`) : `#${number}`);
}

/** What compiled commits have shown. Only one that names a commit has the mark of a proof. */
function proofPanel({ commit, pull, headline, details }) {
  const title = h("div.toolbar", h("h2", headline), commit && evidenceBadge("proof"));
  const figure = commit && h("p.figure", joined([hashLink(commit), pullLink(pull)], " · "));
  return h(`section.card.panel.${commit ? "proof" : "experiment"}`, title, figure, h("ul.leads", details.map((line) => h("li", line))));
}

function commitPanels(incident, ranked) {
  const isNamed = incident.commit && incident.proofs.length;
  return h("div.panels", incident.proofs.map(proofPanel), !isNamed && commitPanel(incident, ranked));
}

function commitPanel(incident, ranked) {
  const { commit, suspects, commands, after } = incident;
  if (commit) return evidencePanel("proof", "The commit that did it", h("p.figure", hashLink(commit), after.name === commit && after.subject && [" ", after.subject]), after.name !== commit && h("p.note.tail", "It came in with the merge ", hashLink(after.name), "."));
  if (!ranked) return absentPanel("Suspects", "No ranking is stored. This ranks the commits between the two builds:", commands.suspects);
  const rows = suspects.map(({ commit: hash, pull_request: number, date, score, reasons, side, refuted }) => {
    const share = h("span.score", { title: "Its share of the ranking's whole score" }, h("span.meter", h("span", { style: `width:${100 * score}%` })), `${whole(100 * score)}%`);
    return h("li", h("div.toolbar", h("span", joined([hashLink(hash), pullLink(number), refuted && h("b", "refuted"), date && h("span.soft", date), side === "base" && h("span.soft", `only in ${incident.before.label}`)], " · ")), share), h("p.note", reasons.join("; ")));
  });
  return evidencePanel("suspicion", "Suspects", otherCaseNote(incident, ranked, "Ranked for"), rows.length ? h("ol.suspects", rows) : h("p", "No commit between the two builds stands out."));
}

// What is wrong with a case other than its speed: a changed output, a leak, a failure.

// By the measure's name in an address: the list's title, the noun for a row, and what a row is.
const FAULT_LISTS = {
  outputs: ["Output changes", "output change", "Each is a case whose output differs from that of the build before: in type, shape or values."],
  leaks: ["Leaks", "leak", "Each is a case that began to leave memory allocated with every call."],
  failures: ["Failures", "failure", "Each is a case that began to raise, crash or hang, be it on the first build that has the operator."],
};

/** The branches whose newest measured build has the fault. */
function branchesWithFault(series, row) {
  return series.tips().filter((tip) => row.lines.some((line) => line.build === tip.build)).map((tip) => tip.branch);
}

/** A case that was never sound has no build to compare with. */
function faultCommand(series, { case: item, before, after }) {
  if (before) return series.command("compare", before, after, item);
  // `check` takes variables, and no other setting.
  return item.selector && !/(^| )--(?!env )/.test(series.options) && `mxbench check ${after.ref} ${item.selector} ${series.options}`.trim();
}

function faultRow(series, measure, row) {
  const keeping = branchesWithFault(series, row);
  const wordsOf = ({ detail }) => (measure === "leaks" ? `${byteSize(detail)} a call` : detail);
  const span = row.before ? stepSpan(row) : `From ${row.after.label}, its first build`;
  const command = faultCommand(series, row);
  return h(
    "li.fault",
    h("a.subject", { href: operatorHref(row.case) }, h("span", caseName(row.case)), h("span.case", row.case.label)),
    h(
      "div.lines",
      [...grouped(row.lines, wordsOf)].map(([words, own]) => h("p", h("b", buildLabels(own.map((line) => line.build))), `: ${words}`)),
      h("p.soft", span, measure !== "outputs" && (keeping.length ? ` · Still on ${keeping.join(" and ")}` : " · Not on the newest builds")),
    ),
    h("div.actions", command && copyButton(command, "Copy command")),
  );
}

/** The rows that the address's filters leave: those still present first, and then the latest. */
function matchingFaults(series, measure, rows, filter, params) {
  const isPresent = (row) => branchesWithFault(series, row).some((branch) => !params.branch || branch === params.branch);
  const hasState = (row) => !params.state || measure === "outputs" || isPresent(row) === (params.state === "present");
  const matching = rows.filter((row) => beganAsAsked(series, row, params) && hasState(row) && filter.passes(row.case));
  return matching.sort((one, other) => isPresent(other) - isPresent(one) || other.after.index - one.after.index);
}

function faultList(series, measure, rows, params) {
  const [shown, pager] = paged(rows, STEPS_PER_PAGE, params);
  return [h("div.card.flush", h("ol.faults", shown.map((row) => faultRow(series, measure, row)))), pager];
}

/** For an operator's or a model's page. */
async function faultSections(series, path) {
  const faults = await series.faults();
  return Object.entries(FAULT_LISTS).map(([measure, [title]]) => {
    const rows = faults[measure].filter((row) => row.case.operator === path).map((row) => faultRow(series, measure, row));
    const more = rows.length > 3 && h("div.more", disclosure(`${rows.length - 3} more`, () => h("ol.faults", rows.slice(3))));
    return rows.length && section(title, null, h("div.card.flush", h("ol.faults", rows.slice(0, 3)), more));
  });
}

// Narrowing a list of cases by the address's parameters.

const CASE_FIELDS = ["category", "api", "pass"];

function textFilter(label, value) {
  const oninput = (event) => adjust({ q: event.target.value });
  const input = h("input", { id: "choose-q", type: "search", value, oninput, autocomplete: "off", autocapitalize: "off", spellcheck: "false" });
  return h("div.field.grow", h("label", { for: input.id }, label), input);
}

function caseFilters(cases, params, label = "Operator or case") {
  const any = (name, label, values) => choice(name, label, [["", "All"], ...values], params[name]);
  const present = (name) => distinct(cases.map((item) => item[name])).filter(Boolean).sort();
  return [
    any("category", "Category", present("category")),
    any("api", "API", present("api")),
    any("pass", "Pass", distinct(["forward", "backward", ...present("pass")])),
    textFilter(label, params.q),
  ];
}

/**
 * `passes` tells whether a case is shown, in a row with some text. `note` says why a word finds nothing, or
 * was read as another name. `texts` are those of the list's rows, where words are looked for too.
 */
async function caseFilter(series, params, texts = []) {
  const words = (params.q ?? "").split(/\s+/).filter(Boolean);
  const [names, cases] = words.length ? await Promise.all([searchableNames(series), series.cases()]) : [];
  const notes = [];
  const tests = words.map((word) => {
    const holds = (text) => text.toLowerCase().includes(word.toLowerCase());
    const inText = (item, text) => holds(`${item.label} ${item.benchmark} ${text}`);
    let hits = searchNames(names, word);
    if (hits[0]?.near ?? true) {
      if (texts.some(holds) || cases.some((item) => inText(item, ""))) return inText;
      hits = hits.filter((hit) => hit.rank === hits[0].rank);
      if (hits.length) notes.push(`Nothing is called ${word}. Nearest: ${hits.map((hit) => hit.entry.path).join(", ")}.`);
    }
    const [best] = hits;
    const { path, reason, elsewhere } = best && (best.rank <= WHOLE_NAME || hits.length === 1) ? best.entry : {};
    if (reason) notes.push(`${path} has no cases: ${reason}.`);
    if (elsewhere) notes.push([`These results lack ${path}. `, h("a", { href: hrefWith({ series: elsewhere.name }) }, `See it on ${seriesWords(elsewhere)}`), "."]);
    const paths = new Set(hits.map((hit) => hit.entry.path));
    return (item, text) => paths.has(item.operator) || holds(`${item.label} ${text}`) || item.benchmark === word;
  });
  return {
    isSet: ["q", ...CASE_FIELDS].some((name) => params[name]),
    passes: (item, text = "") => CASE_FIELDS.every((name) => !params[name] || item[name] === params[name]) && tests.every((test) => test(item, text)),
    note: notes.length > 0 && h("p.note", joined(notes, " ")),
  };
}

/** On every list, the branch and the build are those where a change began. */
function beganAsAsked(series, { after }, params) {
  return (!params.branch || after.branches.includes(params.branch)) && (!params.build || [after.name, after.label].includes(params.build) || (site.branches.includes(params.build) && after === series.build(params.build)));
}

/** `builds` are those that the list mentions. */
function historyFilters(series, builds, params, hasState = true, moreStates = []) {
  const options = distinct(builds).sort((one, other) => one.index - other.index).map((build) => [build.name, build.label]);
  return [
    choice("branch", "Branch", [["", "All"], ...site.branches], params.branch),
    choice("build", "Began in", [["", "All"], ...options], series.build(params.build)?.name ?? params.build),
    hasState && choice("state", "Today", [["", "All"], ["present", "Still present"], ["past", "Fixed or gone"], ...moreStates], params.state),
  ];
}

function directionTabs(worse, better, params, words = ["Regressions", "Gains"]) {
  return tabs("Direction", [
    [`▲ ${words[0]} (${whole(worse)})`, hrefWith({ show: null }), params.show !== "gains"],
    [`▼ ${words[1]} (${whole(better)})`, hrefWith({ show: "gains" }), params.show === "gains"],
  ]);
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

/** In the units of the terminal's reports. */
function byteSize(bytes) {
  const power = Math.min(3, Math.floor(Math.log10(Math.max(Number(bytes.toPrecision(3)), 1)) / 3));
  return `${digits(bytes / 1000 ** power)} ${["B", "kB", "MB", "GB"][power]}`;
}

/** How many times, whichever the direction: 2 for both 2 and 0.5. */
function factor(ratio) {
  return ratio < 1 ? 1 / ratio : ratio;
}

function decimals(value) {
  return value >= 99.95 ? whole(value) : value.toFixed(value >= 9.995 ? 1 : 2);
}

/** A ratio as it is, below 1 too. */
function plainRatio(ratio) {
  return ratio < 0.1 ? ratio.toPrecision(2) : decimals(ratio);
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
  if (step.kind === "conflict") return "Measurements conflict";
  if (step.kind === "leak") return step.worse ? "Starts to leak" : "Stops leaking";
  if (!step.ratio) return step.worse ? "Starts to allocate" : "Stops allocating";
  return ratioWords(step.ratio, step.kind);
}

/** In the terms of `times`, so a gain's interval is one of speed-ups. */
function intervalWords({ ratio, interval: [low, high] }) {
  const ends = ratio < 1 ? [1 / high, 1 / low] : [low, high];
  return `${ends.map(decimals).join("–")}×`;
}

function seriesWords(about) {
  const words = (one) => `${one.machine}, ${one.description}`;
  const isAmbiguous = site.series.some((other) => other.name !== about.name && words(other) === words(about));
  return words(about) + (isAmbiguous ? ` (${about.series})` : "");
}

// Matching what a visitor types against the names of operators and models. Search and filters share this.

const MOST_NEAREST = 5;
const LEAST_SHARED_START = 4;
const MODULE_NAMES = { ndarray: "nd", sym: "nd", symbol: "nd", f: "nd", numpy: "np", numpy_extension: "npx" };

/** As the suite spells it: `mx.ndarray.sum(x)` is `nd.sum`. */
function suiteSpelling(text) {
  return text
    .trim()
    .replace(/(?<=\w)\(.*$/, "")
    .replace(/^(mx|mxnet)\./i, "")
    .replace(/^(ndarray|symbol|sym|f|numpy_extension|numpy)\./i, (_, name) => `${MODULE_NAMES[name.toLowerCase()]}.`)
    .replace(/^nd\.op\./, "nd.");
}

/** `batch_norm` and `BatchNorm` are then the same. */
function plainName(text) {
  return text.toLowerCase().replace(/[_\s]/g, "");
}

function lastPart(name) {
  return name.slice(name.lastIndexOf(".") + 1);
}

// A rank up to this one means the whole name, but for its case and underscores.
const WHOLE_NAME = 4;

/** Lower is better, and Infinity is no match. */
function nameRank(name, wanted) {
  const [full, last, plain] = [plainName(name), plainName(lastPart(name)), plainName(wanted)];
  const rank = [
    name === wanted,
    lastPart(name) === wanted,
    [name, lastPart(name)].some((one) => one.toLowerCase() === wanted.toLowerCase()),
    full === plain,
    last === plain,
    last.startsWith(plain),
    full.includes(plain),
  ].indexOf(true);
  return rank < 0 ? Infinity : rank;
}

/** Letters added, dropped, replaced or swapped with their neighbour. */
function editDistance(one, other) {
  const rows = [Array.from({ length: other.length + 1 }, (_, column) => column)];
  for (let i = 1; i <= one.length; i++) {
    const row = (rows[i] = [i]);
    for (let j = 1; j <= other.length; j++) {
      const swapped = i > 1 && j > 1 && one[i - 1] === other[j - 2] && one[i - 2] === other[j - 1];
      row[j] = Math.min(row[j - 1] + 1, rows[i - 1][j] + 1, rows[i - 1][j - 1] + (one[i - 1] !== other[j - 1]), swapped ? rows[i - 2][j - 2] + 1 : Infinity);
    }
  }
  return rows[one.length][other.length];
}

function typoRank(name, wanted) {
  const [one, other] = [plainName(wanted.includes(".") ? name : lastPart(name)), plainName(wanted)];
  const allowed = Math.min(3, Math.ceil(plainName(lastPart(wanted)).length / 4));
  const distance = Math.abs(one.length - other.length) > allowed ? Infinity : editDistance(one, other);
  // `conv2d` and `resnet18_v1` start as names of the suite do. That counts for more than two typos.
  const shared = [...one, null].findIndex((letter, index) => letter !== other[index]);
  return Math.min(distance > allowed ? Infinity : distance, shared >= LEAST_SHARED_START ? 1 + 1 / shared : Infinity);
}

function rankedHits(entries, wanted, rankOf) {
  const hits = entries.map((entry) => {
    const names = [entry.path, ...entry.aliases];
    const ranks = names.map((name) => rankOf(name, wanted));
    const rank = Math.min(...ranks);
    const place = ranks.indexOf(rank);
    return { entry, rank, alias: place > 0 && names[place] };
  });
  const order = (one, other) =>
    one.rank - other.rank || !!one.entry.reason - !!other.entry.reason || !!one.entry.elsewhere - !!other.entry.elsewhere || !!one.alias - !!other.alias || one.entry.path.length - other.entry.path.length;
  return hits.filter((hit) => hit.rank < Infinity).sort(order);
}

/** Best first. Where no name holds the text, the hits are the nearest names, and are marked `near`. */
function searchNames(entries, query) {
  const wanted = suiteSpelling(query);
  const hits = rankedHits(entries, wanted, nameRank);
  if (hits.length) return hits;
  return rankedHits(entries, wanted, typoRank).slice(0, MOST_NEAREST).map((hit) => ({ ...hit, near: true }));
}

/** The entry that `text` names in full, in any spelling that search takes. */
function wholeNameHit(entries, text = "") {
  const exact = entries.find((entry) => entry.path === text);
  const [best] = exact || !text ? [] : rankedHits(entries, suiteSpelling(text), nameRank);
  return exact ?? (best?.rank <= WHOLE_NAME ? best.entry : null);
}

/** All that has a page: here, or else in the results that `elsewhere` tells. Then what has no cases, each with its `reason`. */
async function searchableNames(series) {
  const namesOf = async (about) => {
    const names = [...(await load(`${about.prefix}-operators`)), ...about.modelNames.map((path) => ({ path, aliases: [], isModel: true }))];
    return about === series ? names : names.map(({ path, aliases, isModel }) => ({ path, aliases, isModel, elsewhere: about }));
  };
  const owners = [series, ...site.series.filter((about) => about.name !== series?.name)].filter(Boolean);
  const [coverage, ...lists] = await Promise.all([load("coverage"), ...owners.map(namesOf)]);
  const measured = [...grouped(lists.flat(), (entry) => entry.path).values()].map(([first]) => first);
  const known = new Set(measured.flatMap((entry) => [entry.path, ...entry.aliases]));
  const uncovered = Object.values(coverage).flatMap((record) => record.uncovered.filter((row) => !known.has(row.operator)));
  const reasons = new Map(uncovered.map((row) => [row.operator, row.reason ?? "the suite has no case for it yet"]));
  return [...measured, ...[...reasons].map(([path, reason]) => ({ path, reason, aliases: [] }))];
}

// Choosing a release: the builds ranked for the operators that the visitor picks.

const USUAL_OPERATORS = ["nd.Convolution", "nd.BatchNorm", "nd.Pooling", "nd.FullyConnected"];
// An address leaves out what is empty, so an empty set of operators needs a spelling.
const NO_OPERATORS = "-";

/** As the address has them now. */
function pickedOperators(levels, names) {
  const { ops } = currentRoute().params;
  const typed = ops ? ops.split(",").filter((name) => name.trim() && name !== NO_OPERATORS) : USUAL_OPERATORS.filter((path) => levels[path]);
  return distinct(typed.map((name) => wholeNameHit(names, name)?.path ?? name));
}

async function operatorRanking(series, params) {
  const [levels, all, faults] = await Promise.all([series.levels(), searchableNames(series), series.faults()]);
  const names = all.filter((entry) => !entry.isModel);
  if (!Object.keys(levels).length) {
    const other = names.find((entry) => entry.elsewhere)?.elsewhere;
    return emptyState("These results hold no operator. ", other && h("a", { href: hrefWith({ series: other.name }) }, `See those on ${seriesWords(other)}`));
  }
  const paths = pickedOperators(levels, names);
  const pass = params.pass === "backward" ? "backward" : "forward";
  const levelOf = (path) => Object.hasOwn(levels, path) && levels[path][pass]?.cases && levels[path][pass];
  const timed = paths.filter(levelOf);
  const complete = series.ranked.filter((build) => timed.every((path) => levelOf(path).seconds[build.index]));
  const asked = series.build(params.base);
  const base = complete.includes(asked) ? asked : complete[0];
  const change = async (edit, focused) => {
    await adjust({ ops: edit(pickedOperators(levels, names)).join(",") || NO_OPERATORS, guess: null });
    (byId(focused) ?? byId("add-operator")).focus();
  };
  const add = (path) => change((picked) => [...picked, path]);
  const chip = (path, index) => {
    const onclick = () => change((picked) => picked.filter((one) => one !== path), `picked-${Math.min(index, paths.length - 2)}`);
    return h("button.button.small", { id: `picked-${index}`, type: "button", "aria-label": `Remove ${path}`, onclick }, operatorName(path), h("span.soft", "\u00a0\u00a0✕"));
  };
  const notes = [
    ...paths.filter((path) => !levelOf(path)).map((path) => `${path} is left out: ${names.find((entry) => entry.path === path)?.reason ?? `these results have no sound ${pass} time of it`}.`),
    params.base && base && base !== asked && `${params.base} has no time for some of them, so ${base.label} takes its place.`,
    ...faultNotes(faults, (item) => paths.includes(item.operator) && item.pass === pass),
  ].filter(Boolean);
  return [
    h(
      "div.filters",
      operatorPicker(names, add),
      choice("pass", "Pass", [["", "forward"], "backward"], pass === "backward" ? pass : ""),
      base && choice("base", "Against", complete.map((build) => [build.name, build.label]), base.name),
    ),
    params.guess && operatorGuesses(names, params.guess, add),
    h("p.picked", paths.map(chip)),
    notes.map((note) => h("p.caution", note)),
    !timed.length ? emptyState("Add the operators that your work spends its time in.") : !base ? emptyState("No build has a time for all of these operators.") : operatorRankingTable(series, timed, levelOf, base),
  ];
}

/** A ranking holds only sound times, so it must not hide the builds that have none. */
function faultNotes(faults, isPicked) {
  return Object.entries({ failures: "fails", leaks: "leaks" }).flatMap(([kind, verb]) =>
    faults[kind].filter((row) => isPicked(row.case)).map(({ case: item, lines }) => `${item.operator} ${item.label} ${verb} on ${buildLabels(lines.map((line) => line.build))}, which the figures do not show.`),
  );
}

/** It takes a whole name in any spelling. For any other text, the visitor gets guesses to choose from. */
function operatorPicker(names, add) {
  const onsubmit = (event) => {
    event.preventDefault();
    const input = byId("add-operator");
    const entry = wholeNameHit(names, input.value.trim());
    if (!entry) return adjust({ guess: input.value.trim() });
    input.value = "";
    return add(entry.path);
  };
  const input = h("input", { id: "add-operator", list: "operator-names", placeholder: "Such as np.einsum", autocomplete: "off", autocapitalize: "off", spellcheck: "false" });
  const options = h("datalist", { id: "operator-names" }, names.filter((entry) => !entry.reason && !entry.elsewhere).map((entry) => h("option", { value: entry.path })));
  return h("form.picker", { onsubmit }, h("div.field.grow", h("label", { for: input.id }, "Add an operator"), input), options, h("button.button", { id: "add" }, "Add"));
}

function operatorGuesses(names, text, add) {
  const guess = ({ entry: { path } }) => {
    const onclick = () => {
      byId("add-operator").value = "";
      add(path);
    };
    return h("button.button.small", { type: "button", "aria-label": `Add ${path}`, onclick }, "+\u00a0", operatorName(path));
  };
  const hits = searchNames(names.filter((entry) => !entry.reason && !entry.elsewhere), text).slice(0, MOST_NEAREST);
  return h("p.guesses", { role: "status" }, `No operator is called ${text}.`, hits.length && " Did you mean:", hits.map(guess));
}

/** Builds within the threshold of the first of them share its place. `rows` come fastest first. */
function sharedPlaces(rows) {
  let first = 0;
  const places = rows.map(({ together }, index) => {
    if (together >= rows[first].together * (1 + site.rules.threshold)) first = index;
    return together && first + 1;
  });
  return places.map((place) => place && `${places.indexOf(place) === places.lastIndexOf(place) ? "" : "="}${place}`);
}

function operatorRankingTable(series, paths, levelOf, base) {
  const unsorted = series.ranked.map((build) => {
    const ratios = paths.map((path) => levelOf(path).seconds[build.index] / levelOf(path).seconds[base.index]);
    return { build, ratios, together: ratios.every(Boolean) ? geometricMean(ratios) : undefined };
  });
  const rows = sortedRows(unsorted, (row) => row.together, true);
  const places = sharedPlaces(rows);
  const cell = (ratio, address) => {
    if (!ratio) return h("td.void", { title: "This build has no sound time for some of the cases" }, h("span", "–"));
    return h(`td.${tone(ratio > 1)}${heatLevel(ratio)}`, address ? h("a", { href: address }, plainRatio(ratio)) : h("b", plainRatio(ratio)));
  };
  const body = rows.map(({ build, ratios, together }, index) =>
    h("tr", h("th", { scope: "row" }, h("span.rank", places[index]), h("b", build.label)), cell(together), ratios.map((ratio, column) => cell(ratio, href("operator", { name: paths[column] })))),
  );
  const scope = ({ cases, leftOut, paired }) => [leftOut && `${cases} of `, counted(cases + leftOut, "case"), !paired && ", unconfirmed"];
  const titles = paths.map((path) => h("th", { scope: "col" }, operatorName(path), h("small", scope(levelOf(path)))));
  return [
    h("div.scroller.plain", heatTable(".matrix.roomy", h("thead", h("tr", h("td"), h("th", { scope: "col" }, "Together"), titles)), h("tbody", body))),
    h(
      "p.note.tail",
      `Time over that of ${base.label}, so less is faster. Each figure is a geometric mean over the cases that run on the most builds, and “Together” weighs the operators alike. `,
      `Builds within ${percent(site.rules.threshold)} share a place.`,
    ),
  ];
}

// The way to asv's own views. They are not kept in git, so a copy of the site may lack them.

const ASV_PAGE = "asv.html";

async function findAsvViews() {
  // They fetch their data, which a page that was opened as a file may not.
  if (location.protocol === "file:") return false;
  return fetch(ASV_PAGE, { method: "HEAD" }).then((reply) => reply.ok, () => false);
}

async function asvPage(series, params) {
  const title = "asv's views";
  if (!(await findAsvViews())) {
    const why = location.protocol === "file:" ? "They need a web server." : "This copy of the site does not hold them.";
    return { title, content: [heading(title, `${why} In the workspace, run:`), commandBlock("asv publish && asv preview --browser")] };
  }
  const link = (hash, text) => h("a", { href: `${ASV_PAGE}#${hash}` }, text);
  const views = [
    ["/", "Benchmark grid", "A small graph of each benchmark."],
    ["/summarylist", "Benchmark list", "The latest value of each case."],
    ["/regressions", "Regressions", "This site's regressions that are still present, as asv lists them, with a feed."],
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

// Back-ports: the gains that one branch has and another lacks.

async function backportsPage(series, params) {
  const [pairs, cases] = await Promise.all([load(`${series.prefix}-backports`), series.cases()]);
  const head = [backLink("incidents", {}, "Incidents"), heading("Back-ports", "The gains that one branch has and another lacks, the largest first. A gain that both have is left out, however it came.")];
  const pair = pairs.find((one) => (params.old ?? one.old) === one.old && (params.new ?? one.new) === one.new);
  if (!pairs.length) return { title: "Back-ports", content: [head, emptyState("These results hold only one branch.")] };
  if (!pair) return notFound("These results have no such two branches.", null, ["backports", "list of back-ports"]);
  const [shown, pager] = paged(pair.gains, INCIDENTS_PER_PAGE, params);
  const directions = pairs.map((one) => [`${one.new} → ${one.old} (${whole(one.gains.length)})`, hrefWith({ old: one.old, new: one.new }), one === pair]);
  const [machine, name] = [series.machine, series.series].map(shellWord);
  return {
    title: "Back-ports",
    content: [
      head,
      h("div.toolbar", tabs("From and to", directions)),
      shown.length ? h("div.card.flush", h("ol.incidents", shown.map((gain) => backportRow(gain, pair, cases)))) : emptyState(`${pair.old} lacks no gain of ${pair.new}.`),
      pager,
      shown.length && section("Do they apply?", "This tries each commit on the other branch, in a scratch folder. It needs the repository.", commandBlock(`mxbench backports ${shellWord(pair.old)} ${shellWord(pair.new)} --machine ${machine} --series ${name}`)),
    ],
  };
}

function backportRow({ incident, title, ratio, cases: places, commit, proven }, pair, cases) {
  const first = cases[places[0]];
  return h(
    "li.incident",
    h("div.magnitude", h("span.size.better", `${arrow(false)} ${ratioWords(ratio)}`), h("small", `than ${pair.old} today`)),
    h("div.about", h("a.title", { href: href("incident", { id: incident }) }, title), h("p", `${pair.old} lacks it in ${counted(places.length, "case")}, most in `, caseName(first), " ", h("span.case", first.label))),
    h("div.origin", commit ? [evidenceBadge(proven ? "proof" : "suspicion"), hashLink(commit)] : h("span.soft", "No commit is known")),
  );
}

// One step, with all that is known of it.

async function changePage(series, params) {
  const operator = (await series.operator(params.name)) ?? (await series.model(params.name));
  const item = operator?.cases.find((one) => one.benchmark === params.benchmark && one.label === params.case);
  const step = item?.steps.find((one) => one.after === series.build(params.build) && one.kind === params.kind);
  if (!step) return item ? unlistedChange(series, item, params) : notFound("These results have no such change.");
  const incident = step.incident && (await series.incidents()).find((one) => one.id === step.incident);
  const kind = step.kind === "memory" ? "memory" : "time";
  const measure = kind === "memory" ? "Peak memory of a call" : item.pass === "train" ? "Time of a training step" : `Time of a ${item.pass} call`;
  const others = item.steps.filter((other) => other !== step).sort((one, other) => one.after.index - other.after.index);
  const list = { build: step.after.name, show: !step.worse && "gains", measure: measureOf(step) };
  return {
    title: `${item.operator}: ${stepWords(step)} in ${step.after.label}`,
    content: [
      backLink("changes", list, `Changes from ${step.after.label}`),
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
          historyChart(series, item, kind, { ...largeChart(), stressed: step }),
          series.measured.length && [historyLegend(series), disclosure("Values", () => historyTable(series, [[measure, item, kind]]))],
        ),
        h("div.card", stepFacts(step, kind, incident)),
      ),
      reproduction(series, step),
      others.length && section("Other changes of this case", null, h("div.card.flush", stepList(series, others))),
      h("p.buttons", h("a.button", { href: operatorHref(item) }, `All cases of ${item.operator} →`)),
    ],
  };
}

/** An address may outlive its change, when the case is measured again. */
function unlistedChange(series, item, params) {
  const chart = historyChart(series, item, params.kind === "memory" ? "memory" : "time", largeChart());
  return {
    title: item.operator,
    isMissing: true,
    content: [
      heading(h("a.operator", { href: operatorHref(item) }, item.operator), h("span.case", item.label), ` · These results list no such change in ${params.build ?? "that build"}.`),
      h("div.halves", h("figure.card", chart, historyLegend(series))),
      item.steps.length && section("Changes of this case", null, h("div.card.flush", stepList(series, item.steps))),
    ],
  };
}

function measureOf(step) {
  return Object.keys(MEASURES).find((name) => MEASURES[name][1].includes(step.kind));
}

function stepFacts(step, kind, incident) {
  const { before, after } = step;
  const build = (one) => {
    const point = step.case.points[one.index];
    // Only the measurement that gave the ratio may put times beside it.
    const seconds = step.seconds?.[one === before ? 0 : 1];
    const value = kind === "memory" ? point && pointWords(point, kind) : seconds ? duration(seconds) : point?.status !== "ok" && point?.status;
    return [joined([h("b", one.label), one.date, value], " · "), one.subject && h("div.soft", one.subject)];
  };
  const persistence = step.persistence.map((kept) => {
    const now = kept.state === "present" && kept.ratio && ` (${kept.build.label} is ${ratioWords(kept.ratio, kind)} than ${before.label})`;
    return h("div", h("b", kept.branch), `: ${persistenceWords(step, kept)}`, now);
  });
  // Outputs are held against each other only when two builds are recorded side by side.
  const wasChecked = step.basis !== "unpaired" && step.candidates === 1 && [before, after].every((one) => step.case.points[one.index]?.inTurns);
  return facts([
    step.ratio && ["Ratio", [h("b", ratioWords(step.ratio, kind)), step.interval && h("div.soft", `95% interval: ${intervalWords(step)}`)]],
    ["Conflict", step.conflict && h("div.caution", step.conflict)],
    ["Leak", step.leaked && `${byteSize(step.leaked)} a call`],
    ["Incident", incident && h("a", { href: incidentHref(incident) }, incident.title)],
    ["Last unchanged", build(before)],
    [step.creep ? "Complete by" : "First changed", [build(after), step.candidates > 1 && h("div.soft", step.creep ? `The change built up over ${step.candidates} builds.` : `Any of ${step.candidates} builds up to it may have brought the change.`)]],
    ["Evidence", [basisBadge(step), " ", BASES[step.basis][1]]],
    [step.ratio ? "Note" : "Cause", step.detail],
    ["Today", persistence.length && persistence],
    ["Output", step.output ? h("b", `Changed: ${step.output}`) : wasChecked ? "No change was noted" : "Not compared"],
    ["Build features", buildChanges(before, after) ?? "No difference is known"],
    ["Source", upstreamLink(before, after, step.candidates)],
  ]);
}

function reproduction(series, step) {
  const command = (verb) => series.command(verb, step.before, step.after, step.case);
  if (!command("compare")) return section("Reproduce it", "The suite does not have this case, so no command selects it.");
  const note = "Run this in the workspace. It measures both builds side by side. The size of a change depends on the CPU.";
  const narrowing = step.kind === "time" && step.candidates > 1 && step.basis !== "bisected" && !step.creep;
  return section(
    "Reproduce it",
    note,
    commandBlock(command("compare")),
    narrowing && [h("p.note", "To find the build that brought it:"), commandBlock(command("bisect"))],
  );
}

// Every change, case by case: of time, memory or output, and leaks and failures.

const ROWS_PER_GROUP = 5;
const GROUPS_PER_PAGE = 15;
const STEPS_PER_PAGE = 50;
// By its name in an address: a measure's title, and its kinds of step.
const MEASURES = {
  "": ["Time", ["time"]],
  memory: ["Memory", ["memory"]],
  outputs: ["Outputs", []],
  leaks: ["Leaks", ["leak"]],
  failures: ["Failures", ["fails", "recovers"]],
  conflicts: ["Conflicts", ["conflict"]],
};

async function changesPage(series, params) {
  const measure = Object.hasOwn(MEASURES, params.measure) ? params.measure : "";
  const [steps, filter] = await Promise.all([series.steps(), caseFilter(series, params)]);
  const measures = Object.entries(MEASURES).filter(([name]) => name !== "conflicts" || name === measure || steps.some((step) => step.kind === "conflict"));
  const own = steps.filter((step) => MEASURES[measure][1].includes(step.kind));
  const matching = matchingSteps(series, own, filter, params);
  const gains = matching.filter((step) => !step.worse);
  const showsGains = params.show === "gains" && ["", "memory", "failures"].includes(measure);
  const isFault = Object.hasOwn(FAULT_LISTS, measure);
  const faults = isFault ? (await series.faults())[measure] : [];
  const losses = isFault ? matchingFaults(series, measure, faults, filter, params) : matching.filter((step) => step.worse || measure === "conflicts");
  const rows = showsGains ? gains : losses;
  const listsFaults = isFault && !showsGains;
  const [title, lead] = changesHeading(measure, showsGains);
  const builds = [...own, ...faults].map((row) => row.after);
  const ranked = params.view === "ranked";
  const orders = tabs("Order", [
    ["By build", hrefWith({ view: null }), !ranked],
    ["One ranking", hrefWith({ view: "ranked" }), ranked],
  ]);
  const sides =
    measure === "failures"
      ? directionTabs(losses.length, gains.length, params, ["Began to fail", "Repaired"])
      : ["", "memory"].includes(measure)
        ? directionTabs(losses.length, gains.length, params)
        : h("p.total", counted(rows.length, FAULT_LISTS[measure]?.[1] ?? "conflict"));
  const incident = params.incident && (await series.incidents()).find((one) => one.id === params.incident);
  return {
    title,
    content: [
      h("div.toolbar", heading(title, lead), tabs("Measure", measures.map(([name, [text]]) => [text, hrefWith({ measure: name, show: null, incident: null }), name === measure]))),
      h("div.toolbar", sides, !listsFaults && orders),
      h("div.filters", historyFilters(series, builds, params, !["outputs", "conflicts"].includes(measure)), caseFilters([...own, ...faults].map((row) => row.case), params)),
      filter.note,
      incident && h("p.note", "Only the cases of ", h("a", { href: incidentHref(incident) }, incident.title), ". ", h("a", { href: hrefWith({ incident: null }) }, "Show all"), "."),
      !rows.length ? noChanges(series, own.length + faults.length) : listsFaults ? faultList(series, measure, rows, params) : changeLists(series, rows, params),
    ],
  };
}

function changesHeading(measure, showsGains) {
  if (measure === "conflicts") return ["Conflicts", "Each is a case whose measurements point opposite ways. It counts as neither slower nor faster."];
  if (measure === "failures" && showsGains) return ["Repairs", "Each is a case that stopped failing."];
  if (Object.hasOwn(FAULT_LISTS, measure)) return [FAULT_LISTS[measure][0], FAULT_LISTS[measure][2]];
  const lead = ["Each is one case that changed from one build to the next. ", h("a", { href: href("method") }, "How they are found"), "."];
  return [showsGains ? "Gains" : "Regressions", lead];
}

function matchingSteps(series, steps, filter, params) {
  const matching = steps.filter(
    (step) =>
      beganAsAsked(series, step, params) &&
      (!params.incident || step.incident === params.incident) &&
      (!params.state || step.kind === "conflict" || isPresent(step, params.branch) === (params.state === "present")) &&
      filter.passes(step.case),
  );
  return params.state === "present" ? matching.sort(mostLeftFirst(params.branch)) : matching;
}

function noChanges(series, unfiltered) {
  if (unfiltered) return emptyState("Nothing matches. ", h("a", { href: unfilteredHref() }, "Clear the filters"), ".");
  if (series.builds.some((build) => build.parent)) return emptyState("These results hold none.");
  return emptyState("No stored build descends from another, so there is no change to show. ", h("code", "mxbench run ALL"), " records them all.");
}

function changeLists(series, steps, params) {
  const style = { today: params.state === "present", branch: params.branch };
  if (params.build || params.view === "ranked") {
    const [shown, pager] = paged(steps, STEPS_PER_PAGE, params);
    return [h("section.card.flush", params.build && groupHeader(steps, params), stepList(series, shown, style)), pager];
  }
  // The steps come largest first, and so do their groups.
  const [groups, pager] = paged([...grouped(steps, (step) => step.after)], GROUPS_PER_PAGE, params);
  const cards = groups.map(([build, own]) => {
    const all = h("a", { href: hrefWith({ build: build.name }) }, `All ${whole(own.length)} from ${build.label} →`);
    const list = stepList(series, own.slice(0, ROWS_PER_GROUP), style);
    return h("section.card.flush", groupHeader(own, params), list, own.length > ROWS_PER_GROUP && h("p.more", all));
  });
  return [cards, pager];
}

function groupHeader(steps, params) {
  // A case that did not run on the build before has a longer span than its group.
  const { before, after, candidates, worse, kind } = steps.reduce((best, step) => (step.candidates < best.candidates ? step : best));
  const operators = distinct(steps.map((step) => step.case.operator));
  const tally = `${counted(steps.length, kind === "conflict" ? "conflict" : worse ? "regression" : "gain")} in ${counted(operators.length, "operator")}`;
  const incidents = steps.some((step) => step.incident) && h("a", { href: href("incidents", { ...params, page: null, view: null, build: after.name }) }, "As incidents");
  return h(
    "header.group",
    h("h2", after.label, after.subject && [" ", h("span.soft", after.subject)]),
    h("p", joined([tally, `on ${branchWords(after)}`, `after ${before.label}`, after.date, incidents, upstreamLink(before, after, candidates)], " · ")),
    buildChanges(before, after),
  );
}

// Any two builds, case by case.

const ROWS_PER_PAGE = 100;
// A filter beside the verdicts: the cases behind a mean or a median.
const TIMED = "timed on both";
// Each column's key in the address, its title, what it sorts by, and whether it holds numbers.
const COMPARE_COLUMNS = [
  ["operator", "Operator", (row) => row.case.operator.toLowerCase(), false],
  ["case", "Case", (row) => row.case.label, false],
  ["base", "Base", (row) => row.base?.seconds, true],
  ["new", "New", (row) => row.next?.seconds, true],
  ["ratio", "New / base", (row) => row.ratio, true],
  ["verdict", "Verdict", (row) => Object.values(VERDICTS).indexOf(row.verdict), false],
  ["memory", "Peak memory", (row) => (row.base?.bytes && row.next?.bytes ? row.next.bytes / row.base.bytes : undefined), true],
];

async function comparePage(series, params) {
  if (series.measured.length < 2) {
    return { title: "Compare", content: heading("Compare two builds", "These results have values for fewer than two builds.") };
  }
  const usual = series.headlinePair();
  const [base, next] = [params.base, params.new].map((name, side) => (name ? series.build(name) : usual[side]));
  if (!base?.measured || !next?.measured) return notFound("These results have no values for that build.");
  const [cases, judged, filter] = await Promise.all([series.cases(), compareBuilds(series, base, next), caseFilter(series, params)]);
  const builds = series.measured.map((build) => [build.name, `${build.label} (${branchWords(build)})`]);
  const menus = [
    choice("base", "Base", builds, base.name),
    h("a.button", { id: "swap", href: hrefWith({ base: next.name, new: base.name }) }, "⇄ Swap"),
    choice("new", "New", builds, next.name),
  ];
  const title = `${next.label} against ${base.label}`;
  if (!judged) {
    const why = base === next ? "Choose two different builds." : "With this many builds, verdicts are published only for neighbours and the latest ones. This measures the two:";
    const command = base !== next && commandBlock(`mxbench compare ${base.ref} ${next.ref} ${series.options}`.trim());
    return { title, content: [heading(title, why), h("div.filters.pair", menus), command] };
  }
  const matching = judged.map((row, index) => row && { ...row, case: cases[index] }).filter((row) => row && filter.passes(row.case));
  const column = COMPARE_COLUMNS.find(([key]) => key === params.sort) ?? COMPARE_COLUMNS[4];
  const rising = params.order === "up";
  const rows = sortedRows(matching.filter((row) => !params.verdict || (params.verdict === TIMED ? row.ratio : row.verdict === params.verdict)), column[2], rising);
  const [shown, pager] = paged(rows, ROWS_PER_PAGE, params);
  const tally = Object.values(VERDICTS).filter((verdict, index) => index < 3 || countOf(matching, verdict));
  const head = COMPARE_COLUMNS.map((one) => sortingHeader(one, one === column, rising, { base: base.label, new: next.label }[one[0]]));
  const differences = buildChanges(base, next);
  const download = h("button.button.last", { type: "button", onclick: () => downloadComparison(rows, base, next) }, "Download CSV");
  return {
    title,
    content: [
      heading(title, "From stored values: ", tally.map((v) => `${whole(countOf(matching, v))} ${v}`).join(", "), "."),
      h("div.filters.pair", menus, download),
      differences && h("p", differences),
      h("div.filters", choice("verdict", "Verdict", [["", "All"], ...Object.values(VERDICTS), TIMED], params.verdict), caseFilters(cases, params)),
      filter.note,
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
  const verdict = changed ? h(`b.${tone(row.ratio > 1)}`, `${arrow(row.ratio > 1)} ${ratioWords(row.ratio)}`) : h(`span.${["failed", "starts to leak"].includes(row.verdict) ? "worse" : "soft"}`, row.verdict);
  const peaks = [row.base?.bytes, row.next?.bytes].filter(Number.isFinite).map(byteSize);
  return h(
    "tr",
    h("td", h("a", { href: operatorHref(row.case) }, caseName(row.case))),
    h("td", h("span.case", row.case.label)),
    h("td.number", time(row.base)),
    h("td.number", time(row.next)),
    h("td.number", row.ratio && plainRatio(row.ratio), row.interval && h("small", { title: "95% interval" }, row.interval.map(plainRatio).join("–"))),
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
  const counts = series?.ranked.map((build) => [build.label, ...["ok", "skipped", "failed"].map((status) => whole(build.counts[status] ?? 0))]);
  const failures = h("a", { href: href("changes", { measure: "failures" }) }, "cases that fail");
  return {
    title: "Coverage",
    content: [
      heading("Coverage", "The suite, held against every function that a build exports under ", h("code", "nd"), ", ", h("code", "np"), " and ", h("code", "npx"), "."),
      saved.length ? h("div.tiles", saved.map(([name, record]) => coverageCard(series?.build(name)?.label ?? name, record))) : absent,
      counts?.length &&
        section(
          series.ranked.length < series.measured.length ? "Cases on the latest builds" : "Cases on each build",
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

// One incident: what it hit, what is left of it, why, and what to do next.

const MEMBERS_SHOWN = 8;

async function incidentPage(series, params) {
  const [all, onBranch, steps, cases] = await Promise.all([series.incidents(), series.incidents(params.branch), series.steps(), series.cases()]);
  const { id } = all.find((one) => one.id === params.id) ?? all.find((one) => one.aliases.includes(params.id)) ?? {};
  const stored = [...onBranch, ...all].find((one) => one.id === id);
  if (!stored) return notFound("These results have no such incident.", null, ["incidents", "list of incidents"]);
  const incident = { ...stored, commands: allCommands(stored) };
  const { after, direction } = incident;
  const place = (step) => (step.case.index === incident.lead.case ? 0 : isPresent(step, incident.branch) ? 1 : 2);
  const members = steps.filter((step) => step.incident === id).sort((one, other) => place(one) - place(other));
  const lead = await series.withHistory(cases[incident.lead.case]);
  const leadStep = lead?.steps.find((step) => step.incident === incident.id);
  const show = direction === "faster" && "gains";
  const everyMember = h("a", { href: href("changes", { incident: incident.id, show, view: "ranked" }) }, `All ${whole(members.length)} cases →`);
  return {
    title: incident.title,
    twins: new Map(incident.elsewhere.filter((other) => other.incident).map((other) => [other.series, { id: other.incident }])),
    content: [
      backLink("incidents", { show }, "Incidents"),
      heading(incident.title, joined([`${counted(incident.cases, "case")} of ${counted(incident.operators.length, lead?.isModel ? "model" : "operator")}`, stepSpan(incident), after.date], " · ")),
      h(
        "div.halves",
        h("div.card", incidentFacts(incident, cases[incident.lead.case], leadStep)),
        lead &&
          h(
            "figure.card",
            h("figcaption", h("a", { href: operatorHref(lead) }, caseName(lead)), " ", h("span.case", lead.label)),
            historyChart(series, lead, "time", { ...largeChart(), stressed: leadStep }),
            series.measured.length && historyLegend(series),
          ),
      ),
      h("div.halves.even.close", !incident.fault && causePanel(incident, cases[incident.explained]), (incident.commit || !incident.fault) && commitPanels(incident, cases[incident.rankedFor])),
      incident.fixes.length && h("div.panels.close", incident.fixes.map(proofPanel)),
      incident.models.length && section("Models", "These whole models changed the same way in this build, and spend time in these operators.", incidentModels(incident)),
      incidentCommands(incident),
      incident.fault && section("Cases", "Each one's page tells what goes wrong.", h("div.card", h("ul.leads", incident.faulty.map((index) => h("li", h("a", { href: operatorHref(cases[index]) }, caseName(cases[index])), " ", h("span.case", cases[index].label)))))),
      !incident.fault && section("Cases", "With the size that each change had when it came.", h("div.card.flush", stepList(series, members.slice(0, MEMBERS_SHOWN)), members.length > MEMBERS_SHOWN && h("p.more", everyMember))),
    ],
  };
}

/** The data holds once the arguments that three commands share. */
function allCommands({ commands, fault }) {
  const withVerb = (verb) => commands.compare?.replace("compare", verb);
  return fault ? commands : { ...commands, explain: withVerb("explain"), bisect: withVerb("bisect") };
}

function incidentFacts(incident, lead, leadStep) {
  const { before, after, ratio, typical, basis, cases } = incident;
  const operators = distinct([lead.operator, ...incident.operators]);
  const worse = incident.direction === "slower";
  const today = incident.today.map((on) => h("div", standingToday(on), cases > 1 && on.cases && h("span.soft", ` (${whole(on.cases)} of ${counted(cases, "case")})`), on.tip && tipLine(on.tip)));
  const link = (path) => h("a", { href: href("operator", { name: path }) }, operatorName(path));
  const names = [joined(operators.slice(0, 6).map(link), ", "), operators.length > 6 && disclosure(`${operators.length - 6} more`, () => joined(operators.slice(6).map(link), ", "))];
  return facts([
    [cases > 1 ? "Lead case" : "Case", [caseName(lead), " ", h("span.case", lead.label)]],
    ["State", incidentState(incident)],
    incident.kind === "creep" && ["Creep", "The change built up over this range of builds. No one of them made it."],
    !incident.fault && [
      "At first",
      [
        h(`b.${tone(worse)}`, `${arrow(worse)} ${ratioWords(incident.lead.ratio)}`),
        leadStep?.seconds && [", ", h("span.tight", `from ${leadStep.seconds.map(duration).join(" to ")}`)],
        cases > 1 && h("div.soft", `Of all its cases, the largest was ${ratioWords(ratio)}, and the median one ${times(typical)}.`),
        leadStep?.conflict && h("div.caution", leadStep.conflict),
      ],
    ],
    ["Today", today.length && today],
    ["Hit", names],
    [BASES[basis][0], BASES[basis][1]],
    ["Other results", incident.elsewhere.length && incident.elsewhere.map((other) => elsewhereLine(other))],
    ["Built differently", chips(incident.differences)],
    ["Source", upstreamLink(before, after, leadStep?.candidates)],
  ]);
}

function tipLine({ commit, cases, of }) {
  return h("div.soft", "Up to its real tip, ", hashLink(commit), `, it is not undone in ${whole(cases)} of ${counted(of, "case")}.`);
}

function elsewhereLine({ series: name, incident: id, same, of, ratio }) {
  const about = site.series.find((one) => one.name === name);
  const words = about ? seriesWords(about) : name;
  const verdict = same ? `the same change in ${whole(same)} of ${counted(of, "case")}` : `not seen in ${counted(of, "case")}`;
  return h("div", id ? h("a", { href: href("incident", { series: name, id }) }, words) : words, `: ${verdict}`, same && ratio && h("span.soft", `; the lead case is ${ratioWords(ratio)} there`));
}

function incidentModels({ models }) {
  const since = ([branch, ratio]) => h("div", `Real ${branch}, since the last wheel: ${ratio === 1 ? "unchanged" : ratioWords(ratio)}`);
  const rows = models.map(({ case: item, ratio, atTips = {} }) =>
    h("li.step", h("div.magnitude", stepSize({ kind: "time", worse: ratio > 1, ratio })), h("a.subject", { href: operatorHref(item) }, h("span", caseName(item)), h("span.case", item.label)), h("div.soft", Object.entries(atTips).map(since))),
  );
  return h("div.card.flush", h("ol.steps", rows));
}

/** A command that a panel above offers already is left out. */
function incidentCommands({ id, direction, state, explained, rankedFor, commit, commands }) {
  if (!commands.compare) return section("Go on from here", "The suite does not have this case, so no command selects it.");
  const offers = [
    ["Reproduce it", commands.compare],
    explained !== null && ["Run the experiments", commands.explain],
    rankedFor !== null && !commit && ["Rank the commits", commands.suspects],
    !commit && ["Bisect it", commands.bisect],
    !commit && ["Prove its commit", commands.prove],
    direction === "slower" && state === "open" && ["Accept its cost", `mxbench incidents ${id} --accept REASON`],
  ];
  const rows = offers.filter((offer) => offer?.[1]).map(([purpose, command]) => [purpose, commandBlock(command)]);
  return section("Go on from here", "Run these in the workspace. The size of a change depends on the CPU.", facts(rows, "commands"));
}

// Incidents: the changes that share a build and a cause.

const INCIDENTS_PER_PAGE = 30;
const FAULT_WORDS = { failure: "Fails", leak: "Leaks", output: "Other output" };
const STATES = new Map([["open", "Open"], ["accepted", "Accepted"], ["fixed", "Fixed"]]);

function incidentHref({ id, branch }) {
  return href("incident", { id, branch });
}

/** What is left of its lead case, or the first size if nothing is. */
function incidentSize({ direction, fault, lead: { ratio, left } }) {
  if (fault) return h("div.magnitude", h(`span.size.${left ? "worse" : "soft"}`, FAULT_WORDS[fault]), !left && h("small", "at the time"));
  const worse = direction === "slower";
  const when = !left ? "at the time" : times(left) !== times(ratio) && todayWords(left, ratio);
  return h("div.magnitude", h(`span.size.${left ? tone(worse) : "soft"}`, `${arrow(worse)} ${ratioWords(left ?? ratio)}`), when && h("small", when));
}

/** A fault has the ratio 1, and no size. */
function standingToday({ branch, words, ratio, tip }) {
  return [h("b", branch), `: ${words}`, ratio && (ratio === 1 ? " there" : ` ${ratioWords(ratio)}`), tip?.state && `, ${tip.state} at the real tip`];
}

/** Nothing for a gain. A fix may be a commit or a wheel. */
function incidentState({ direction, state, reason, fixed_by: fix }) {
  const by = fix && [state === "fixed" ? " by " : " with a fix in ", /^[0-9a-f]{40,}$/.test(fix) ? hashLink(fix) : fix];
  return direction === "slower" && h("span.state", h(`span.badge.${state}`, STATES.get(state)), by, state === "accepted" && ` ${reason}`);
}

function incidentRow(incident) {
  const models = distinct(incident.models.map((one) => one.case.operator));
  const machines = distinct(incident.elsewhere.filter((other) => other.same).map((other) => other.machine));
  return h(
    "li.incident",
    incidentSize(incident),
    h(
      "div.about",
      h("a.title", { href: incidentHref(incident) }, incident.title),
      h("p.today", joined([incidentState(incident), ...incident.today.map(standingToday)], " · ")),
      h("p", joined([counted(incident.cases, "case"), stepSpan(incident), models.length && ["models: ", h("b", models.join(", "))], machines.length && `seen on ${machines.join(", ")} too`], " · ")),
    ),
    h("div.origin", evidenceBadges(incident)),
  );
}

function incidentList(incidents) {
  return h("ol.incidents", incidents.map(incidentRow));
}

/** What its row shows beside its cases, for the text filter. */
function incidentText(incident) {
  const badges = evidenceBadges(incident).filter(Boolean).map((badge) => badge.textContent);
  return [incident.title, incident.id, incident.commit, incident.reason, incident.after.subject, ...badges].join(" ");
}

/** A section of another page. It is left out if there are none. */
function incidentSection(title, incidents) {
  const [first, rest] = [incidents.slice(0, 3), incidents.slice(3)];
  const more = rest.length && h("div.more", disclosure(`${rest.length} more`, () => incidentList(rest)));
  return incidents.length && section(title, null, h("div.card.flush", incidentList(first), more));
}

async function incidentsPage(series, params) {
  const [all, cases] = await Promise.all([series.incidents(params.branch), series.cases()]);
  const texts = new Map(params.q ? all.map((incident) => [incident, incidentText(incident)]) : []);
  const filter = await caseFilter(series, params, [...texts.values()]);
  const members = filter.isSet && grouped(await series.steps(), (step) => step.incident);
  const hasCase = (incident) => [...(members.get(incident.id) ?? incident.faulty.map((index) => ({ case: cases[index] }))), ...incident.models].some((one) => filter.passes(one.case, texts.get(incident)));
  const matching = all.filter(
    (incident) =>
      beganAsAsked(series, incident, params) &&
      (!params.state || (STATES.has(params.state) ? incident.state === params.state : incident.present === (params.state === "present"))) &&
      (!params.least || factor(incident.ratio) >= Number(params.least)) &&
      (!params.evidence || EVIDENCE_FILTERS.get(params.evidence)?.[1](incident)) &&
      (!filter.isSet || hasCase(incident)),
  );
  const direction = params.show === "gains" ? "faster" : "slower";
  const sided = (side) => matching.filter((incident) => incident.direction === side);
  const [shown, pager] = paged(sided(direction), INCIDENTS_PER_PAGE, params);
  const reset = h("a", { href: unfilteredHref() }, "Clear the filters");
  return {
    title: "Incidents",
    content: [
      heading("Incidents", "Each gathers the changes that came with one build and seem to share a cause. The most harmful are first. The figures are those of the case that a title names first."),
      h("div.toolbar", directionTabs(sided("slower").length, sided("faster").length, params), evidenceLegend(shown), series.tips().length > 1 && h("a.button", { href: href("backports") }, "Gains to back-port →")),
      h(
        "div.filters",
        historyFilters(series, all.map((incident) => incident.after), params, true, [...STATES]),
        choice("least", "First size", [["", "All"], ...["1.5", "2", "4", "10"].map((size) => [size, `${size}× or more`])], params.least),
        choice("evidence", "Evidence", [["", "All"], ...[...EVIDENCE_FILTERS].map(([name, [text]]) => [name, text])], params.evidence),
        caseFilters(cases, params, "Operator, model, cause or commit"),
      ),
      filter.note,
      shown.length ? h("div.card.flush", incidentList(shown)) : emptyState(all.length || params.branch ? ["No incident matches. ", reset, "."] : "These results hold no incident."),
      pager,
    ],
  };
}

// How the figures were taken, and how far to trust them.

function methodPage(series) {
  const { leastUnpairedStep, threshold, falseDiscoveryRate } = site.rules;
  const prose = h(
    "div.prose",
    h("h2", "Measuring"),
    h("p", "A time is one call of the operator, or one backward pass, or one call or training step of a model, with the wait for MXNet's engine. It includes some tens of µs of call overhead. Peak memory is what one forward call allocates."),
    h("p", "A machine's speed drifts by tens of percent within seconds. So the builds take turns, in samples of about a millisecond, and the drift that they share cancels out. Both ", h("code", "asv run"), " and ", h("code", "mxbench run"), " measure this way."),
    h("p", "Each process has a bias of its own too, so the unit of evidence is a generation: one fresh process for each build. It gives the mean cost of a call, which includes whatever only some calls pay. A value is the median of several generations."),
    h("h2", "What counts as a change"),
    h("p", "Each build is held against the nearest earlier one that ran the case, by the rule of ", h("code", "mxbench compare"), ". A change of time or of memory is listed if:"),
    h(
      "ul",
      h("li", `it is ${percent(threshold)} or more;`),
      h("li", `its generations agree so well that at most ${percent(falseDiscoveryRate)} of the changes listed for the two builds are expected to lie within half of that.`),
    ),
    h("p", "The whole series is searched too, for a step between noisy builds and for creep: a change that builds up over many. Such a figure pools the builds on either side."),
    h("p", "Smaller and noisier changes are left out, so the list is not complete. The overview, Changes, Compare and asv's list of regressions all count by this one rule."),
    h("p", "A ratio and the times beside it come from one measurement. If a second one gives another size, the change says so. If it shows no change, or the opposite one, the case is listed as a conflict."),
    facts(Object.keys(BASES).map((basis) => [basisBadge({ basis }), BASES[basis][1]])),
    h("p", `An unconfirmed change is listed from ${percent(leastUnpairedStep)} up, and has no interval.`),
    h("h2", "Incidents"),
    h("p", "An incident gathers the changes that came with one build and seem to share a cause. In doubt, two stay two. It is led by the case that keeps most of the change today. Its harm grows with what is left of it today, and with the operators and, above all, the models that it hits. What is known of its origin is of three kinds:"),
    facts(Object.entries(EVIDENCE).map(([kind, [, , meaning]]) => [evidenceBadge(kind), meaning])),
    h("p", "A figure holds for the machine that gave it. oneDNN and OpenBLAS choose their kernels by CPU, and many changes come from how a wheel was built, not from MXNet's code."),
  );
  return {
    title: "Method",
    content: [
      heading("Method", "How the figures were taken, and how far to trust them."),
      h("div.halves", prose, series && h("div", falseAlarms(series), machineFacts(series))),
      series && section(series.ranked.length < series.measured.length ? "The latest builds" : "Builds", null, buildTable(series)),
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

function machineFacts({ machine, hardware, description, date, overview }) {
  return h(
    "section.card",
    h("h2", "This machine"),
    facts([
      ["Name", machine],
      ["CPU", hardware.cpu],
      ["Cores", hardware.num_cpu],
      ["Memory", hardware.ram],
      ["System", [hardware.os, hardware.arch].filter(Boolean).join(" ")],
      ["Settings", description],
      ["Last measured", date],
      ["Left out", overview.outdated && `${counted(overview.outdated, "value")} from other versions of their benchmarks`],
    ]),
  );
}

function buildTable(series) {
  const rows = series.ranked.map((build) => [
    [h("b", build.label), build.subject && h("div.soft", build.subject)],
    h("span.tight", branchWords(build)),
    h("span.tight", build.date),
    build.upstream && hashLink(build.upstream),
    build.parent && buildChanges(build.parent, build),
  ]);
  return table("Builds", ["Build", "Branch", "Date", "Upstream commit", "Built differently from the one before"], rows);
}

// One model: its history, the builds ranked for it, and the operators that its time went to.

const PASS_WORDS = { forward: "Inference", train: "Training" };
const STANDING_WORDS = "★ marks the fastest and those level with it, and ? a gap too noisy to be sure of.";

function passTabs(passes, current) {
  return passes.length > 1 && tabs("Pass", passes.map((pass) => [PASS_WORDS[pass], hrefWith({ pass: pass === "train" && pass }), pass === current]));
}

/** What tells a case from the others of its model: the mode, and the inputs too if they differ. */
function caseVariant(item, cases) {
  return cases.some((other) => other.mode === item.mode && other.label !== item.label) ? item.label : item.mode;
}

async function modelPage(series, params) {
  const [model, incidents] = await Promise.all([series.model(params.name), series.incidents()]);
  if (!model) return notFound(`These results have no model ${params.name ?? ""}.`, null, ["releases", "models that were measured"]);
  const passes = distinct(model.cases.map((one) => one.pass));
  const pass = passes.includes(params.pass ?? "forward") ? (params.pass ?? "forward") : passes[0];
  const cases = model.cases.filter((one) => one.pass === pass);
  const item = cases.find((one) => one.label === params.case) ?? cases.find((one) => one.mode === (params.mode ?? "hybrid")) ?? cases[0];
  const variants = cases.map((one) => [caseVariant(one, cases), hrefWith({ case: one.label, mode: null }), one === item]);
  const own = incidents.filter((incident) => incident.models.some((one) => one.case.index === item.index) || item.steps.some((step) => step.incident === incident.id));
  const steps = [...item.steps].sort((one, other) => other.after.index - one.after.index);
  const [base, next] = series.headlinePair();
  const command = base !== next && series.command("compare", base, next, item);
  return {
    title: model.path,
    content: [
      backLink("releases", { pass: pass === "train" && pass }, "All models"),
      h("div.toolbar", heading(model.path, h("span.case", item.label), ` · ${PASS_WORDS[pass].toLowerCase()}`), h("div.buttons.flat", passTabs(passes, pass), tabs("Mode", variants))),
      h(
        "div.halves",
        h(
          "figure.card",
          h("figcaption", pass === "train" ? "Time of a training step" : "Time of a call"),
          historyChart(series, item, "time", largeChart()),
          series.measured.length && [historyLegend(series), disclosure("Values", () => historyTable(series, [["Time", item, "time"], pass === "forward" && ["Peak memory", item, "memory"]].filter(Boolean)))],
        ),
        item.ranking.length && h("figure.card", h("figcaption", `The builds, fastest first. ${STANDING_WORDS}`), rankingBars(series, item)),
      ),
      profileSection(series, item),
      await faultSections(series, model.path),
      incidentSection("Incidents", own),
      steps.length && section("Changes", null, h("div.card.flush", stepList(series, steps))),
      command && section("Measure it", "Run this in the workspace.", commandBlock(command)),
    ],
  };
}

/** The builds that have no place in a case's ranking for being at fault, each with a word for it. */
function faultyBuilds(series, { points }) {
  const word = (point) => (point?.leaked ? "leaks" : point?.status === "failed" && "fails");
  return new Map(series.ranked.map((build) => [build, word(points[build.index])]).filter(([, fault]) => fault));
}

function rankingBars(series, item) {
  const { ranking, points } = item;
  const most = ranking.at(-1).ratio;
  const marks = { best: " ★", unclear: " ?" };
  const rows = ranking.map(({ build, ratio, standing }, index) =>
    h(
      standing === "best" ? "tr.own" : "tr",
      h("th", { scope: "row" }, build.label, marks[standing]),
      h("td.track", h("span", { style: `width:${(100 * ratio) / most}%` })),
      h("td.number", duration(points[build.index].seconds)),
      h("td.number.soft", index ? times(ratio) : "fastest"),
    ),
  );
  const faulty = [...faultyBuilds(series, item)].map(([build, fault]) => `${build.label} ${fault}`);
  return [h("table.bars.ranking", h("tbody", rows)), faulty.length && h("p.caution", `Not ranked: ${faulty.join(", ")}.`)];
}

// One operator: each case over the builds, and the operator beside its counterparts.

async function operatorPage(series, params) {
  const operator = await series.operator(params.name);
  if (!operator) return (await series.model(params.name)) ? modelPage(series, params) : absentOperator(series, params.name ?? "");
  const { path, aliases, siblings, cases, category } = operator;
  const steps = cases.flatMap((item) => item.steps);
  const lasting = steps.filter((step) => step.worse && isPresent(step)).sort(mostLeftFirst());
  const [incidents, faults] = await Promise.all([series.incidents(), faultSections(series, path)]);
  const own = incidents.filter((incident) => lasting.some((step) => step.incident === incident.id));
  const pairs = [...grouped(cases, (item) => JSON.stringify([item.category, item.label])).values()];
  const family = [path, ...siblings].sort().map((one) => [one, href("operator", { name: one }), one === path]);
  const about = [
    h("a", { href: href("operators", { category }) }, category),
    counted(pairs.length, "case"),
    aliases.length && ["also called ", joined(aliases.map((alias) => h("code", alias)), ", ")],
    h("a", { href: href("releases", { ops: path }) }, "rank the releases"),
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
            stepList(series, lasting.slice(0, 3), { today: true }),
            lasting.length > 3 && h("div.more", disclosure(`${lasting.length - 3} more`, () => stepList(series, lasting.slice(3), { today: true }))),
          ),
        ),
      incidentSection("Their incidents", own),
      faults,
      section("History", null, series.measured.length && historyLegend(series), cards),
      apiSection(series, operator),
    ],
  };
}

async function absentOperator(series, name) {
  const hits = name ? searchNames(await searchableNames(series), name).slice(0, MOST_SUGGESTIONS) : [];
  const [best] = hits;
  if (best?.entry.reason && !best.near && best.rank <= WHOLE_NAME) {
    const { path, reason } = best.entry;
    return { title: path, content: [heading(operatorName(path), `It has no cases: ${reason}.`), h("p", h("a", { href: href("coverage") }, "What the suite covers"))] };
  }
  return notFound(`These results have no operator ${name}.`, hits.length && h("section.card", h("h2", "The nearest names"), hitList(hits)));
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

/** Ratios only: the history above has the case's one time. */
function apiBars(series, { path }, row) {
  // A view moves no data, so no ratio against it means anything.
  const isView = (name) => row.views?.includes(name);
  const timed = Object.entries(row.seconds);
  const ratios = timed.filter(([name, ratio]) => ratio && !isView(name)).map(([, ratio]) => ratio);
  const [least, most] = [Math.min(...ratios), Math.max(...ratios)];
  const bars = timed.map(([name, ratio]) =>
    h(
      name === path ? "tr.own" : "tr",
      h("th", { scope: "row" }, operatorName(name)),
      h("td.track", isView(name) ? "a view: no data is moved" : !ratio ? "does not run" : h("span", { style: `width:${(100 * ratio) / most}%` })),
      h("td.number", ratio && !isView(name) && ratios.length > 1 && (ratio === least ? "fastest" : times(ratio / least))),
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
  const inCategory = (params.q ? await searchableNames(series) : all).filter((entry) => !params.category || entry.category === params.category);
  const found = params.q ? searchNames(inCategory, params.q) : inCategory.map((entry) => ({ entry }));
  const groups = params.q
    ? [[found[0]?.near ? "No such name. The nearest" : "Best match first", found]]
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
      found.length ? groups.map(([title, hits]) => h("section.card", h("h2", title), hitList(hits))) : emptyState("No operator matches."),
    ],
  };
}

// The first page: what happened to the models, and the incidents that are still present.

async function overviewPage(series) {
  const [base, next] = series.headlinePair();
  const compared = series.measured.length > 1 && (await compareBuilds(series, base, next));
  const { faults, lasting } = series.overview;
  const timed = (compared || []).filter((row) => row?.ratio);
  const models = compared ? modelComparisons(series, compared) : [];
  const hero = timed.length ? headline(series, timed, models) : plainHeadline(series);
  // The tips of two branches, with nothing else, have no step between them.
  const hasHistory = series.measured.some((build) => build.parent);
  if (!hasHistory && !lasting) return { content: [hero, compared && (await largestDifferences(series, compared)), faultCounts(faults)] };
  const heatNote = `Time against the build before, as a geometric mean. A cell leads to its cases.${series.ranked.length < series.measured.length ? " Only the latest builds with a change are shown." : ""}`;
  const heat = hasHistory && section("Where each build moved", heatNote, heatMap(series));
  return { content: [hero, presentIncidents(series), provenCommits(series), h("div.columns", heat, h("div", faultCounts(faults), models.length && section("All cases", null, ratioFigure(series, timed, 350))))] };
}

/** The cases of each whole model. */
function wholeModels(series) {
  return [...grouped([...series.modelCases.values()].filter((item) => item.kind === "model"), (item) => item.operator).values()];
}

/** For each model that both builds ran, its cases with their rows of the comparison. */
function modelComparisons(series, compared) {
  const all = wholeModels(series).map((cases) => cases.map((item) => ({ ...compared[item.index], case: item })));
  return all.filter((rows) => rows.some((row) => row.ratio));
}

function scopeWords(series) {
  const models = wholeModels(series).length;
  const { operators, cases } = series.overview;
  return `${counted(cases, "case")} of ${[models && counted(models, "model"), (operators || !models) && counted(operators, "operator")].filter(Boolean).join(" and ")}`;
}

function plainHeadline(series) {
  const [base, next] = series.headlinePair();
  if (series.measured.length > 1) return heading(["No case has a time on both ", buildTitle(next), " and ", buildTitle(base)], `${scopeWords(series)}.`);
  const title = series.measured.length ? `Only ${series.measured[0].label} is measured so far` : "Only bisections are stored so far";
  const advice = ["Record more builds with ", h("code", "mxbench run ALL"), " to see what changed."];
  return heading(title, h("a", { href: href("operators") }, scopeWords(series)), ". ", advice);
}

function headline(series, rows, models) {
  const [base, next] = series.headlinePair();
  const count = (verdict, order) => {
    const number = countOf(rows, verdict);
    const text = `${verdict} in ${verdict === "slower" ? counted(number, "case") : whole(number)}`;
    return h(`a.${tone(verdict === "slower")}`, { href: href("compare", { base: base.name, new: next.name, verdict, order }) }, text);
  };
  const tally = [count("slower"), " and ", count("faster", "up"), "."];
  const median = medianRatio(rows);
  const unpaired = rows.filter((row) => !row.paired).length;
  const { present } = series.overview;
  const other = !series.modelNames.length && seriesWithModels();
  const modelsThatAre = (verdict) => models.filter((own) => countOf(own, verdict)).length;
  const modelTally = [" runs ", h("span.worse.tight", `${modelsThatAre("slower")} of ${counted(models.length, "model")} slower`), " in some mode, and ", h("span.better.tight", `${modelsThatAre("faster")} faster`), "."];
  return h(
    "div.hero",
    h(
      "div",
      h("p.eyebrow", `${scopeWords(series)} on ${counted(series.measured.length, "build")} · ${series.description}`),
      h("h1", "Against ", buildTitle(base), ", ", buildTitle(next), models.length ? modelTally : [" is ", tally]),
      h(
        "p.lead",
        models.length && ["In all, it is ", tally, " "],
        `Of the ${counted(rows.length, "case")} that both run, the median one is `,
        factor(median) < 1.005 ? "unchanged." : `${ratioWords(median)}.`,
        unpaired && [" ", h("span.badge.unpaired", { title: BASES.unpaired[1] }, `? ${whole(unpaired)} unconfirmed`)],
      ),
      h(
        "p.buttons",
        h("a.button.primary", { href: href("releases") }, "Choose a release"),
        present && h("a.button", { href: href("incidents", { state: "present" }) }, `${counted(present, "incident")} still present`),
        h("a.button", { href: href("compare", { base: base.name, new: next.name }) }, "Compare"),
      ),
      other && h("p", "These results have no models. See ", h("a", { href: href("", { series: other.name }) }, `the models on ${seriesWords(other)}`), "."),
    ),
    models.length ? modelFigure(base, next, models) : ratioFigure(series, rows, innerWidth < 600 ? 350 : 540),
  );
}

function ratioFigure(series, rows, width) {
  const [base, next] = series.headlinePair();
  return h("figure.card", h("figcaption", `Cases by their time on ${next.label} over that on ${base.label}`), ratioChart(rows, width));
}

function modelFigure(base, next, models) {
  const present = (field) => distinct(models.flat().map((row) => row.case[field]));
  const [passes, modes] = [Object.keys(PASS_WORDS).filter((pass) => present("pass").includes(pass)), present("mode")];
  const modesOf = (pass) => modes.filter((mode) => models.flat().some((row) => row.case.pass === pass && row.case.mode === mode));
  const cell = (row) => {
    if (!row?.verdict) return h("td.void", h("span", "–"));
    const changed = ["slower", "faster"].includes(row.verdict);
    const meaning = `${row.case.operator}, ${row.case.mode}: ${changed ? ratioWords(row.ratio) : row.verdict}${row.ratio ? `, from ${duration(row.base.seconds)} to ${duration(row.next.seconds)}` : ""}`;
    const text = changed ? `${arrow(row.ratio > 1)}${decimals(factor(row.ratio))}${row.paired ? "" : "?"}` : ({ "no clear change": "≈", "only on one": "–", conflicting: "?", failed: "fails", "starts to leak": "leaks" }[row.verdict] ?? "·");
    return h(changed ? `td.${tone(row.ratio > 1)}${heatLevel(row.ratio)}` : ["failed", "starts to leak"].includes(row.verdict) ? "td.faulty" : "td.worse0", h("a", { href: operatorHref(row.case), title: meaning, "aria-label": meaning }, text));
  };
  const rows = models.map((own) => {
    const name = own[0].case.operator;
    const cells = passes.flatMap((pass) => modesOf(pass).map((mode) => cell(own.find((row) => row.case.pass === pass && row.case.mode === mode))));
    return h("tr", h("th", { scope: "row" }, h("a", { href: href("model", { name }) }, name)), cells);
  });
  const head = h(
    "thead",
    h("tr", h("td"), passes.map((pass) => h("th.branch.branch0", { colspan: modesOf(pass).length, scope: "colgroup" }, PASS_WORDS[pass]))),
    h("tr", h("td"), passes.map((pass) => modesOf(pass).map((mode) => h("th", { scope: "col" }, mode === "imperative" && innerWidth < 600 ? h("abbr", { title: mode }, "imp.") : mode)))),
  );
  return h(
    "figure.card",
    h("figcaption", `Models on ${next.label} against ${base.label}`),
    h("div.scroller.bare", heatTable(".models", head, h("tbody", rows))),
    h("ul.legend", h("li", h("span.worse", "▲"), "times slower"), h("li", h("span.better", "▼"), "times faster"), h("li", "≈ no clear change")),
  );
}

function presentIncidents(series) {
  const { incidents: rows, lasting, present } = series.overview;
  const incidents = rows.map((row) => series.asIncident(row));
  if (!incidents.length) return section("Incidents still present", null, emptyState("None in these results."));
  const cases = h("a", { href: href("changes", { state: "present", view: "ranked" }) }, `${counted(lasting, "regression")}, case by case →`);
  const all = h("a", { href: href("incidents", { state: "present" }) }, `All ${counted(present, "incident")} still present →`);
  const title = h("div.toolbar", h("div", h("h2", "Incidents still present"), h("p.note.flat", "Changes that share a build and a cause, the most harmful first.")), evidenceLegend(incidents));
  return h("section", title, h("div.card.flush", incidentList(incidents), h("p.more.apart", all, cases)));
}

function provenCommits(series) {
  const rows = series.overview.proven.map(({ id, title, commit, pull, partial, isFix }) => {
    const role = `${isFix ? "ended" : "made"}${partial ? " a part of" : ""}`;
    return h("li", evidenceBadge("proof", commit.slice(0, 8)), h("span.soft", joined([pull && `#${pull}`, role], " · ")), h("a", { href: incidentHref({ id }) }, title));
  });
  return rows.length && section("Proven commits", "Each was compiled, and measured against its parent.", h("div.card", h("ul.proven", rows)));
}

function faultCounts(faults) {
  const links = Object.entries(FAULT_LISTS).map(([measure, [, noun]]) => {
    const count = faults[measure];
    return h("a.card", { href: href("changes", { measure }) }, h("b", whole(count)), ` ${noun}${count === 1 ? "" : "s"}`);
  });
  return section("Beyond speed", "On any of the builds.", h("div.counts", links));
}

/** In place of steps, where no stored build descends from another. */
async function largestDifferences(series, judged) {
  const [before, after] = series.headlinePair();
  const cases = await series.cases();
  const list = (verdict) => {
    const differences = judged.flatMap((row, index) => {
      if (row?.verdict !== verdict) return [];
      const [item, basis] = [cases[index], row.paired ? "paired" : "unpaired"];
      return { ...row, kind: "time", worse: row.ratio > 1, case: item, before, after, basis, persistence: [], left: {}, href: operatorHref(item) };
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

// Choosing a release: the builds ranked for each model.

async function releasesPage(series, params) {
  // Whole models are the better guide, so they lead even where only other results have them.
  const about = series.modelNames.length ? series : seriesWithModels();
  const forModels = about && params.for !== "operators" && !params.ops;
  const pass = params.pass === "train" ? "train" : "forward";
  const subjects = tabs("Subject", [
    ["For a model", href("releases"), forModels],
    ["For a set of operators", href("releases", { for: "operators" }), !forModels],
  ]);
  const command = ["mxbench model resnet18_v1 --on", distinct(series.headlinePair().map((build) => build.ref)).join(","), series.options].join(" ").trim();
  const note = "Operators hand each other layouts, so only the whole model tells. This takes a name from the model zoo, an exported graph, or a Python function.";
  return {
    title: "Choose a release",
    content: [
      heading("Choose a release", "Which build runs your work fastest."),
      about && h("div.toolbar", subjects, forModels && passTabs(["forward", "train"], pass)),
      forModels && about !== series && h("p.caution", `These results have no models, so the figures below are those of ${seriesWords(about)}.`),
      about && !forModels && (await modelAdvice(await Series.open(about))),
      forModels ? await modelRankings(await Series.open(about), pass) : await operatorRanking(series, params),
      series.measured.length && section("For your own model", note, commandBlock(command)),
    ],
  };
}

function starsOf(cases, build) {
  return cases.filter((item) => item.ranking.some((place) => place.build === build && place.standing === "best")).length;
}

/** Above a ranking by operators, which may well put last the build that runs models fastest. */
async function modelAdvice(series) {
  const cases = (await series.models()).flatMap((model) => model.cases).filter((item) => item.kind === "model" && item.pass === "forward");
  const most = Math.max(0, ...series.ranked.map((build) => starsOf(cases, build)));
  const best = series.ranked.filter((build) => starsOf(cases, build) === most);
  const link = h("a", { href: href("releases") }, "Rank the builds by model");
  return most && h("p.advice", "Whole models most often run fastest on ", h("b", buildLabels(best)), ". Operators by themselves can rank the builds otherwise. ", link, ".");
}

async function modelRankings(series, pass) {
  const models = await series.models();
  const part = (kind, title, note) => {
    const all = models.filter((model) => model.kind === kind).map((model) => model.cases.filter((item) => item.pass === pass));
    const groups = all.map((cases) => cases.filter((item) => item.ranking.length || faultyBuilds(series, item).size)).filter((cases) => cases.length);
    return groups.length && section(title, note, rankingMatrix(series, groups));
  };
  const parts = [
    part("model", "Models", `Each build's time over that of the fastest sound one. ${STANDING_WORDS}`),
    part("chain", "Chains of operators", "A few operators in a row, which show what the layout between them costs."),
  ];
  return parts.some(Boolean) ? parts : emptyState(`No model was measured in ${PASS_WORDS[pass].toLowerCase()}.`);
}

/** `groups` hold the cases of one model each. */
function rankingMatrix(series, groups) {
  const placeOf = (item, build) => item.ranking.find((one) => one.build === build);
  const cell = (item, build) => {
    const [place, fault] = [placeOf(item, build), faultyBuilds(series, item).get(build)];
    const title = `${build.label}: ${pointWords(item.points[build.index], "time")}`;
    if (!place) return h(fault ? "td.faulty" : "td.void", { title }, h("span", fault ?? "–"));
    const figure = decimals(place.ratio);
    const [style, text] = { best: ["best", `★ ${figure}`], unclear: ["worse0", `${figure}?`], slower: [`worse${heatLevel(place.ratio)}`, figure] }[place.standing];
    return h(`td.${style}`, { title }, h("span", text));
  };
  const row = (item, index, cases) => {
    const fastest = item.ranking[0]?.build;
    const name = h("a", { href: operatorHref(item) }, h(index ? "b.repeated" : "b", item.operator), " ", caseVariant(item, cases));
    const best = h("td.fastest", fastest && h("span", h("b", fastest.label), " ", h("span.soft", duration(item.points[fastest.index].seconds))));
    return h("tr", h("th", { scope: "row" }, name), best, series.ranked.map((build) => cell(item, build)));
  };
  const head = h("tr", h("td"), h("th.fastest", { scope: "col" }, "Fastest"), series.ranked.map((build) => h("th", { scope: "col" }, build.label, h("small", `★ ${starsOf(groups.flat(), build)}`))));
  return h("div.scroller.plain", heatTable(".matrix", h("thead", head), groups.map((cases) => h("tbody", cases.map(row)))));
}

// Keeping the visitor's place: across a redraw, and on coming back to a page.

const FOCUSABLE = "a, button, input, select, summary, [tabindex]";

/** What to restore when the visitor comes back. Elements are told by their order, since a view is always drawn alike. */
function currentPlace() {
  const main = byId("main");
  return {
    scroll: scrollY,
    open: [...main.querySelectorAll("details")].map((details) => details.open),
    focus: [...main.querySelectorAll(FOCUSABLE)].indexOf(document.activeElement),
  };
}

function restorePlace({ scroll, open, focus }) {
  const main = byId("main");
  // The collection is live, so it gains the disclosures that an opened one holds.
  const all = main.getElementsByTagName("details");
  for (let index = 0; index < all.length; index++) {
    all[index].open = Boolean(open[index]);
    if (open[index]) all[index].dispatchEvent(new Event("toggle"));
  }
  (main.querySelectorAll(FOCUSABLE)[focus] ?? main).focus({ preventScroll: true });
  scrollTo(0, scroll);
}

/**
 * Gives `container` new content, but leaves in the document the menu or field that is in use.
 * A new one would forget the letters typed so far. Returns whether there was such a control.
 * It keeps its old handlers, and so do its ancestors: they must read the view's state from the address.
 */
function replaceAroundControl(container, content) {
  const fresh = h("div", content);
  const control = document.activeElement;
  const successor = control.id && control.matches("input, select") && container.contains(control) && fresh.querySelector(`#${CSS.escape(control.id)}`);
  const pathTo = (node, root) => (node === root ? [] : [...pathTo(node.parentNode, root), node]);
  const [kept, twins] = successor ? [pathTo(control, container), pathTo(successor, fresh)] : [[], []];
  if (!successor || kept.length !== twins.length) {
    container.replaceChildren(...fresh.childNodes);
    return false;
  }
  kept.forEach((node, depth) => {
    const siblings = [...twins[depth].parentNode.childNodes];
    const at = siblings.indexOf(twins[depth]);
    for (const old of [...node.parentNode.childNodes]) if (old !== node) old.remove();
    node.before(...siblings.slice(0, at));
    node.after(...siblings.slice(at + 1));
  });
  if (control.matches("select")) control.value = successor.value;
  return true;
}

/** Leads to a list. If the visitor came from that page, it leads back there, filters and place included. */
function backLink(page, params, text) {
  const from = history.state?.from;
  if (!from || routeOf(from).page !== page) return h("p.eyebrow", h("a", { href: href(page, params) }, `← ${text}`));
  const onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    history.back();
  };
  return h("p.eyebrow", h("a", { href: from, onclick }, "← Back to the list"));
}

// Every view has an address: #/page?name=value.

function routeOf(hash) {
  const [, page, query] = hash.match(/^#?\/?([^?]*)\??(.*)$/);
  return { page, params: Object.fromEntries(new URLSearchParams(query)) };
}

function currentRoute() {
  return routeOf(location.hash);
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
  // The entry is a new one as to its place, but the visitor still came from the same page.
  history.replaceState({ from: history.state?.from }, "", hrefWith(changes));
  return draw();
}

/** Leaves all filters, and stays on the same tabs. */
function unfilteredHref() {
  const { page, params } = currentRoute();
  return href(page, { measure: params.measure, show: params.show, view: params.view });
}

/** The parameter that leads to a series from this page. */
function seriesParam(name) {
  return name === (currentRoute().params.series ?? site.series[0].name) ? {} : { series: name };
}

function operatorHref(item) {
  const own = { ...seriesParam(item.series), name: item.operator, case: item.label };
  return item.isModel ? href("model", { ...own, pass: item.pass === "train" && "train" }) : href("operator", own);
}

function stepHref({ case: item, after, kind }) {
  return href("change", { name: item.operator, benchmark: item.benchmark, case: item.label, build: after.name, kind });
}

// The search field: an operator or a model, by its name or an alias.

const MOST_SUGGESTIONS = 10;

function entryHref(entry) {
  return href(entry.isModel ? "model" : "operator", { ...(entry.elsewhere && { series: entry.elsewhere.name }), name: entry.path });
}

function hitWords({ entry, alias }) {
  return [
    operatorName(entry.path),
    alias && h("span.soft", ` as ${alias}`),
    entry.isModel && [" ", h("span.badge", "model")],
    entry.reason && h("small.soft.reason", `No cases: ${entry.reason}`),
    entry.elsewhere && h("small.soft.reason", `On ${seriesWords(entry.elsewhere)}`),
    entry.worst && [" ", h("small.worse", `▲${times(entry.worst)}`)],
  ];
}

function hitList(hits) {
  return h("ul.names", hits.map((hit) => h("li", h("a", { href: entryHref(hit.entry) }, hitWords(hit)))));
}

function installSearch() {
  const [input, list] = [byId("search"), byId("suggestions")];
  let hits = [];
  let active = 0;

  const draw = (open) => {
    const option = (hit, index) =>
      h("li", { id: `hit-${index}`, role: "option", "aria-selected": String(index === active), onclick: () => choose(hit) }, hitWords(hit));
    const caption = hits.length ? hits[0].near && "No such name. The nearest:" : "No operator or model matches";
    list.replaceChildren(...(caption ? [h("li.soft", { role: "presentation" }, caption)] : []), ...hits.map(option));
    list.hidden = !open;
    input.setAttribute("aria-expanded", open);
    if (open && hits.length) input.setAttribute("aria-activedescendant", `hit-${active}`);
    else input.removeAttribute("aria-activedescendant");
  };
  const find = async () => {
    const names = await searchableNames(await chosenSeries());
    hits = input.value.trim() ? searchNames(names, input.value).slice(0, MOST_SUGGESTIONS) : [];
  };
  const suggest = async () => {
    await find();
    active = 0;
    draw(Boolean(input.value.trim()) && document.activeElement === input);
  };
  const choose = (hit) => {
    input.value = "";
    input.blur();
    location.hash = entryHref(hit.entry);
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
  bisected: ["Measured twice", "A second measurement of the two builds, in fresh processes, confirmed it."],
  paired: ["Measured once", "The two builds took turns on one core, in several fresh processes."],
  unpaired: ["? Unconfirmed", "The builds were measured at different moments, so the machine's drift may be all of it."],
};

/** The ratios that are left of a step: on `branch`, or on each that still has it. */
function ratiosLeft(step, branch) {
  return Object.entries(step.left).filter(([name]) => !branch || name === branch).map(([, ratio]) => ratio);
}

function isPresent(step, branch) {
  return ratiosLeft(step, branch).length > 0;
}

function ratioLeft(step, branch) {
  return ratiosLeft(step, branch).sort((one, other) => stepFactor({ ratio: other }) - stepFactor({ ratio: one }))[0];
}

function mostLeftFirst(branch) {
  return (one, other) => largestFirst(one, other, (step) => stepFactor({ ratio: ratioLeft(step, branch) }));
}

function persistenceWords(step, kept) {
  return {
    present: step.kind === "recovers" ? "still works" : step.worse ? "still present" : "still holds",
    reduced: kept.ratio && `down to ${times(kept.ratio)} by ${kept.build?.label}`,
    undone: `${step.kind === "recovers" ? "fails again" : step.worse ? "fixed" : "lost"} in ${kept.build?.label}`,
    faded: `gone by ${kept.build?.label}`,
    gone: `does not run on ${kept.build?.label}`,
  }[kept.state];
}

function persistenceLines(step) {
  const outcomes = distinct(step.persistence.map((kept) => persistenceWords(step, kept)));
  return outcomes.length === 1 ? outcomes : step.persistence.map((kept) => `${kept.branch}: ${persistenceWords(step, kept)}`);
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
  return [operatorName(item.operator), item.pass !== "forward" && [" ", h("span.badge", item.pass === "train" ? "training" : item.pass)]];
}

function stepSize(step) {
  if (step.kind === "conflict") return h("span.size.soft", stepWords(step));
  return h(`span.size.${tone(step.worse)}`, `${arrow(step.worse)} ${stepWords(step)}`);
}

function stepSpan(step) {
  return `${step.before.label} → ${step.after.label}`;
}

/** The first size is told only where it differs by more than noise would. */
function todayWords(left, first) {
  return first && factor(left / first) >= 1 + site.rules.threshold ? `today; ${times(first)} at first` : "today";
}

/** With `today`, the size is what is left on `branch`, or on any: a list prints the figure that it is ordered by. */
function stepRow(series, step, { today, branch }) {
  const command = series.command("compare", step.before, step.after, step.case);
  const ratio = (today && ratioLeft(step, branch)) || step.ratio;
  const below =
    ratio && times(ratio) !== times(step.ratio ?? 1)
      ? h("small", todayWords(ratio, step.ratio))
      : step.leaked
        ? h("small", `${byteSize(step.leaked)} a call`)
        : step.interval && step.ratio && h("small", { title: "95% interval" }, intervalWords(step));
  const notes = [
    stepSpan(step),
    step.creep && h("span.badge", { title: "It built up over these builds, and no one of them made it." }, "creep"),
    ...persistenceLines(step),
    step.output && h("span.badge.notable", { title: step.output }, "output changed"),
    step.conflict && step.ratio && h("span.badge.notable", { title: step.conflict }, "size disputed"),
  ];
  return h(
    "li.step",
    h("div.magnitude", stepSize({ ...step, ratio }), below),
    h(`a.subject.${step.kind}`, { href: step.href ?? stepHref(step) }, h("span", caseName(step.case)), h("span.case", step.case.label)),
    h("div.when", notes.filter(Boolean).map((note) => h("span", note))),
    h("div.actions", basisBadge(step), command && copyButton(command, "Copy command")),
  );
}

function stepList(series, steps, style = {}) {
  return h("ol.steps", steps.map((step) => stepRow(series, step, style)));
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

function notFound(what, more, [page, list] = ["operators", "list of operators"]) {
  const advice = ["Try the ", h("a", { href: href(page) }, list), "."];
  return { title: "Not found", isMissing: true, content: [heading("Not found", `${what} `, advice), more] };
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
function scroller(label, content, style) {
  return h("div.scroller", { class: style, role: "region", "aria-label": label, tabindex: 0 }, content);
}

/** A header that starts with ">" marks a column of numbers. */
function table(label, headers, rows) {
  const style = (index) => ({ class: headers[index].startsWith(">") && "number" });
  const head = headers.map((text, index) => h("th", { scope: "col", ...style(index) }, text.replace(/^>/, "")));
  const body = rows.map((cells) => h("tr", cells.map((cell, index) => h("td", style(index), cell))));
  return scroller(label, h("table", h("thead", h("tr", head)), h("tbody", body)));
}

function chips(texts) {
  return texts?.length ? h("span.chips", texts.map((text) => h("span.chip", text))) : null;
}

function facts(pairs, style) {
  return h("dl.facts", { class: style }, pairs.filter((pair) => pair?.[1]).map(([term, value]) => [h("dt", term), h("dd", value)]));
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

function seriesWithModels() {
  return site.series.find((one) => one.modelNames.length);
}

// Draws the page that the address names.

const SITE_TITLE = document.title;
// `under` is the tab of a page that has none of its own. `bare` pages need no results.
const PAGES = new Map([
  ["", { tab: "Overview", draw: overviewPage }],
  ["incidents", { tab: "Incidents", draw: incidentsPage }],
  ["incident", { under: "incidents", draw: incidentPage }],
  ["releases", { tab: "Choose a release", draw: releasesPage }],
  ["model", { under: "releases", draw: modelPage }],
  ["changes", { tab: "Changes", draw: changesPage }],
  ["change", { under: "changes", draw: changePage }],
  ["operators", { tab: "Operators", draw: operatorsPage }],
  ["operator", { under: "operators", draw: operatorPage }],
  ["compare", { tab: "Compare", draw: comparePage }],
  ["backports", { under: "incidents", draw: backportsPage }],
  ["coverage", { tab: "Coverage", draw: coveragePage, bare: true }],
  ["method", { tab: "Method", draw: methodPage, bare: true }],
  ["asv", { tab: "asv", draw: asvPage, bare: true }],
]);

// For each entry of the browser's history that was left, the visitor's place in it.
const places = new Map();
let drawn = null;
let latestDraw = 0;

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

/** The first other results that have what an address names, and its parameters in these, if it has a twin here. */
async function seriesHolding(route, series) {
  for (const about of site.series.filter((one) => one.name !== series?.name)) {
    const view = await viewOf(route, await Series.open(about));
    if (!view.isMissing) return { about, twin: view.twins?.get(series?.name) };
  }
  return {};
}

function drawFrame({ page, params }, series) {
  const current = PAGES.get(page)?.under ?? page;
  const links = [...PAGES].filter(([, entry]) => entry.tab);
  byId("home").href = href("");
  byId("pages").replaceChildren(...links.map(([name, { tab }]) => h("a", { href: href(name), "aria-current": name === current && "page" }, tab)));

  const options = site.series.map((one) => [one.name, seriesWords(one)]);
  const onchange = (name) => (location.hash = hrefWith({ series: name, ...drawn.twins?.get(name) }));
  const canChoose = options.length > (series ? 1 : 0);
  replaceAroundControl(byId("series"), canChoose && choice("series", "Machine and settings", options, series?.name ?? params.series, onchange));

  const where = series && `Measured on ${seriesWords(series)}. `;
  byId("footer").replaceChildren(h("p", where, "Made by mxbench, on ", h("a", { href: href("asv") }, "asv"), ". ", h("a", { href: "feed.xml" }, "Feed of tracked incidents"), "."));
}

async function draw() {
  const [hash, route, turn] = [location.hash, currentRoute(), ++latestDraw];
  const main = byId("main");
  // Only an entry that was drawn before has a key: back, forward and reload lead to those.
  const { key = `${Date.now()}-${turn}`, from = history.state ? null : drawn?.hash, place = null } = history.state ?? {};
  history.replaceState({ key, from, place }, "");
  if (drawn) places.set(drawn.key, currentPlace());
  main.setAttribute("aria-busy", "true");
  let series;
  let view;
  try {
    site ??= await load("index");
    series = await chosenSeries();
    view = await viewOf(route, series);
    const { about, twin } = view.isMissing ? await seriesHolding(route, series) : {};
    if (about && turn === latestDraw) {
      // An address that names no machine may date from when another one came first.
      if (!route.params.series) return adjust({ series: about.name });
      if (twin) return adjust(twin);
      view.content.splice(1, 0, h("p.buttons.onward", h("a.button.primary", { href: hrefWith({ series: about.name }) }, `See it on ${seriesWords(about)}`)));
    }
  } catch (error) {
    console.error(error);
    view = { title: "Error", content: heading("This page could not be drawn", error.message) };
  }
  if (turn !== latestDraw) return; // The visitor has moved on.

  const focused = document.activeElement;
  const earlier = places.get(key) ?? place;
  if (site) drawFrame(route, series);
  if (earlier || route.page !== drawn?.page) main.replaceChildren();
  const isInUse = replaceAroundControl(main, view.content) || byId("series").contains(focused);
  fill(main, { "data-view": hash, "aria-busy": "false" }, []);
  document.title = view.title ? `${view.title} · ${SITE_TITLE}` : SITE_TITLE;

  // A tab or button that was in use is still there, so this is the same view under other filters.
  const successor = focused.id && !focused.isConnected && route.page === drawn?.page && byId(focused.id);
  if (earlier) {
    restorePlace(earlier);
  } else if (successor) {
    successor.focus({ preventScroll: true });
  } else if (!isInUse) {
    if (drawn && focused !== byId("search")) main.focus({ preventScroll: true });
    if (view.target) view.target.scrollIntoView();
    else scrollTo(0, 0);
  }
  drawn = { hash, key, page: route.page, twins: view.twins };
}

history.scrollRestoration = "manual";
byId("skip").addEventListener("click", () => byId("main").focus());
// A link to another site unloads this script, so the place goes into the browser's history too.
document.addEventListener("click", (event) => {
  if (event.target.closest("a[href]")) history.replaceState({ ...history.state, place: currentPlace() }, "");
});
window.addEventListener("hashchange", draw);
draw().then(() => site && installSearch());
})();
