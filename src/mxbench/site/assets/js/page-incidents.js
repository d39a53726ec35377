// Incidents: the changes that share a build and a cause.

const INCIDENTS_PER_PAGE = 30;

function incidentHref({ id }) {
  return href("incident", { id });
}

function branchesKeeping(incident, branch) {
  return incident.branches.filter((one) => one.present && (!branch || one.branch === branch));
}

/** What is left of its largest case, or the first size if nothing is. */
function incidentSize(incident, branch) {
  const worse = incident.direction === "slower";
  const left = branchesKeeping(incident, branch).map((one) => one.ratio).filter(Boolean).sort((one, other) => factor(other) - factor(one))[0];
  const when = !left ? "at the time" : times(left) !== times(incident.ratio) && todayWords(left, incident.ratio);
  const notes = [incident.cases > 1 && "its largest case", when];
  return h("div.magnitude", h(`span.size.${left ? tone(worse) : "soft"}`, `${arrow(worse)} ${ratioWords(left ?? incident.ratio)}`), notes.map((note) => note && h("small", note)));
}

function incidentRow(incident, branch) {
  const keeping = branchesKeeping(incident).map((one) => one.branch);
  const models = distinct(incident.models.map((one) => one.case.operator));
  const machines = distinct(incident.elsewhere.filter((other) => other.same).map((other) => other.machine));
  return h(
    "li.incident",
    incidentSize(incident, branch),
    h(
      "div.about",
      h("a.title", { href: incidentHref(incident) }, incident.title),
      h(
        "p",
        joined([counted(incident.cases, "case"), stepSpan(incident), keeping.length ? `still on ${keeping.join(" and ")}` : "no longer present", machines.length && `seen on ${machines.join(", ")} too`], " · "),
      ),
      models.length && h("p", "Models: ", h("b", models.join(", "))),
    ),
    h("div.origin", evidenceBadges(incident)),
  );
}

function incidentList(incidents, branch) {
  return h("ol.incidents", incidents.map((incident) => incidentRow(incident, branch)));
}

/** A section of another page. It is left out if there are none. */
function incidentSection(title, incidents) {
  const [first, rest] = [incidents.slice(0, 3), incidents.slice(3)];
  const more = rest.length && h("div.more", disclosure(`${rest.length} more`, () => incidentList(rest)));
  return incidents.length && section(title, null, h("div.card.flush", incidentList(first), more));
}

async function incidentsPage(series, params) {
  const [all, filter] = await Promise.all([series.incidents(), caseFilter(series, params)]);
  const build = series.build(params.build);
  const members = params.q && grouped(await series.steps(), (step) => step.incident);
  const isNamed = (incident) =>
    incident.title.toLowerCase().includes(params.q.trim().toLowerCase()) || [...(members.get(incident.id) ?? []), ...incident.models].some((one) => filter.passes(one.case));
  const matching = all.filter(
    (incident) =>
      (!params.branch || incident.after.branches.includes(params.branch)) &&
      (!params.build || incident.after === build) &&
      (!params.state || branchesKeeping(incident, params.branch).length > 0 === (params.state === "present")) &&
      (!params.least || factor(incident.ratio) >= Number(params.least)) &&
      (!params.q || isNamed(incident)),
  );
  const direction = params.show === "gains" ? "faster" : "slower";
  const sided = (side) => matching.filter((incident) => incident.direction === side);
  const [shown, pager] = paged(sided(direction), INCIDENTS_PER_PAGE, params);
  const reset = h("a", { href: href("incidents", { show: params.show }) }, "Clear the filters");
  return {
    title: "Incidents",
    content: [
      heading("Incidents", "Each gathers the changes that came with one build and seem to share a cause. The most harmful are first."),
      h("div.toolbar", directionTabs(sided("slower").length, sided("faster").length, params), evidenceLegend()),
      h(
        "div.filters",
        historyFilters(series, all.map((incident) => incident.after), params),
        choice("least", "First size", [["", "All"], ...["1.5", "2", "4", "10"].map((size) => [size, `${size}× or more`])], params.least),
        textFilter("Operator, model or case", params.q),
      ),
      filter.note,
      shown.length ? h("div.card.flush", incidentList(shown, params.branch)) : emptyState(all.length ? ["No incident matches. ", reset, "."] : "These results hold no incident."),
      pager,
    ],
  };
}

function evidenceLegend() {
  const meanings = { proof: "proven", experiment: "tested", suspicion: "not measured" };
  return h("ul.legend", Object.entries(meanings).map(([kind, meaning]) => h("li", evidenceBadge(kind), meaning)));
}
