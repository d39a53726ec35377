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
