// Narrowing a list of cases by the address's parameters.

function textFilter(label, value) {
  const oninput = (event) => adjust({ q: event.target.value });
  const input = h("input", { id: "choose-q", type: "search", value, oninput, autocomplete: "off", autocapitalize: "off", spellcheck: "false" });
  return h("div.field.grow", h("label", { for: input.id }, label), input);
}

function caseFilters(cases, params) {
  const any = (name, label, values) => choice(name, label, [["", "All"], ...values], params[name]);
  const present = (name) => distinct(cases.map((item) => item[name])).filter(Boolean).sort();
  return [
    any("category", "Category", present("category")),
    any("api", "API", present("api")),
    any("pass", "Pass", distinct(["forward", "backward", ...present("pass")])),
    textFilter("Operator or case", params.q),
  ];
}

/** `passes` tells whether a case is shown. `note` says why the text was read as another name, or finds nothing. */
async function caseFilter(series, params) {
  const words = (params.q ?? "").split(/\s+/).filter(Boolean);
  const [names, cases] = words.length ? await Promise.all([searchableNames(series), series.cases()]) : [];
  const notes = [];
  const tests = words.map((word) => {
    const inText = (item) => `${item.label} ${item.benchmark}`.toLowerCase().includes(word.toLowerCase());
    const inLabel = (item) => item.label.toLowerCase().includes(word.toLowerCase()) || item.benchmark === word;
    let hits = searchNames(names, word);
    if (hits[0]?.near ?? true) {
      if (cases.some(inText)) return inText;
      hits = hits.filter((hit) => hit.rank === hits[0].rank);
      if (hits.length) notes.push(`Nothing is called ${word}. Nearest: ${hits.map((hit) => hit.entry.path).join(", ")}.`);
    }
    const [best] = hits;
    if (best?.entry.reason && (best.rank <= WHOLE_NAME || hits.length === 1)) notes.push(`${best.entry.path} has no cases: ${best.entry.reason}.`);
    const paths = new Set(hits.map((hit) => hit.entry.path));
    return (item) => paths.has(item.operator) || inLabel(item);
  });
  return {
    passes: (item) => ["category", "api", "pass"].every((name) => !params[name] || item[name] === params[name]) && tests.every((test) => test(item)),
    note: notes.length > 0 && h("p.note", notes.join(" ")),
  };
}

/** `builds` are those that the list mentions. */
function historyFilters(series, builds, params, hasState = true) {
  const options = distinct(builds).sort((one, other) => one.index - other.index).map((build) => [build.name, build.label]);
  return [
    choice("branch", "Branch", [["", "All"], ...site.branches], params.branch),
    choice("build", "Build", [["", "All"], ...options], series.build(params.build)?.name ?? params.build),
    hasState && choice("state", "Today", [["", "All"], ["present", "Still present"], ["past", "Fixed or gone"]], params.state),
  ];
}

function directionTabs(worse, better, params, words = ["Regressions", "Gains"]) {
  return tabs("Direction", [
    [`▲ ${words[0]} (${whole(worse)})`, hrefWith({ show: null }), params.show !== "gains"],
    [`▼ ${words[1]} (${whole(better)})`, hrefWith({ show: "gains" }), params.show === "gains"],
  ]);
}
