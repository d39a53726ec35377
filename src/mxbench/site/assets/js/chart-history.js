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
