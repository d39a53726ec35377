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
