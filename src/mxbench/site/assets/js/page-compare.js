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
