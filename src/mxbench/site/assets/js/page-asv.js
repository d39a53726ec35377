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
