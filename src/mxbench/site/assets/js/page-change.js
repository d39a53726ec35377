// One step, with all that is known of it.

async function changePage(series, params) {
  const operator = (await series.operator(params.name)) ?? (await series.model(params.name));
  const item = operator?.cases.find((one) => one.benchmark === params.benchmark && one.label === params.case);
  const step = item?.steps.find((one) => one.after === series.build(params.build) && one.kind === params.kind);
  if (!step) return item ? unlistedChange(series, item, params) : notFound("These results have no such change.");
  const incident = step.incident && (await series.incidents()).find((one) => one.id === step.incident);
  const kind = step.kind === "memory" ? "memory" : "time";
  const measure = kind === "memory" ? "Peak memory of a call" : item.pass === "train" ? "Time of a training step" : `Time of a ${item.pass} call`;
  const others = item.steps.filter((other) => other !== step).sort((one, other) => one.after.index - other.after.index);
  const list = { build: step.after.name, show: !step.worse && "gains", measure: measureOf(step) };
  return {
    title: `${item.operator}: ${stepWords(step)} in ${step.after.label}`,
    content: [
      backLink("changes", list, `Changes from ${step.after.label}`),
      h(
        "div.heading",
        h("h1", h("a.operator", { href: operatorHref(item) }, item.operator), " ", stepSize(step), ` in ${step.after.label}`),
        h("p.lead", h("span.case", item.label), ` · ${item.pass} · ${item.category}`),
      ),
      h(
        "div.halves",
        h(
          "figure.card",
          h("figcaption", measure),
          historyChart(series, item, kind, { ...largeChart(), stressed: step }),
          series.measured.length && [historyLegend(series), disclosure("Values", () => historyTable(series, [[measure, item, kind]]))],
        ),
        h("div.card", stepFacts(step, kind, incident)),
      ),
      reproduction(series, step),
      others.length && section("Other changes of this case", null, h("div.card.flush", stepList(series, others))),
      h("p.buttons", h("a.button", { href: operatorHref(item) }, `All cases of ${item.operator} →`)),
    ],
  };
}

/** An address may outlive its change, when the case is measured again. */
function unlistedChange(series, item, params) {
  const chart = historyChart(series, item, params.kind === "memory" ? "memory" : "time", largeChart());
  return {
    title: item.operator,
    isMissing: true,
    content: [
      heading(h("a.operator", { href: operatorHref(item) }, item.operator), h("span.case", item.label), ` · These results list no such change in ${params.build ?? "that build"}.`),
      h("div.halves", h("figure.card", chart, historyLegend(series))),
      item.steps.length && section("Changes of this case", null, h("div.card.flush", stepList(series, item.steps))),
    ],
  };
}

function measureOf(step) {
  return Object.keys(MEASURES).find((name) => MEASURES[name][1].includes(step.kind));
}

function stepFacts(step, kind, incident) {
  const { before, after } = step;
  const build = (one) => {
    const point = step.case.points[one.index];
    // Only the measurement that gave the ratio may put times beside it.
    const seconds = step.seconds?.[one === before ? 0 : 1];
    const value = kind === "memory" ? point && pointWords(point, kind) : seconds ? duration(seconds) : point?.status !== "ok" && point?.status;
    return [joined([h("b", one.label), one.date, value], " · "), one.subject && h("div.soft", one.subject)];
  };
  const persistence = step.persistence.map((kept) => {
    const now = kept.state === "present" && kept.ratio && ` (${kept.build.label} is ${ratioWords(kept.ratio, kind)} than ${before.label})`;
    return h("div", h("b", kept.branch), `: ${persistenceWords(step, kept)}`, now);
  });
  // Outputs are held against each other only when two builds are recorded side by side.
  const wasChecked = step.basis !== "unpaired" && step.candidates === 1 && [before, after].every((one) => step.case.points[one.index]?.inTurns);
  return facts([
    step.ratio && ["Ratio", [h("b", ratioWords(step.ratio, kind)), step.interval && h("div.soft", `95% interval: ${intervalWords(step)}`)]],
    ["Conflict", step.conflict && h("div.caution", step.conflict)],
    ["Leak", step.leaked && `${byteSize(step.leaked)} a call`],
    ["Incident", incident && h("a", { href: incidentHref(incident) }, incident.title)],
    ["Last unchanged", build(before)],
    [step.creep ? "Complete by" : "First changed", [build(after), step.candidates > 1 && h("div.soft", step.creep ? `The change built up over ${step.candidates} builds.` : `Any of ${step.candidates} builds up to it may have brought the change.`)]],
    ["Evidence", [basisBadge(step), " ", BASES[step.basis][1]]],
    [step.ratio ? "Note" : "Cause", step.detail],
    ["Today", persistence.length && persistence],
    ["Output", step.output ? h("b", `Changed: ${step.output}`) : wasChecked ? "No change was noted" : "Not compared"],
    ["Build features", buildChanges(before, after) ?? "No difference is known"],
    ["Source", upstreamLink(before, after, step.candidates)],
  ]);
}

function reproduction(series, step) {
  const command = (verb) => series.command(verb, step.before, step.after, step.case);
  if (!command("compare")) return section("Reproduce it", "The suite does not have this case, so no command selects it.");
  const note = "Run this in the workspace. It measures both builds side by side. The size of a change depends on the CPU.";
  const narrowing = step.kind === "time" && step.candidates > 1 && step.basis !== "bisected" && !step.creep;
  return section(
    "Reproduce it",
    note,
    commandBlock(command("compare")),
    narrowing && [h("p.note", "To find the build that brought it:"), commandBlock(command("bisect"))],
  );
}
