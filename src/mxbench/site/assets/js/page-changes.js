// Regressions and gains.

const ROWS_PER_GROUP = 5;
const GROUPS_PER_PAGE = 15;
const STEPS_PER_PAGE = 50;
const MEASURES = { "": ["time"], memory: ["memory"], failures: ["fails", "recovers"] };

async function changesPage(series, params) {
  const [steps, filter] = await Promise.all([series.steps(), caseFilter(series, params)]);
  const build = series.build(params.build);
  const kinds = Object.hasOwn(MEASURES, params.measure) ? MEASURES[params.measure] : MEASURES[""];
  const matching = steps.filter(
    (step) =>
      kinds.includes(step.kind) &&
      (!params.branch || step.after.branches.includes(params.branch)) &&
      (!params.build || step.after === build) &&
      (!params.state || isPresent(step, params.branch) === (params.state === "present")) &&
      filter.passes(step.case),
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
        choice("build", "Build", [["", "All"], ...bringers.map((build) => [build.name, build.label])], build?.name ?? params.build),
        choice("state", "Today", [["", "All"], ["present", "Still present"], ["past", "Fixed or gone"]], params.state),
        caseFilters(steps.map((step) => step.case), params),
      ),
      filter.note,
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
