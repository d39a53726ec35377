// The first page: what happened to the models, and the incidents that are still present.

async function overviewPage(series) {
  const [base, next] = series.headlinePair();
  const compared = series.measured.length > 1 && (await compareBuilds(series, base, next));
  const { faults, lasting } = series.overview;
  const timed = (compared || []).filter((row) => row?.ratio);
  const models = compared ? modelComparisons(series, compared) : [];
  const hero = timed.length ? headline(series, timed, models) : plainHeadline(series);
  // The tips of two branches, with nothing else, have no step between them.
  const hasHistory = series.measured.some((build) => build.parent);
  if (!hasHistory && !lasting) return { content: [hero, compared && (await largestDifferences(series, compared)), faultCounts(faults)] };
  const heatNote = `Time against the build before, as a geometric mean. A cell leads to its cases.${series.ranked.length < series.measured.length ? " Only the latest builds with a change are shown." : ""}`;
  const heat = hasHistory && section("Where each build moved", heatNote, heatMap(series));
  return { content: [hero, presentIncidents(series), provenCommits(series), h("div.columns", heat, h("div", faultCounts(faults), models.length && section("All cases", null, ratioFigure(series, timed, 350))))] };
}

/** The cases of each whole model. */
function wholeModels(series) {
  return [...grouped([...series.modelCases.values()].filter((item) => item.kind === "model"), (item) => item.operator).values()];
}

/** For each model that both builds ran, its cases with their rows of the comparison. */
function modelComparisons(series, compared) {
  const all = wholeModels(series).map((cases) => cases.map((item) => ({ ...compared[item.index], case: item })));
  return all.filter((rows) => rows.some((row) => row.ratio));
}

function scopeWords(series) {
  const models = wholeModels(series).length;
  const { operators, cases } = series.overview;
  return `${counted(cases, "case")} of ${[models && counted(models, "model"), (operators || !models) && counted(operators, "operator")].filter(Boolean).join(" and ")}`;
}

function plainHeadline(series) {
  const [base, next] = series.headlinePair();
  if (series.measured.length > 1) return heading(["No case has a time on both ", buildTitle(next), " and ", buildTitle(base)], `${scopeWords(series)}.`);
  const title = series.measured.length ? `Only ${series.measured[0].label} is measured so far` : "Only bisections are stored so far";
  const advice = ["Record more builds with ", h("code", "mxbench run ALL"), " to see what changed."];
  return heading(title, h("a", { href: href("operators") }, scopeWords(series)), ". ", advice);
}

function headline(series, rows, models) {
  const [base, next] = series.headlinePair();
  const count = (verdict, order) => {
    const number = countOf(rows, verdict);
    const text = `${verdict} in ${verdict === "slower" ? counted(number, "case") : whole(number)}`;
    return h(`a.${tone(verdict === "slower")}`, { href: href("compare", { base: base.name, new: next.name, verdict, order }) }, text);
  };
  const tally = [count("slower"), " and ", count("faster", "up"), "."];
  const median = medianRatio(rows);
  const unpaired = rows.filter((row) => !row.paired).length;
  const { present } = series.overview;
  const other = !series.modelNames.length && seriesWithModels();
  const modelsThatAre = (verdict) => models.filter((own) => countOf(own, verdict)).length;
  const modelTally = [" runs ", h("span.worse.tight", `${modelsThatAre("slower")} of ${counted(models.length, "model")} slower`), " in some mode, and ", h("span.better.tight", `${modelsThatAre("faster")} faster`), "."];
  return h(
    "div.hero",
    h(
      "div",
      h("p.eyebrow", `${scopeWords(series)} on ${counted(series.measured.length, "build")} · ${series.description}`),
      h("h1", "Against ", buildTitle(base), ", ", buildTitle(next), models.length ? modelTally : [" is ", tally]),
      h(
        "p.lead",
        models.length && ["In all, it is ", tally, " "],
        `Of the ${counted(rows.length, "case")} that both run, the median one is `,
        factor(median) < 1.005 ? "unchanged." : `${ratioWords(median)}.`,
        unpaired && [" ", h("span.badge.unpaired", { title: BASES.unpaired[1] }, `? ${whole(unpaired)} unconfirmed`)],
      ),
      h(
        "p.buttons",
        h("a.button.primary", { href: href("releases") }, "Choose a release"),
        present && h("a.button", { href: href("incidents", { state: "present" }) }, `${counted(present, "incident")} still present`),
        h("a.button", { href: href("compare", { base: base.name, new: next.name }) }, "Compare"),
      ),
      other && h("p", "These results have no models. See ", h("a", { href: href("", { series: other.name }) }, `the models on ${seriesWords(other)}`), "."),
    ),
    models.length ? modelFigure(base, next, models) : ratioFigure(series, rows, innerWidth < 600 ? 350 : 540),
  );
}

function ratioFigure(series, rows, width) {
  const [base, next] = series.headlinePair();
  return h("figure.card", h("figcaption", `Cases by their time on ${next.label} over that on ${base.label}`), ratioChart(rows, width));
}

