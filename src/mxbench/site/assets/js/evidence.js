// What is known of an incident's origin. Proof, experiment and suspicion each have their own look and mark.

const EVIDENCE = {
  proof: ["✓", "Commit found", "This commit was measured against its parent, and holds the change."],
  experiment: ["◆", "Experiment", "Both builds were measured again with one thing changed."],
  suspicion: ["?", "Suspect", "Ranked by what the commits touch, and not proven."],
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

function causeWords(cause) {
  return CAUSE_WORDS[cause] ?? cause.replaceAll("_", " ");
}

// By its name in an address: each choice of the evidence filter, and whether an incident has it.
const EVIDENCE_FILTERS = new Map([
  ["commit", ["Commit found", (incident) => incident.commit]],
  ["cause", ["Cause found by experiment", (incident) => incident.trueCauses.length]],
  ["suspect", ["A suspect commit", (incident) => !incident.commit && incident.suspects.length]],
  ["twice", ["Measured twice", (incident) => incident.basis === "bisected"]],
  ["once", ["Measured once", (incident) => incident.basis !== "bisected"]],
]);

function evidenceBadge(kind, text) {
  const [mark, name, meaning] = EVIDENCE[kind];
  return h(`span.evidence.${kind}`, { title: meaning }, `${mark} ${name}`, text && `: ${text}`);
}

function suspectWords({ commit, pull_request: number }) {
  return number ? `#${number}` : commit.slice(0, 8);
}

/** For a row of a list. A bisected commit leaves no room for suspects. */
function evidenceBadges(incident) {
  const causes = incident.trueCauses;
  const suspect = incident.suspects.find((one) => !one.refuted);
  return [
    incident.commit && evidenceBadge("proof", incident.commit.slice(0, 8)),
    causes.length ? evidenceBadge("experiment", causes.map(causeWords).join(", ")) : h("span.soft", incident.causeWords),
    !incident.commit && suspect && evidenceBadge("suspicion", suspectWords(suspect)),
    incident.basis === "unpaired" && basisBadge(incident),
  ];
}

/** Explains the marks that these incidents have, and no other. */
function evidenceLegend(incidents) {
  const marks = [["proof", "commit", "by measurement"], ["experiment", "cause", "a tested cause"], ["suspicion", "suspect", "not measured"]];
  const used = marks.filter(([, filter]) => incidents.some(EVIDENCE_FILTERS.get(filter)[1]));
  return h("ul.legend", used.map(([kind, , meaning]) => h("li", evidenceBadge(kind), meaning)));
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

function otherCaseNote(incident, item, words) {
  return item.index !== incident.lead.case && h("p.caution", `${words} another case of this incident: `, caseName(item), " ", h("span.case", item.label), ".");
}

function causePanel(incident, explained) {
  const { causes, leads, fusion, workaround, workaround_cost: workaroundCost, reproduced, commands, trueCauses } = incident;
  if (!explained) return absentPanel("Cause", "No experiment is stored. This looks for a cause and a workaround:", commands.explain);
  const variables = Object.entries(workaround ?? {}).map(([name, value]) => `${name}=${shellWord(value)}`);
  return evidencePanel(
    "experiment",
    reproduced === false ? "Not reproduced" : trueCauses.length ? "Cause" : "No cause found",
    otherCaseNote(incident, explained, "Tried on"),
    reproduced === false && h("p.caution", "The change did not show again in this experiment."),
    causes.length && facts(causes.map((one) => [h("b", causeWords(one.cause)), one.evidence]), "stacked"),
    reproduced !== false && !trueCauses.length && h("p", "None of the experiments removed the change."),
    leads.length && [h("h3", "Leads that no experiment proves"), h("ul.leads", leads.map((lead) => h("li", lead)))],
    fusion && [h("h3", "Workaround"), h("p", fusion)],
    variables.length && [h("h3", fusion ? "Where it can't be fused" : "Workaround"), commandBlock(`export ${variables.join(" ")}`), workaroundCost && h("p.note.tail", workaroundCost)],
  );
}

function shellWord(text) {
  return /^[\w.,:/+-]+$/.test(text) ? text : `'${String(text).replaceAll("'", "'\\''")}'`;
}

function pullLink(number) {
  return number && (site.pullUrl ? h("a", { href: site.pullUrl + number }, `#${number}`) : `#${number}`);
}

/** What compiled commits have shown. Only one that names a commit has the mark of a proof. */
function proofPanel({ commit, pull, headline, details }) {
  const title = h("div.toolbar", h("h2", headline), commit && evidenceBadge("proof"));
  const figure = commit && h("p.figure", joined([hashLink(commit), pullLink(pull)], " · "));
  return h(`section.card.panel.${commit ? "proof" : "experiment"}`, title, figure, h("ul.leads", details.map((line) => h("li", line))));
}

function commitPanels(incident, ranked) {
  const isNamed = incident.commit && incident.proofs.length;
  return h("div.panels", incident.proofs.map(proofPanel), !isNamed && commitPanel(incident, ranked));
}

function commitPanel(incident, ranked) {
  const { commit, suspects, commands, after } = incident;
  if (commit) return evidencePanel("proof", "The commit that did it", h("p.figure", hashLink(commit), after.name === commit && after.subject && [" ", after.subject]), after.name !== commit && h("p.note.tail", "It came in with the merge ", hashLink(after.name), "."));
  if (!ranked) return absentPanel("Suspects", "No ranking is stored. This ranks the commits between the two builds:", commands.suspects);
  const rows = suspects.map(({ commit: hash, pull_request: number, date, score, reasons, side, refuted }) => {
    const share = h("span.score", { title: "Its share of the ranking's whole score" }, h("span.meter", h("span", { style: `width:${100 * score}%` })), `${whole(100 * score)}%`);
    return h("li", h("div.toolbar", h("span", joined([hashLink(hash), pullLink(number), refuted && h("b", "refuted"), date && h("span.soft", date), side === "base" && h("span.soft", `only in ${incident.before.label}`)], " · ")), share), h("p.note", reasons.join("; ")));
  });
  return evidencePanel("suspicion", "Suspects", otherCaseNote(incident, ranked, "Ranked for"), rows.length ? h("ol.suspects", rows) : h("p", "No commit between the two builds stands out."));
}
