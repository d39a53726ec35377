// Choosing a release: the builds ranked for each model.

async function releasesPage(series, params) {
  // Whole models are the better guide, so they lead even where only other results have them.
  const about = series.modelNames.length ? series : seriesWithModels();
  const forModels = about && params.for !== "operators" && !params.ops;
  const pass = params.pass === "train" ? "train" : "forward";
  const subjects = tabs("Subject", [
    ["For a model", href("releases"), forModels],
    ["For a set of operators", href("releases", { for: "operators" }), !forModels],
  ]);
  const command = ["mxbench model resnet18_v1 --on", distinct(series.headlinePair().map((build) => build.ref)).join(","), series.options].join(" ").trim();
  const note = "Operators hand each other layouts, so only the whole model tells. This takes a name from the model zoo, an exported graph, or a Python function.";
  return {
    title: "Choose a release",
    content: [
      heading("Choose a release", "Which build runs your work fastest."),
      about && h("div.toolbar", subjects, forModels && passTabs(["forward", "train"], pass)),
      forModels && about !== series && h("p.caution", `These results have no models, so the figures below are those of ${seriesWords(about)}.`),
      about && !forModels && (await modelAdvice(await Series.open(about))),
      forModels ? await modelRankings(await Series.open(about), pass) : await operatorRanking(series, params),
      series.measured.length && section("For your own model", note, commandBlock(command)),
    ],
  };
}

function starsOf(cases, build) {
  return cases.filter((item) => item.ranking.some((place) => place.build === build && place.standing === "best")).length;
}

/** Above a ranking by operators, which may well put last the build that runs models fastest. */
async function modelAdvice(series) {
  const cases = (await series.models()).flatMap((model) => model.cases).filter((item) => item.kind === "model" && item.pass === "forward");
  const most = Math.max(0, ...series.ranked.map((build) => starsOf(cases, build)));
  const best = series.ranked.filter((build) => starsOf(cases, build) === most);
  const link = h("a", { href: href("releases") }, "Rank the builds by model");
  return most && h("p.advice", "Whole models most often run fastest on ", h("b", buildLabels(best)), ". Operators by themselves can rank the builds otherwise. ", link, ".");
}

async function modelRankings(series, pass) {
  const models = await series.models();
  const part = (kind, title, note) => {
    const all = models.filter((model) => model.kind === kind).map((model) => model.cases.filter((item) => item.pass === pass));
    const groups = all.map((cases) => cases.filter((item) => item.ranking.length || faultyBuilds(series, item).size)).filter((cases) => cases.length);
    return groups.length && section(title, note, rankingMatrix(series, groups));
  };
  const parts = [
    part("model", "Models", `Each build's time over that of the fastest sound one. ${STANDING_WORDS}`),
    part("chain", "Chains of operators", "A few operators in a row, which show what the layout between them costs."),
  ];
  return parts.some(Boolean) ? parts : emptyState(`No model was measured in ${PASS_WORDS[pass].toLowerCase()}.`);
}

/** `groups` hold the cases of one model each. */
function rankingMatrix(series, groups) {
  const placeOf = (item, build) => item.ranking.find((one) => one.build === build);
  const cell = (item, build) => {
    const [place, fault] = [placeOf(item, build), faultyBuilds(series, item).get(build)];
    const title = `${build.label}: ${pointWords(item.points[build.index], "time")}`;
    if (!place) return h(fault ? "td.faulty" : "td.void", { title }, h("span", fault ?? "–"));
    const figure = decimals(place.ratio);
    const [style, text] = { best: ["best", `★ ${figure}`], unclear: ["worse0", `${figure}?`], slower: [`worse${heatLevel(place.ratio)}`, figure] }[place.standing];
    return h(`td.${style}`, { title }, h("span", text));
  };
  const row = (item, index, cases) => {
    const fastest = item.ranking[0]?.build;
    const name = h("a", { href: operatorHref(item) }, h(index ? "b.repeated" : "b", item.operator), " ", caseVariant(item, cases));
    const best = h("td.fastest", fastest && h("span", h("b", fastest.label), " ", h("span.soft", duration(item.points[fastest.index].seconds))));
    return h("tr", h("th", { scope: "row" }, name), best, series.ranked.map((build) => cell(item, build)));
  };
  const head = h("tr", h("td"), h("th.fastest", { scope: "col" }, "Fastest"), series.ranked.map((build) => h("th", { scope: "col" }, build.label, h("small", `★ ${starsOf(groups.flat(), build)}`))));
  return h("div.scroller.plain", heatTable(".matrix", h("thead", head), groups.map((cases) => h("tbody", cases.map(row)))));
}
