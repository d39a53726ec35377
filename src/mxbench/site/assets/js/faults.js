// What is wrong with a case other than its speed: a changed output, a leak, a failure.

// By the measure's name in an address: the list's title, the noun for a row, and what a row is.
const FAULT_LISTS = {
  outputs: ["Output changes", "output change", "Each is a case whose output differs from that of the build before: in type, shape or values."],
  leaks: ["Leaks", "leaking case", "Each is a case that leaves memory allocated with every call."],
  failures: ["Failures", "failing case", "Each is a case that raises, crashes or hangs on some build, be it the first one that has the operator."],
};

/** The rows of each list. A leak or a failure has one row for all of its builds, with a line for each wording. */
function faultRows({ outputs, leaks, failures }) {
  const byCase = (rows, wordsOf) =>
    [...grouped(rows, ([index]) => index)].map(([index, own]) => ({
      index,
      builds: own.map(([, build]) => build),
      lines: [...grouped(own, ([, , detail]) => wordsOf(detail))].map(([words, alike]) => ({ words, builds: alike.map(([, build]) => build) })),
    }));
  return {
    outputs: outputs.map(([index, before, after, words]) => ({ index, before, builds: [after], lines: [{ words, builds: [after] }] })),
    leaks: byCase(leaks, (bytes) => `${byteSize(bytes)} a call`),
    failures: byCase(failures, (why) => why ?? "no cause is stored"),
  };
}

/** The branches whose newest measured build has the fault. */
function branchesWithFault(series, row) {
  return series.tips().filter((tip) => row.builds.includes(tip.build.index)).map((tip) => tip.branch);
}

function faultRow(series, measure, row, item) {
  const builds = row.builds.map((index) => series.builds[index]);
  const before = series.builds[row.before] ?? builds[0].parent;
  const keeping = branchesWithFault(series, row);
  const labels = (line) => [measure === "outputs" && series.builds[row.before] && `${before.label} → `, line.builds.map((index) => series.builds[index].label).join(", ")];
  const command = series.command("compare", before ?? builds[0], builds[0], item);
  return h(
    "li.fault",
    h("a.subject", { href: operatorHref(item) }, h("span", caseName(item)), h("span.case", item.label)),
    h(
      "div.lines",
      row.lines.map((line) => h("p", h("b", labels(line)), `: ${line.words}`)),
      measure !== "outputs" && h("p.soft", keeping.length ? `Still on ${keeping.join(" and ")}` : "Not on the newest builds"),
    ),
    h("div.actions", command && copyButton(command, "Copy command")),
  );
}

/** The rows that the address's filters leave. */
async function matchingFaults(series, measure, filter, params) {
  const [faults, cases] = await Promise.all([series.faults(), series.cases()]);
  const isWanted = (build) => (!params.branch || build.branches.includes(params.branch)) && (!params.build || build === series.build(params.build));
  const isPresent = (row) => branchesWithFault(series, row).some((branch) => !params.branch || branch === params.branch);
  const all = faults[measure].map((row) => ({ ...row, case: cases[row.index] }));
  const matching = all.filter(
    (row) =>
      row.builds.some((index) => isWanted(series.builds[index])) &&
      (!params.state || measure === "outputs" || isPresent(row) === (params.state === "present")) &&
      filter.passes(row.case),
  );
  return [all, matching.sort((one, other) => isPresent(other) - isPresent(one) || Math.max(...other.builds) - Math.max(...one.builds))];
}

function faultList(series, measure, rows, params) {
  const [shown, pager] = paged(rows, STEPS_PER_PAGE, params);
  return [h("div.card.flush", h("ol.faults", shown.map((row) => faultRow(series, measure, row, row.case)))), pager];
}

/** For an operator's or a model's page. */
async function faultSections(series, path) {
  const faults = await series.faults();
  const cases = Object.values(faults).some((rows) => rows.length) ? await series.cases() : [];
  return Object.entries(FAULT_LISTS).map(([measure, [title]]) => {
    const rows = faults[measure].filter((row) => cases[row.index].operator === path).map((row) => faultRow(series, measure, row, cases[row.index]));
    const more = rows.length > 3 && h("div.more", disclosure(`${rows.length - 3} more`, () => h("ol.faults", rows.slice(3))));
    return rows.length && section(title, null, h("div.card.flush", h("ol.faults", rows.slice(0, 3)), more));
  });
}
