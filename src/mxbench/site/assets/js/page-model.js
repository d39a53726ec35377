// One model: its history, the builds ranked for it, and the operators that its time went to.

const PASS_WORDS = { forward: "Inference", train: "Training" };
const STANDING_WORDS = "★ marks the fastest and those level with it, and ? a gap too noisy to be sure of.";

function passTabs(passes, current) {
  return passes.length > 1 && tabs("Pass", passes.map((pass) => [PASS_WORDS[pass], hrefWith({ pass: pass === "train" && pass }), pass === current]));
}

/** What tells a case from the others of its model: the mode, and the inputs too if they differ. */
function caseVariant(item, cases) {
  return cases.some((other) => other.mode === item.mode && other.label !== item.label) ? item.label : item.mode;
}

async function modelPage(series, params) {
  const [model, incidents] = await Promise.all([series.model(params.name), series.incidents()]);
  if (!model) return notFound(`These results have no model ${params.name ?? ""}.`, null, ["releases", "models that were measured"]);
  const passes = distinct(model.cases.map((one) => one.pass));
  const pass = passes.includes(params.pass ?? "forward") ? (params.pass ?? "forward") : passes[0];
  const cases = model.cases.filter((one) => one.pass === pass);
  const item = cases.find((one) => one.label === params.case) ?? cases.find((one) => one.mode === (params.mode ?? "hybrid")) ?? cases[0];
  const variants = cases.map((one) => [caseVariant(one, cases), hrefWith({ case: one.label, mode: null }), one === item]);
  const own = incidents.filter((incident) => incident.models.some((one) => one.case.index === item.index) || item.steps.some((step) => step.incident === incident.id));
  const steps = [...item.steps].sort((one, other) => other.after.index - one.after.index);
  const [base, next] = series.headlinePair();
  const command = base !== next && series.command("compare", base, next, item);
  return {
    title: model.path,
    content: [
      backLink("releases", { pass: pass === "train" && pass }, "All models"),
      h("div.toolbar", heading(model.path, h("span.case", item.label), ` · ${PASS_WORDS[pass].toLowerCase()}`), h("div.buttons.flat", passTabs(passes, pass), tabs("Mode", variants))),
      h(
        "div.halves",
        h(
          "figure.card",
          h("figcaption", pass === "train" ? "Time of a training step" : "Time of a call"),
          historyChart(series, item, "time", largeChart()),
          series.measured.length && [historyLegend(series), disclosure("Values", () => historyTable(series, [["Time", item, "time"], pass === "forward" && ["Peak memory", item, "memory"]].filter(Boolean)))],
        ),
        item.ranking.length && h("figure.card", h("figcaption", `The builds, fastest first. ${STANDING_WORDS}`), rankingBars(series, item)),
      ),
      profileSection(series, item),
      await faultSections(series, model.path),
      incidentSection("Incidents", own),
      steps.length && section("Changes", null, h("div.card.flush", stepList(series, steps))),
      command && section("Measure it", "Run this in the workspace.", commandBlock(command)),
    ],
  };
}

/** The builds that have no place in a case's ranking for being at fault, each with a word for it. */
function faultyBuilds(series, { points }) {
  const word = (point) => (point?.leaked ? "leaks" : point?.status === "failed" && "fails");
  return new Map(series.ranked.map((build) => [build, word(points[build.index])]).filter(([, fault]) => fault));
}

function rankingBars(series, item) {
  const { ranking, points } = item;
  const most = ranking.at(-1).ratio;
  const marks = { best: " ★", unclear: " ?" };
  const rows = ranking.map(({ build, ratio, standing }, index) =>
    h(
      standing === "best" ? "tr.own" : "tr",
      h("th", { scope: "row" }, build.label, marks[standing]),
      h("td.track", h("span", { style: `width:${(100 * ratio) / most}%` })),
      h("td.number", duration(points[build.index].seconds)),
      h("td.number.soft", index ? times(ratio) : "fastest"),
    ),
  );
  const faulty = [...faultyBuilds(series, item)].map(([build, fault]) => `${build.label} ${fault}`);
  return [h("table.bars.ranking", h("tbody", rows)), faulty.length && h("p.caution", `Not ranked: ${faulty.join(", ")}.`)];
}
