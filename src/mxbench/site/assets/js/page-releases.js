// Choosing a release: the builds ranked for each model, and for the operators that the visitor picks.

const USUAL_OPERATORS = ["nd.Convolution", "nd.BatchNorm", "nd.Pooling", "nd.FullyConnected"];
// An address leaves out what is empty, so an empty set of operators needs a spelling.
const NO_OPERATORS = "-";

async function releasesPage(series, params) {
  const hasModels = series.models.length > 0;
  const forModels = hasModels && params.for !== "operators" && !params.ops;
  const subjects = tabs("Subject", [
    ["For a model", href("releases"), forModels],
    ["For a set of operators", href("releases", { for: "operators" }), !forModels],
  ]);
  const command = ["mxbench model resnet18_v1 --on", distinct(series.headlinePair().map((build) => build?.ref)).join(","), series.options].join(" ").trim();
  const note = "Operators hand each other layouts, so only the whole model tells. This takes a name from the model zoo, an exported graph, or a Python function.";
  return {
    title: "Choose a release",
    content: [
      heading("Choose a release", "Which build runs your work fastest, on this machine."),
      modelsElsewhere(series, "releases"),
      hasModels && h("div.toolbar", subjects, forModels && passTabs(["forward", "train"], params.pass === "train" ? "train" : "forward")),
      forModels ? modelRankings(series, params.pass === "train" ? "train" : "forward") : await operatorRanking(series, params),
      series.measured.length && section("For your own model", note, commandBlock(command)),
    ],
  };
}

function modelRankings(series, pass) {
  const part = (kind, title, note) => {
    const groups = series.models.filter((model) => model.kind === kind).map((model) => model.cases.filter((item) => item.pass === pass && item.ranking.length));
    return groups.some((cases) => cases.length) && section(title, note, rankingMatrix(series, title, groups));
  };
  const parts = [
    part("model", "Models", `Each build's time over that of the fastest. ${STANDING_WORDS}`),
    part("chain", "Chains of operators", "A few operators in a row, which show what the layout between them costs."),
  ];
  return parts.some(Boolean) ? parts : emptyState(`No model was measured in ${PASS_WORDS[pass].toLowerCase()}.`);
}

/** `groups` hold the cases of one model each. */
function rankingMatrix(series, label, groups) {
  const cell = (item, build) => {
    const place = item.ranking.find((one) => one.build === build);
    const meaning = `${build.label}: ${pointWords(item.points[build.index], "time")}`;
    if (!place) return h("td.void", { title: meaning }, h("span", item.points[build.index]?.status === "failed" ? "fails" : "–"));
    const figure = decimals(place.ratio);
    const [style, text] = {
      best: ["best", `★ ${figure}`],
      unclear: ["worse0", `${figure}?`],
      leaks: ["faulty", "leaks"],
      slower: [`worse${heatLevel(place.ratio)}`, figure],
    }[standing(item, place)];
    return h(`td.${style}`, { title: meaning }, h("span", text));
  };
  const row = (item, index, cases) => {
    const [{ build: fastest }] = item.ranking;
    const name = h("a", { href: operatorHref(item) }, h(index ? "b.repeated" : "b", item.operator), " ", caseVariant(item, cases));
    const best = h("td.fastest", h("span", h("b", fastest.label), " ", h("span.soft", duration(item.points[fastest.index].seconds)), item.points[fastest.index].leaked && h("span.worse", ", leaks")));
    return h("tr", h("th", { scope: "row" }, name), best, series.measured.map((build) => cell(item, build)));
  };
  const head = h("tr", h("td"), h("th.fastest", { scope: "col" }, "Fastest"), series.measured.map((build) => h("th", { scope: "col" }, build.label)));
  return scroller(label, h("table.heat.matrix", h("thead", head), groups.filter((cases) => cases.length).map((cases) => h("tbody", cases.map(row)))), "plain");
}

