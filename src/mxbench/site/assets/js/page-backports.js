// Back-ports: the gains that one branch has and another lacks.

async function backportsPage(series, params) {
  const [pairs, cases] = await Promise.all([load(`${series.prefix}-backports`), series.cases()]);
  const head = [backLink("incidents", {}, "Incidents"), heading("Back-ports", "The gains that one branch has and another lacks, the largest first. A gain that both have is left out, however it came.")];
  const pair = pairs.find((one) => (params.old ?? one.old) === one.old && (params.new ?? one.new) === one.new);
  if (!pairs.length) return { title: "Back-ports", content: [head, emptyState("These results hold only one branch.")] };
  if (!pair) return notFound("These results have no such two branches.", null, ["backports", "list of back-ports"]);
  const [shown, pager] = paged(pair.gains, INCIDENTS_PER_PAGE, params);
  const directions = pairs.map((one) => [`${one.new} → ${one.old} (${whole(one.gains.length)})`, hrefWith({ old: one.old, new: one.new }), one === pair]);
  const [machine, name] = [series.machine, series.series].map(shellWord);
  return {
    title: "Back-ports",
    content: [
      head,
      h("div.toolbar", tabs("From and to", directions)),
      shown.length ? h("div.card.flush", h("ol.incidents", shown.map((gain) => backportRow(gain, pair, cases)))) : emptyState(`${pair.old} lacks no gain of ${pair.new}.`),
      pager,
      shown.length && section("Do they apply?", "This tries each commit on the other branch, in a scratch folder. It needs the repository.", commandBlock(`mxbench backports ${shellWord(pair.old)} ${shellWord(pair.new)} --machine ${machine} --series ${name}`)),
    ],
  };
}

function backportRow({ incident, title, ratio, cases: places, commit, proven }, pair, cases) {
  const first = cases[places[0]];
  return h(
    "li.incident",
    h("div.magnitude", h("span.size.better", `${arrow(false)} ${ratioWords(ratio)}`), h("small", `than ${pair.old} today`)),
    h("div.about", h("a.title", { href: href("incident", { id: incident }) }, title), h("p", `${pair.old} lacks it in ${counted(places.length, "case")}, most in `, caseName(first), " ", h("span.case", first.label))),
    h("div.origin", commit ? [evidenceBadge(proven ? "proof" : "suspicion"), hashLink(commit)] : h("span.soft", "No commit is known")),
  );
}
