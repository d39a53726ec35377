// One incident: what it hit, what is left of it, why, and what to do next.

const MEMBERS_SHOWN = 8;

async function incidentPage(series, params) {
  const [all, onBranch, steps, cases] = await Promise.all([series.incidents(), series.incidents(params.branch), series.steps(), series.cases()]);
  const { id } = all.find((one) => one.id === params.id) ?? all.find((one) => one.aliases.includes(params.id)) ?? {};
  const stored = [...onBranch, ...all].find((one) => one.id === id);
  if (!stored) return notFound("These results have no such incident.", null, ["incidents", "list of incidents"]);
  const incident = { ...stored, commands: allCommands(stored) };
  const { after, direction } = incident;
  const place = (step) => (step.case.index === incident.lead.case ? 0 : isPresent(step, incident.branch) ? 1 : 2);
  const members = steps.filter((step) => step.incident === id).sort((one, other) => place(one) - place(other));
  const lead = await series.withHistory(cases[incident.lead.case]);
  const leadStep = lead?.steps.find((step) => step.incident === incident.id);
  const show = direction === "faster" && "gains";
  const everyMember = h("a", { href: href("changes", { incident: incident.id, show, view: "ranked" }) }, `All ${whole(members.length)} cases →`);
  return {
    title: incident.title,
    twins: new Map(incident.elsewhere.filter((other) => other.incident).map((other) => [other.series, { id: other.incident }])),
    content: [
      backLink("incidents", { show }, "Incidents"),
      heading(incident.title, joined([`${counted(incident.cases, "case")} of ${counted(incident.operators.length, lead?.isModel ? "model" : "operator")}`, stepSpan(incident), after.date], " · ")),
      h(
        "div.halves",
        h("div.card", incidentFacts(incident, cases[incident.lead.case], leadStep)),
        lead &&
          h(
            "figure.card",
            h("figcaption", h("a", { href: operatorHref(lead) }, caseName(lead)), " ", h("span.case", lead.label)),
            historyChart(series, lead, "time", { ...largeChart(), stressed: leadStep }),
            series.measured.length && historyLegend(series),
          ),
      ),
      h("div.halves.even.close", !incident.fault && causePanel(incident, cases[incident.explained]), (incident.commit || !incident.fault) && commitPanels(incident, cases[incident.rankedFor])),
      incident.fixes.length && h("div.panels.close", incident.fixes.map(proofPanel)),
      incident.models.length && section("Models", "These whole models changed the same way in this build, and spend time in these operators.", incidentModels(incident)),
      incidentCommands(incident),
      incident.fault && section("Cases", "Each one's page tells what goes wrong.", h("div.card", h("ul.leads", incident.faulty.map((index) => h("li", h("a", { href: operatorHref(cases[index]) }, caseName(cases[index])), " ", h("span.case", cases[index].label)))))),
      !incident.fault && section("Cases", "With the size that each change had when it came.", h("div.card.flush", stepList(series, members.slice(0, MEMBERS_SHOWN)), members.length > MEMBERS_SHOWN && h("p.more", everyMember))),
    ],
  };
}

/** The data holds once the arguments that three commands share. */
function allCommands({ commands, fault }) {
  const withVerb = (verb) => commands.compare?.replace("compare", verb);
  return fault ? commands : { ...commands, explain: withVerb("explain"), bisect: withVerb("bisect") };
}

function incidentFacts(incident, lead, leadStep) {
  const { before, after, ratio, typical, basis, cases } = incident;
  const operators = distinct([lead.operator, ...incident.operators]);
  const worse = incident.direction === "slower";
  const today = incident.today.map((on) => h("div", standingToday(on), cases > 1 && on.cases && h("span.soft", ` (${whole(on.cases)} of ${counted(cases, "case")})`), on.tip && tipLine(on.tip)));
  const link = (path) => h("a", { href: href("operator", { name: path }) }, operatorName(path));
  const names = [joined(operators.slice(0, 6).map(link), ", "), operators.length > 6 && disclosure(`${operators.length - 6} more`, () => joined(operators.slice(6).map(link), ", "))];
  return facts([
    [cases > 1 ? "Lead case" : "Case", [caseName(lead), " ", h("span.case", lead.label)]],
    ["State", incidentState(incident)],
    incident.kind === "creep" && ["Creep", "The change built up over this range of builds. No one of them made it."],
    !incident.fault && [
      "At first",
      [
        h(`b.${tone(worse)}`, `${arrow(worse)} ${ratioWords(incident.lead.ratio)}`),
        leadStep?.seconds && [", ", h("span.tight", `from ${leadStep.seconds.map(duration).join(" to ")}`)],
        cases > 1 && h("div.soft", `Of all its cases, the largest was ${ratioWords(ratio)}, and the median one ${times(typical)}.`),
        leadStep?.conflict && h("div.caution", leadStep.conflict),
      ],
    ],
    ["Today", today.length && today],
    ["Hit", names],
    [BASES[basis][0], BASES[basis][1]],
    ["Other results", incident.elsewhere.length && incident.elsewhere.map((other) => elsewhereLine(other))],
    ["Built differently", chips(incident.differences)],
    ["Source", upstreamLink(before, after, leadStep?.candidates)],
  ]);
}

function tipLine({ commit, cases, of }) {
  return h("div.soft", "Up to its real tip, ", hashLink(commit), `, it is not undone in ${whole(cases)} of ${counted(of, "case")}.`);
}

function elsewhereLine({ series: name, incident: id, same, of, ratio }) {
  const about = site.series.find((one) => one.name === name);
  const words = about ? seriesWords(about) : name;
  const verdict = same ? `the same change in ${whole(same)} of ${counted(of, "case")}` : `not seen in ${counted(of, "case")}`;
  return h("div", id ? h("a", { href: href("incident", { series: name, id }) }, words) : words, `: ${verdict}`, same && ratio && h("span.soft", `; the lead case is ${ratioWords(ratio)} there`));
}

function incidentModels({ models }) {
  const since = ([branch, ratio]) => h("div", `Real ${branch}, since the last wheel: ${ratio === 1 ? "unchanged" : ratioWords(ratio)}`);
  const rows = models.map(({ case: item, ratio, atTips = {} }) =>
    h("li.step", h("div.magnitude", stepSize({ kind: "time", worse: ratio > 1, ratio })), h("a.subject", { href: operatorHref(item) }, h("span", caseName(item)), h("span.case", item.label)), h("div.soft", Object.entries(atTips).map(since))),
  );
  return h("div.card.flush", h("ol.steps", rows));
}

/** A command that a panel above offers already is left out. */
function incidentCommands({ id, direction, state, explained, rankedFor, commit, commands }) {
  if (!commands.compare) return section("Go on from here", "The suite does not have this case, so no command selects it.");
  const offers = [
    ["Reproduce it", commands.compare],
    explained !== null && ["Run the experiments", commands.explain],
    rankedFor !== null && !commit && ["Rank the commits", commands.suspects],
    !commit && ["Bisect it", commands.bisect],
    !commit && ["Prove its commit", commands.prove],
    direction === "slower" && state === "open" && ["Accept its cost", `mxbench incidents ${id} --accept REASON`],
  ];
  const rows = offers.filter((offer) => offer?.[1]).map(([purpose, command]) => [purpose, commandBlock(command)]);
  return section("Go on from here", "Run these in the workspace. The size of a change depends on the CPU.", facts(rows, "commands"));
}