async function operatorRanking(series, params) {
  const [levels, names] = await Promise.all([series.levels(), searchableNames(series)]);
  if (!Object.keys(levels).length) return emptyState("These results hold no operator.");
  const typed = params.ops ? params.ops.split(",").filter((name) => name.trim() && name !== NO_OPERATORS) : USUAL_OPERATORS.filter((path) => levels[path]);
  const paths = distinct(typed.map((name) => wholeNameHit(names, name)?.path ?? name));
  const pass = params.pass === "backward" ? "backward" : "forward";
  const levelOf = (path) => Object.hasOwn(levels, path) && levels[path][pass];
  const timed = paths.filter(levelOf);
  const complete = series.measured.filter((build) => timed.every((path) => levelOf(path).seconds[build.index]));
  const asked = series.build(params.base);
  const base = complete.includes(asked) ? asked : complete[0];
  const set = (list) => adjust({ ops: list.join(",") || NO_OPERATORS });
  const remover = (path) => h("button.button.small", { type: "button", "aria-label": `Remove ${path}`, onclick: () => set(paths.filter((one) => one !== path)) }, operatorName(path), h("span.soft", "\u00a0\u00a0✕"));
  const notes = [
    ...paths.filter((path) => !levelOf(path)).map((path) => `${path} is left out: ${names.find((entry) => entry.path === path)?.reason ?? `these results have no ${pass} time of it`}.`),
    params.base && base && base !== asked && `${params.base} has no time for some of them, so ${base.label} takes its place.`,
  ].filter(Boolean);
  return [
    h(
      "div.filters",
      operatorPicker(names.filter((entry) => !entry.isModel), (path) => set([...paths, path])),
      choice("pass", "Pass", [["", "forward"], "backward"], pass === "backward" ? pass : ""),
      base && choice("base", "Against", complete.map((build) => [build.name, build.label]), base.name),
    ),
    h("p.picked", paths.map(remover)),
    notes.length && h("p.note", notes.join(" ")),
    !timed.length ? emptyState("Add the operators that your work spends its time in.") : !base ? emptyState("No build has a time for all of these operators.") : operatorRankingTable(series, timed, levelOf, base),
  ];
}

function operatorPicker(names, add) {
  const onsubmit = (event) => {
    event.preventDefault();
    const input = byId("add-operator");
    const [best] = input.value.trim() ? searchNames(names, input.value) : [];
    if (!best) return input.value.trim() && announce("No operator matches");
    input.value = "";
    add(best.entry.path);
  };
  const input = h("input", { id: "add-operator", list: "operator-names", placeholder: "Such as np.einsum", autocomplete: "off", autocapitalize: "off", spellcheck: "false" });
  const options = h("datalist", { id: "operator-names" }, names.filter((entry) => !entry.reason).map((entry) => h("option", { value: entry.path })));
  return h("form.picker", { onsubmit }, h("div.field.grow", h("label", { for: input.id }, "Add an operator"), input), options, h("button.button", "Add"));
}

function operatorRankingTable(series, paths, levelOf, base) {
  const rows = series.measured.map((build) => {
    const ratios = paths.map((path) => levelOf(path).seconds[build.index] / levelOf(path).seconds[base.index]);
    return { build, ratios, together: ratios.every(Boolean) ? geometricMean(ratios) : undefined };
  });
  const cell = (ratio, address) => {
    if (!ratio) return h("td.void", { title: "This build has no time for some of the cases" }, h("span", "–"));
    return h(`td.${tone(ratio > 1)}${heatLevel(ratio)}`, address ? h("a", { href: address }, plainRatio(ratio)) : h("b", plainRatio(ratio)));
  };
  const body = sortedRows(rows, (row) => row.together, true).map(({ build, ratios, together }, index) =>
    h(
      "tr",
      h("th", { scope: "row" }, h("span.rank", together && `${index + 1}`), h("b", build.label)),
      cell(together),
      ratios.map((ratio, column) => cell(ratio, href("operator", { name: paths[column] }))),
    ),
  );
  const titles = paths.map((path) => h("th", { scope: "col" }, operatorName(path), h("small", counted(levelOf(path).cases, "case"), !levelOf(path).paired && ", unconfirmed")));
  return [
    scroller("The builds, fastest first", h("table.heat.matrix.roomy", h("thead", h("tr", h("td"), h("th", { scope: "col" }, "Together"), titles)), h("tbody", body)), "plain"),
    h("p.note.tail", `Time over that of ${base.label}, so less is faster. Each figure is a geometric mean over the same cases on every build, and “Together” weighs the operators alike.`),
  ];
}
