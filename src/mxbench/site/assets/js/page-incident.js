// One incident: what it hit, what is left of it, why, and what to do next.

const MEMBERS_SHOWN = 8;

async function incidentPage(series, params) {
  const [all, steps, cases] = await Promise.all([series.incidents(), series.steps(), series.cases()]);
  const incident = all.find((one) => one.id === params.id) ?? all.find((one) => one.aliases.includes(params.id));
  if (!incident) return notFound("These results have no such incident.", null, ["incidents", "list of incidents"]);
  const { after, direction } = incident;
  const members = steps.filter((step) => step.incident === incident.id);
  const lead = await series.withHistory(cases[incident.lead]);
  const leadStep = lead?.steps.find((step) => step.incident === incident.id);
  const show = direction === "faster" && "gains";
  const everyMember = h("a", { href: href("changes", { incident: incident.id, show, view: "ranked" }) }, `All ${whole(members.length)} cases →`);
  const size = innerWidth < 600 ? { width: 350, height: 240 } : { width: 620, height: 300 };
  return {
    title: incident.title,
    content: [
      backLink("incidents", { show }, "Incidents"),
      heading(incident.title, joined([`${counted(incident.cases, "case")} of ${counted(incident.operators.length, lead?.isModel ? "model" : "operator")}`, stepSpan(incident), after.date], " · ")),
      h(
        "div.halves",
        h("div.card", incidentFacts(incident, leadStep)),
        lead &&
          h(
            "figure.card",
            h("figcaption", "Its largest case: ", h("a", { href: operatorHref(lead) }, caseName(lead)), " ", h("span.case", lead.label)),
            historyChart(series, lead, "time", { ...size, stressed: leadStep }),
            series.measured.length && historyLegend(series),
          ),
      ),
      h("div.halves.even.close", causePanel(incident, cases[incident.explained]), commitPanel(incident)),
      incident.models.length && section("Models", "They changed the same way in this build, and spend time in these operators.", incidentModels(incident)),
      incidentCommands(incident),
      section("Cases", "With the size that each change had when it came.", h("div.card.flush", stepList(series, members.slice(0, MEMBERS_SHOWN)), members.length > MEMBERS_SHOWN && h("p.more", everyMember))),
    ],
  };
}

function incidentFacts(incident, leadStep) {
  const { before, after, ratio, typical, operators, basis } = incident;
  const worse = incident.direction === "slower";
  const today = incident.branches.map(({ branch, build, present, ratio: left }) => {
    const share = incident.cases > 1 ? `${whole(present)} of ${counted(incident.cases, "case")}, up to ` : "";
    return h("div", h("b", branch), build && ` (${build.label})`, ": ", present && left ? `${share}${ratioWords(left)}` : present ? "still present" : "nothing is left");
  });
  const link = (path) => h("a", { href: href("operator", { name: path }) }, operatorName(path));
  const names = [joined(operators.slice(0, 6).map(link), ", "), operators.length > 6 && disclosure(`${operators.length - 6} more`, () => joined(operators.slice(6).map(link), ", "))];
  return facts([
    [
      "Size",
      [
        h(`b.${tone(worse)}`, `${arrow(worse)} ${ratioWords(ratio)}`),
        leadStep?.seconds && [", ", h("span.tight", `from ${leadStep.seconds.map(duration).join(" to ")}`)],
        incident.cases > 1 && h("div.soft", `That is the largest case. The median one is ${ratioWords(typical)}.`),
        leadStep?.conflict && h("div.caution", leadStep.conflict),
      ],
    ],
    ["Today", today.length && today],
    ["Hit", names],
    ["Measured", BASES[basis][1]],
    ["Other results", incident.elsewhere.length && incident.elsewhere.map((other) => elsewhereLine(other))],
    ["Built differently", chips(incident.differences)],
    ["Source", upstreamLink(before, after, leadStep?.candidates)],
  ]);
}

function elsewhereLine({ series: name, incident: id, same, of, ratio }) {
  const about = site.series.find((one) => one.name === name);
  const words = about ? seriesWords(about) : name;
  const verdict = same ? `the same change in ${whole(same)} of ${counted(of, "case")}` : `not seen in ${counted(of, "case")}`;
  return h("div", id ? h("a", { href: href("incident", { series: name, id }) }, words) : words, `: ${verdict}`, same && ratio && h("span.soft", `; the largest case is ${ratioWords(ratio)} there`));
}

function incidentModels({ models }) {
  const rows = models.map(({ case: item, ratio }) => [
    h("a", { href: operatorHref(item) }, caseName(item)),
    h("span.case", item.label),
    h(`span.size.${tone(ratio > 1)}`, `${arrow(ratio > 1)} ${ratioWords(ratio)}`),
  ]);
  return table("Models", ["Model", "Case", ">The whole model, in this build"], rows);
}

/** A command that a panel above offers already is left out. */
function incidentCommands({ causes, suspects, commit, commands }) {
  if (!commands.compare) return section("Go on from here", "The suite does not have this case, so no command selects it.");
  const offers = [
    ["Reproduce it", commands.compare],
    causes && ["Repeat the experiments", commands.explain],
    suspects && !commit && ["Rank the commits", commands.suspects],
    !commit && ["Bisect it", commands.bisect],
  ];
  const rows = offers.filter((offer) => offer?.[1]).map(([purpose, command]) => [purpose, commandBlock(command)]);
  return section("Go on from here", "Run these in the workspace. The size of a change depends on the CPU.", facts(rows, "commands"));
}
