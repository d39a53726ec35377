// What is known of an incident's origin. Proof, experiment and suspicion each have their own look and mark.

const EVIDENCE = {
  proof: ["✓", "Bisected", "Measuring the commits one by one led to this one."],
  experiment: ["◆", "Experiment", "Both builds were measured again with one thing changed."],
  suspicion: ["?", "Suspect", "Ranked by what the commits touch. No commit was measured."],
};
const CAUSE_WORDS = {
  onednn: "oneDNN",
  onednn_rnn: "oneDNN's RNN",
  onednn_weight_layout: "oneDNN's weight layout",
  onednn_kernel: "oneDNN's choice of kernel",
  blas_kernels: "BLAS kernels",
  kernel: "time in the kernel",
  overhead: "call overhead",
};
// These tell where the time goes, and not why.
const LOCATIONS = ["kernel", "overhead"];

function causeWords({ cause }) {
  return CAUSE_WORDS[cause] ?? cause.replaceAll("_", " ");
}

function trueCauses(incident) {
  return (incident.causes ?? []).filter(({ cause }) => !LOCATIONS.includes(cause));
}

function evidenceBadge(kind, text) {
  const [mark, name, meaning] = EVIDENCE[kind];
  return h(`span.evidence.${kind}`, { title: meaning }, `${mark} ${name}`, text && `: ${text}`);
}

function suspectWords({ commit, pull_request: number }) {
  return number ? `#${number}` : commit.slice(0, 8);
}

function noCauseWords({ reproduced, causes }) {
  return reproduced === false ? "not reproduced" : `no cause found${causes.map(({ cause }) => ` (${cause})`).join("")}`;
}

/** For a row of a list. A bisected commit leaves no room for suspects. */
function evidenceBadges(incident) {
  const causes = trueCauses(incident);
  const [suspect] = incident.suspects ?? [];
  return [
    incident.commit && evidenceBadge("proof", incident.commit.slice(0, 8)),
    causes.length ? evidenceBadge("experiment", causeWords(causes[0])) : incident.causes && h("span.soft", noCauseWords(incident)),
    !incident.commit && suspect && evidenceBadge("suspicion", suspectWords(suspect)),
    incident.basis === "unpaired" && basisBadge(incident),
  ];
}

function evidencePanel(kind, title, ...content) {
  return h(`section.card.panel.${kind}`, h("div.toolbar", h("h2", title), evidenceBadge(kind)), h("p.note", EVIDENCE[kind][2]), content);
}

/** Where a kind of evidence was never sought. */
function absentPanel(title, why, command) {
  return h("section.card", h("h2", title), h("p.note", why), command && commandBlock(command));
}

function hashLink(commit) {
  const text = h("code", commit.slice(0, 8));
  return site.commitUrl ? h("a", { href: site.commitUrl + commit }, text) : text;
}

function causePanel(incident, explained) {
  const { causes, leads, workaround, workaroundCost, reproduced, commands } = incident;
  if (!causes) return absentPanel("Cause", "No experiment is stored. This looks for a cause and a workaround:", commands.explain);
  const variables = Object.entries(workaround ?? {}).map(([name, value]) => `${name}=${shellWord(value)}`);
  return evidencePanel(
    "experiment",
    reproduced === false ? "Not reproduced" : trueCauses(incident).length ? "Cause" : "No cause found",
    reproduced === false && h("p.caution", "The change did not show again in this experiment."),
    causes.length && facts(causes.map((one) => [h("b", causeWords(one)), one.evidence]), "stacked"),
    reproduced !== false && !trueCauses(incident).length && h("p", "None of the experiments removed the change."),
    leads.length && [h("h3", "Leads that no experiment proves"), h("ul.leads", leads.map((lead) => h("li", lead)))],
    explained && h("p.note.tail", "Tried on ", caseName(explained), " ", h("span.case", explained.label), "."),
    variables.length && [h("h3", "Workaround"), commandBlock(`export ${variables.join(" ")}`), workaroundCost && h("p.note.tail", workaroundCost)],
  );
}

function shellWord(text) {
  return /^[\w.,:/+-]+$/.test(text) ? text : `'${String(text).replaceAll("'", "'\\''")}'`;
}

function commitPanel(incident) {
  const { commit, suspects, commands, after } = incident;
  if (commit) return evidencePanel("proof", "The commit that did it", h("p.figure", hashLink(commit), after.subject && [" ", after.subject]));
  if (!suspects) return absentPanel("Suspects", "No ranking is stored. This ranks the commits between the two builds:", commands.suspects);
  const rows = suspects.map(({ commit: hash, pull_request: number, date, score, reasons, side }) => {
    const pull = number && (site.pullUrl ? h("a", { href: site.pullUrl + number }, `#${number}`) : `#${number}`);
    const share = h("span.score", { title: "Its share of the ranking's whole score" }, h("span.meter", h("span", { style: `width:${100 * score}%` })), `${whole(100 * score)}%`);
    return h("li", h("div.toolbar", h("span", joined([hashLink(hash), pull, date && h("span.soft", date), side === "base" && h("span.soft", `only in ${incident.before.label}`)], " · ")), share), h("p.note", reasons.join("; ")));
  });
  return evidencePanel("suspicion", "Suspects", rows.length ? h("ol.suspects", rows) : h("p", "No commit between the two builds stands out."));
}
