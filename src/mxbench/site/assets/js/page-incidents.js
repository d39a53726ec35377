// Incidents: the changes that share a build and a cause.

const INCIDENTS_PER_PAGE = 30;
const FAULT_WORDS = { failure: "Fails", leak: "Leaks", output: "Other output" };
const STATES = new Map([["open", "Open"], ["accepted", "Accepted"], ["fixed", "Fixed"]]);

function incidentHref({ id, branch }) {
  return href("incident", { id, branch });
}

/** What is left of its lead case, or the first size if nothing is. */
function incidentSize({ direction, fault, lead: { ratio, left } }) {
  if (fault) return h("div.magnitude", h(`span.size.${left ? "worse" : "soft"}`, FAULT_WORDS[fault]), !left && h("small", "at the time"));
  const worse = direction === "slower";
  const when = !left ? "at the time" : times(left) !== times(ratio) && todayWords(left, ratio);
  return h("div.magnitude", h(`span.size.${left ? tone(worse) : "soft"}`, `${arrow(worse)} ${ratioWords(left ?? ratio)}`), when && h("small", when));
}

/** A fault has the ratio 1, and no size. */
function standingToday({ branch, words, ratio, tip }) {
  return [h("b", branch), `: ${words}`, ratio && (ratio === 1 ? " there" : ` ${ratioWords(ratio)}`), tip?.state && `, ${tip.state} at the real tip`];
}

/** Nothing for a gain. A fix may be a commit or a wheel. */
function incidentState({ direction, state, reason, fixed_by: fix }) {
  const by = fix && [state === "fixed" ? " by " : " with a fix in ", /^[0-9a-f]{40,}$/.test(fix) ? hashLink(fix) : fix];
  return direction === "slower" && h("span.state", h(`span.badge.${state}`, STATES.get(state)), by, state === "accepted" && ` ${reason}`);
}

function incidentRow(incident) {
  const models = distinct(incident.models.map((one) => one.case.operator));
  const machines = distinct(incident.elsewhere.filter((other) => other.same).map((other) => other.machine));
  return h(
    "li.incident",
    incidentSize(incident),
    h(
      "div.about",
      h("a.title", { href: incidentHref(incident) }, incident.title),
      h("p.today", joined([incidentState(incident), ...incident.today.map(standingToday)], " · ")),
      h("p", joined([counted(incident.cases, "case"), stepSpan(incident), models.length && ["models: ", h("b", models.join(", "))], machines.length && `seen on ${machines.join(", ")} too`], " · ")),
    ),
    h("div.origin", evidenceBadges(incident)),
  );
}

function incidentList(incidents) {
  return h("ol.incidents", incidents.map(incidentRow));
}

/** What its row shows beside its cases, for the text filter. */
function incidentText(incident) {
  const badges = evidenceBadges(incident).filter(Boolean).map((badge) => badge.textContent);
  return [incident.title, incident.id, incident.commit, incident.reason, incident.after.subject, ...badges].join(" ");
}

/** A section of another page. It is left out if there are none. */
function incidentSection(title, incidents) {
  const [first, rest] = [incidents.slice(0, 3), incidents.slice(3)];
  const more = rest.length && h("div.more", disclosure(`${rest.length} more`, () => incidentList(rest)));
  return incidents.length && section(title, null, h("div.card.flush", incidentList(first), more));
}

async function incidentsPage(series, params) {
  const [all, cases] = await Promise.all([series.incidents(params.branch), series.cases()]);
  const texts = new Map(params.q ? all.map((incident) => [incident, incidentText(incident)]) : []);
  const filter = await caseFilter(series, params, [...texts.values()]);
  const members = filter.isSet && grouped(await series.steps(), (step) => step.incident);
  const hasCase = (incident) => [...(members.get(incident.id) ?? incident.faulty.map((index) => ({ case: cases[index] }))), ...incident.models].some((one) => filter.passes(one.case, texts.get(incident)));
  const matching = all.filter(
    (incident) =>
      beganAsAsked(series, incident, params) &&
      (!params.state || (STATES.has(params.state) ? incident.state === params.state : incident.present === (params.state === "present"))) &&
      (!params.least || factor(incident.ratio) >= Number(params.least)) &&
      (!params.evidence || EVIDENCE_FILTERS.get(params.evidence)?.[1](incident)) &&
      (!filter.isSet || hasCase(incident)),
  );
  const direction = params.show === "gains" ? "faster" : "slower";
  const sided = (side) => matching.filter((incident) => incident.direction === side);
  const [shown, pager] = paged(sided(direction), INCIDENTS_PER_PAGE, params);
  const reset = h("a", { href: unfilteredHref() }, "Clear the filters");
  return {
    title: "Incidents",
    content: [
      heading("Incidents", "Each gathers the changes that came with one build and seem to share a cause. The most harmful are first. The figures are those of the case that a title names first."),
      h("div.toolbar", directionTabs(sided("slower").length, sided("faster").length, params), evidenceLegend(shown), series.tips().length > 1 && h("a.button", { href: href("backports") }, "Gains to back-port →")),
      h(
        "div.filters",
        historyFilters(series, all.map((incident) => incident.after), params, true, [...STATES]),
        choice("least", "First size", [["", "All"], ...["1.5", "2", "4", "10"].map((size) => [size, `${size}× or more`])], params.least),
        choice("evidence", "Evidence", [["", "All"], ...[...EVIDENCE_FILTERS].map(([name, [text]]) => [name, text])], params.evidence),
        caseFilters(cases, params, "Operator, model, cause or commit"),
      ),
      filter.note,
      shown.length ? h("div.card.flush", incidentList(shown)) : emptyState(all.length || params.branch ? ["No incident matches. ", reset, "."] : "These results hold no incident."),
      pager,
    ],
  };
}
