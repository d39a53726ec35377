// Narrowing a list of cases by the address's parameters.

const CASE_FIELDS = ["category", "api", "pass"];

function textFilter(label, value) {
  const oninput = (event) => adjust({ q: event.target.value });
  const input = h("input", { id: "choose-q", type: "search", value, oninput, autocomplete: "off", autocapitalize: "off", spellcheck: "false" });
  return h("div.field.grow", h("label", { for: input.id }, label), input);
}

function caseFilters(cases, params, label = "Operator or case") {
  const any = (name, label, values) => choice(name, label, [["", "All"], ...values], params[name]);
  const present = (name) => distinct(cases.map((item) => item[name])).filter(Boolean).sort();
  return [
    any("category", "Category", present("category")),
    any("api", "API", present("api")),
    any("pass", "Pass", distinct(["forward", "backward", ...present("pass")])),
    textFilter(label, params.q),
  ];
}

/**
 * `passes` tells whether a case is shown, in a row with some text. `note` says why a word finds nothing, or
 * was read as another name. `texts` are those of the list's rows, where words are looked for too.
 */
async function caseFilter(series, params, texts = []) {
  const words = (params.q ?? "").split(/\s+/).filter(Boolean);
  const [names, cases] = words.length ? await Promise.all([searchableNames(series), series.cases()]) : [];
  const notes = [];
  const tests = words.map((word) => {
    const holds = (text) => text.toLowerCase().includes(word.toLowerCase());
    const inText = (item, text) => holds(`${item.label} ${item.benchmark} ${text}`);
    let hits = searchNames(names, word);
    if (hits[0]?.near ?? true) {
      if (texts.some(holds) || cases.some((item) => inText(item, ""))) return inText;
      hits = hits.filter((hit) => hit.rank === hits[0].rank);
      if (hits.length) notes.push(`Nothing is called ${word}. Nearest: ${hits.map((hit) => hit.entry.path).join(", ")}.`);
    }
    const [best] = hits;
    const { path, reason, elsewhere } = best && (best.rank <= WHOLE_NAME || hits.length === 1) ? best.entry : {};
    if (reason) notes.push(`${path} has no cases: ${reason}.`);
    if (elsewhere) notes.push([`These results lack ${path}. `, h("a", { href: hrefWith({ series: elsewhere.name }) }, `See it on ${seriesWords(elsewhere)}`), "."]);
    const paths = new Set(hits.map((hit) => hit.entry.path));
    return (item, text) => paths.has(item.operator) || holds(`${item.label} ${text}`) || item.benchmark === word;
  });
  return {
    isSet: ["q", ...CASE_FIELDS].some((name) => params[name]),
    passes: (item, text = "") => CASE_FIELDS.every((name) => !params[name] || item[name] === params[name]) && tests.every((test) => test(item, text)),
    note: notes.length > 0 && h("p.note", joined(notes, " ")),
  };
}

/** On every list, the branch and the build are those where a change began. */
function beganAsAsked(series, { after }, params) {
  return (!params.branch || after.branches.includes(params.branch)) && (!params.build || [after.name, after.label].includes(params.build) || (site.branches.includes(params.build) && after === series.build(params.build)));
}

/** `builds` are those that the list mentions. */
function historyFilters(series, builds, params, hasState = true, moreStates = []) {
  const options = distinct(builds).sort((one, other) => one.index - other.index).map((build) => [build.name, build.label]);
  return [
    choice("branch", "Branch", [["", "All"], ...site.branches], params.branch),
    choice("build", "Began in", [["", "All"], ...options], series.build(params.build)?.name ?? params.build),
    hasState && choice("state", "Today", [["", "All"], ["present", "Still present"], ["past", "Fixed or gone"], ...moreStates], params.state),
  ];
}

function directionTabs(worse, better, params, words = ["Regressions", "Gains"]) {
  return tabs("Direction", [
    [`▲ ${words[0]} (${whole(worse)})`, hrefWith({ show: null }), params.show !== "gains"],
    [`▼ ${words[1]} (${whole(better)})`, hrefWith({ show: "gains" }), params.show === "gains"],
  ]);
}
