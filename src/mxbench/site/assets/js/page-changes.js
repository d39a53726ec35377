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
