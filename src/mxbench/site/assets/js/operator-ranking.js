// Choosing a release: the builds ranked for the operators that the visitor picks.

const USUAL_OPERATORS = ["nd.Convolution", "nd.BatchNorm", "nd.Pooling", "nd.FullyConnected"];
// An address leaves out what is empty, so an empty set of operators needs a spelling.
const NO_OPERATORS = "-";

/** As the address has them now. */
function pickedOperators(levels, names) {
  const { ops } = currentRoute().params;
  const typed = ops ? ops.split(",").filter((name) => name.trim() && name !== NO_OPERATORS) : USUAL_OPERATORS.filter((path) => levels[path]);
  return distinct(typed.map((name) => wholeNameHit(names, name)?.path ?? name));
}

async function operatorRanking(series, params) {
  const [levels, all, faults] = await Promise.all([series.levels(), searchableNames(series), series.faults()]);
  const names = all.filter((entry) => !entry.isModel);
  if (!Object.keys(levels).length) {
    const other = names.find((entry) => entry.elsewhere)?.elsewhere;
    return emptyState("These results hold no operator. ", other && h("a", { href: hrefWith({ series: other.name }) }, `See those on ${seriesWords(other)}`));
  }
  const paths = pickedOperators(levels, names);
  const pass = params.pass === "backward" ? "backward" : "forward";
  const levelOf = (path) => Object.hasOwn(levels, path) && levels[path][pass]?.cases && levels[path][pass];
  const timed = paths.filter(levelOf);
  const complete = series.ranked.filter((build) => timed.every((path) => levelOf(path).seconds[build.index]));
  const asked = series.build(params.base);
  const base = complete.includes(asked) ? asked : complete[0];
  const change = async (edit, focused) => {
    await adjust({ ops: edit(pickedOperators(levels, names)).join(",") || NO_OPERATORS, guess: null });
    (byId(focused) ?? byId("add-operator")).focus();
  };
  const add = (path) => change((picked) => [...picked, path]);
  const chip = (path, index) => {
    const onclick = () => change((picked) => picked.filter((one) => one !== path), `picked-${Math.min(index, paths.length - 2)}`);
    return h("button.button.small", { id: `picked-${index}`, type: "button", "aria-label": `Remove ${path}`, onclick }, operatorName(path), h("span.soft", "\u00a0\u00a0✕"));
  };
  const notes = [
    ...paths.filter((path) => !levelOf(path)).map((path) => `${path} is left out: ${names.find((entry) => entry.path === path)?.reason ?? `these results have no sound ${pass} time of it`}.`),
    params.base && base && base !== asked && `${params.base} has no time for some of them, so ${base.label} takes its place.`,
    ...faultNotes(faults, (item) => paths.includes(item.operator) && item.pass === pass),
  ].filter(Boolean);
  return [
    h(
      "div.filters",
      operatorPicker(names, add),
      choice("pass", "Pass", [["", "forward"], "backward"], pass === "backward" ? pass : ""),
      base && choice("base", "Against", complete.map((build) => [build.name, build.label]), base.name),
    ),
    params.guess && operatorGuesses(names, params.guess, add),
    h("p.picked", paths.map(chip)),
    notes.map((note) => h("p.caution", note)),
    !timed.length ? emptyState("Add the operators that your work spends its time in.") : !base ? emptyState("No build has a time for all of these operators.") : operatorRankingTable(series, timed, levelOf, base),
  ];
}

/** A ranking holds only sound times, so it must not hide the builds that have none. */
function faultNotes(faults, isPicked) {
  return Object.entries({ failures: "fails", leaks: "leaks" }).flatMap(([kind, verb]) =>
    faults[kind].filter((row) => isPicked(row.case)).map(({ case: item, lines }) => `${item.operator} ${item.label} ${verb} on ${buildLabels(lines.map((line) => line.build))}, which the figures do not show.`),
  );
}

/** It takes a whole name in any spelling. For any other text, the visitor gets guesses to choose from. */
function operatorPicker(names, add) {
  const onsubmit = (event) => {
    event.preventDefault();
    const input = byId("add-operator");
    const entry = wholeNameHit(names, input.value.trim());
    if (!entry) return adjust({ guess: input.value.trim() });
    input.value = "";
    return add(entry.path);
  };
  const input = h("input", { id: "add-operator", list: "operator-names", placeholder: "Such as np.einsum", autocomplete: "off", autocapitalize: "off", spellcheck: "false" });
  const options = h("datalist", { id: "operator-names" }, names.filter((entry) => !entry.reason && !entry.elsewhere).map((entry) => h("option", { value: entry.path })));
  return h("form.picker", { onsubmit }, h("div.field.grow", h("label", { for: input.id }, "Add an operator"), input), options, h("button.button", { id: "add" }, "Add"));
}

function operatorGuesses(names, text, add) {
  const guess = ({ entry: { path } }) => {
    const onclick = () => {
      byId("add-operator").value = "";
      add(path);
    };
    return h("button.button.small", { type: "button", "aria-label": `Add ${path}`, onclick }, "+\u00a0", operatorName(path));
  };
  const hits = searchNames(names.filter((entry) => !entry.reason && !entry.elsewhere), text).slice(0, MOST_NEAREST);
  return h("p.guesses", { role: "status" }, `No operator is called ${text}.`, hits.length && " Did you mean:", hits.map(guess));
}

/** Builds within the threshold of the first of them share its place. `rows` come fastest first. */
function sharedPlaces(rows) {
  let first = 0;
  const places = rows.map(({ together }, index) => {
    if (together >= rows[first].together * (1 + site.rules.threshold)) first = index;
    return together && first + 1;
  });
  return places.map((place) => place && `${places.indexOf(place) === places.lastIndexOf(place) ? "" : "="}${place}`);
}

function operatorRankingTable(series, paths, levelOf, base) {
  const unsorted = series.ranked.map((build) => {
    const ratios = paths.map((path) => levelOf(path).seconds[build.index] / levelOf(path).seconds[base.index]);
    return { build, ratios, together: ratios.every(Boolean) ? geometricMean(ratios) : undefined };
  });
  const rows = sortedRows(unsorted, (row) => row.together, true);
  const places = sharedPlaces(rows);
  const cell = (ratio, address) => {
    if (!ratio) return h("td.void", { title: "This build has no sound time for some of the cases" }, h("span", "–"));
    return h(`td.${tone(ratio > 1)}${heatLevel(ratio)}`, address ? h("a", { href: address }, plainRatio(ratio)) : h("b", plainRatio(ratio)));
  };
  const body = rows.map(({ build, ratios, together }, index) =>
    h("tr", h("th", { scope: "row" }, h("span.rank", places[index]), h("b", build.label)), cell(together), ratios.map((ratio, column) => cell(ratio, href("operator", { name: paths[column] })))),
  );
  const scope = ({ cases, leftOut, paired }) => [leftOut && `${cases} of `, counted(cases + leftOut, "case"), !paired && ", unconfirmed"];
  const titles = paths.map((path) => h("th", { scope: "col" }, operatorName(path), h("small", scope(levelOf(path)))));
  return [
    h("div.scroller.plain", heatTable(".matrix.roomy", h("thead", h("tr", h("td"), h("th", { scope: "col" }, "Together"), titles)), h("tbody", body))),
    h(
      "p.note.tail",
      `Time over that of ${base.label}, so less is faster. Each figure is a geometric mean over the cases that run on the most builds, and “Together” weighs the operators alike. `,
      `Builds within ${percent(site.rules.threshold)} share a place.`,
    ),
  ];
}