function modelFigure(base, next, models) {
  const present = (field) => distinct(models.flat().map((row) => row.case[field]));
  const [passes, modes] = [Object.keys(PASS_WORDS).filter((pass) => present("pass").includes(pass)), present("mode")];
  const modesOf = (pass) => modes.filter((mode) => models.flat().some((row) => row.case.pass === pass && row.case.mode === mode));
  const cell = (row) => {
    if (!row?.verdict) return h("td.void", h("span", "–"));
    const changed = ["slower", "faster"].includes(row.verdict);
    const meaning = `${row.case.operator}, ${row.case.mode}: ${changed ? ratioWords(row.ratio) : row.verdict}${row.ratio ? `, from ${duration(row.base.seconds)} to ${duration(row.next.seconds)}` : ""}`;
    const text = changed ? `${arrow(row.ratio > 1)}${decimals(factor(row.ratio))}${row.paired ? "" : "?"}` : ({ "no clear change": "≈", "only on one": "–", conflicting: "?", failed: "fails", "starts to leak": "leaks" }[row.verdict] ?? "·");
    return h(changed ? `td.${tone(row.ratio > 1)}${heatLevel(row.ratio)}` : ["failed", "starts to leak"].includes(row.verdict) ? "td.faulty" : "td.worse0", h("a", { href: operatorHref(row.case), title: meaning, "aria-label": meaning }, text));
  };
  const rows = models.map((own) => {
    const name = own[0].case.operator;
    const cells = passes.flatMap((pass) => modesOf(pass).map((mode) => cell(own.find((row) => row.case.pass === pass && row.case.mode === mode))));
    return h("tr", h("th", { scope: "row" }, h("a", { href: href("model", { name }) }, name)), cells);
  });
  const head = h(
    "thead",
    h("tr", h("td"), passes.map((pass) => h("th.branch.branch0", { colspan: modesOf(pass).length, scope: "colgroup" }, PASS_WORDS[pass]))),
    h("tr", h("td"), passes.map((pass) => modesOf(pass).map((mode) => h("th", { scope: "col" }, mode === "imperative" && innerWidth < 600 ? h("abbr", { title: mode }, "imp.") : mode)))),
  );
  return h(
    "figure.card",
    h("figcaption", `Models on ${next.label} against ${base.label}`),
    h("div.scroller.bare", heatTable(".models", head, h("tbody", rows))),
    h("ul.legend", h("li", h("span.worse", "▲"), "times slower"), h("li", h("span.better", "▼"), "times faster"), h("li", "≈ no clear change")),
  );
}

function presentIncidents(series) {
  const { incidents: rows, lasting, present } = series.overview;
  const incidents = rows.map((row) => series.asIncident(row));
  if (!incidents.length) return section("Incidents still present", null, emptyState("None in these results."));
  const cases = h("a", { href: href("changes", { state: "present", view: "ranked" }) }, `${counted(lasting, "regression")}, case by case →`);
  const all = h("a", { href: href("incidents", { state: "present" }) }, `All ${counted(present, "incident")} still present →`);
  const title = h("div.toolbar", h("div", h("h2", "Incidents still present"), h("p.note.flat", "Changes that share a build and a cause, the most harmful first.")), evidenceLegend(incidents));
  return h("section", title, h("div.card.flush", incidentList(incidents), h("p.more.apart", all, cases)));
}

function provenCommits(series) {
  const rows = series.overview.proven.map(({ id, title, commit, pull, partial, isFix }) => {
    const role = `${isFix ? "ended" : "made"}${partial ? " a part of" : ""}`;
    return h("li", evidenceBadge("proof", commit.slice(0, 8)), h("span.soft", joined([pull && `#${pull}`, role], " · ")), h("a", { href: incidentHref({ id }) }, title));
  });
  return rows.length && section("Proven commits", "Each was compiled, and measured against its parent.", h("div.card", h("ul.proven", rows)));
}

function faultCounts(faults) {
  const links = Object.entries(FAULT_LISTS).map(([measure, [, noun]]) => {
    const count = faults[measure];
    return h("a.card", { href: href("changes", { measure }) }, h("b", whole(count)), ` ${noun}${count === 1 ? "" : "s"}`);
  });
  return section("Beyond speed", "On any of the builds.", h("div.counts", links));
}

/** In place of steps, where no stored build descends from another. */
async function largestDifferences(series, judged) {
  const [before, after] = series.headlinePair();
  const cases = await series.cases();
  const list = (verdict) => {
    const differences = judged.flatMap((row, index) => {
      if (row?.verdict !== verdict) return [];
      const [item, basis] = [cases[index], row.paired ? "paired" : "unpaired"];
      return { ...row, kind: "time", worse: row.ratio > 1, case: item, before, after, basis, persistence: [], left: {}, href: operatorHref(item) };
    });
    const worst = [...grouped(differences.sort(largestFirst), (one) => one.case.operator).values()].map(([first]) => first);
    const content = worst.length ? h("div.card.flush", stepList(series, worst.slice(0, 10))) : emptyState("None.");
    return section(`Largest ${verdict === "slower" ? "slowdowns" : "gains"} on ${after.label}`, "One case of each operator, with its 95% interval.", content);
  };
  const note = "No stored build descends from another, so these results can't tell which build brought a difference. This records them all:";
  return [
    h("div.halves.even", list("slower"), list("faster")),
    section("Which build did it?", note, commandBlock("mxbench run ALL --tier quick && asv publish")),
  ];
}
