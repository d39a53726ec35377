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
