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
