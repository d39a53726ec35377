// A step as a row of a list.

const BASES = {
  bisected: ["✓ Bisected", "Bisection confirmed it in fresh processes."],
  paired: ["Paired", "The two builds took turns on one core. Bisection has not checked it."],
  unpaired: ["? Unconfirmed", "The builds were measured at different moments, as by asv run, so the machine's drift may be all of it."],
};

function lastingOn(step, branch) {
  return step.persistence.filter((kept) => ["present", "reduced"].includes(kept.state) && (!branch || kept.branch === branch));
}

function isPresent(step, branch) {
  return lastingOn(step, branch).length > 0;
}

/** Ranks steps that are still present by what is left of them. */
function mostLeftFirst(branch) {
  const left = (step) => Math.max(...lastingOn(step, branch).map((kept) => stepFactor(kept.state === "reduced" ? kept : step)));
  return (one, other) => largestFirst(one, other, left);
}

function persistenceWords(step, kept) {
  return {
    present: "still present",
    reduced: kept.ratio && `down to ${times(kept.ratio)} by ${kept.build?.label}`,
    undone: `${step.worse ? "fixed" : "lost"} in ${kept.build?.label}`,
    faded: `gone by ${kept.build?.label}`,
    gone: `does not run on ${kept.build?.label}`,
  }[kept.state];
}

function persistenceLines(step) {
  const outcomes = distinct(step.persistence.map((kept) => persistenceWords(step, kept)));
  return outcomes.length === 1 ? outcomes : step.persistence.map((kept) => `${kept.branch}: ${persistenceWords(step, kept)}`);
}

/** Nothing if every branch keeps all of it. */
function whereItLasts(step) {
  if (step.persistence.every((kept) => kept.state === "present")) return null;
  return lastingOn(step).map((kept) => `${kept.state === "reduced" ? `${times(kept.ratio)} left` : "still"} on ${kept.branch}`).join(", ");
}

function basisBadge(step) {
  const [text, meaning] = BASES[step.basis];
  return h(`span.badge.${step.basis}`, { title: meaning }, text);
}

/** A long name breaks after a dot or an underscore. */
function operatorName(path) {
  return h("span.operator", path.split(/(?<=[._])/).flatMap((part, index) => [index && h("wbr"), part]));
}

function caseName(item) {
  return [operatorName(item.operator), item.backward && [" ", h("span.badge", "backward")]];
}

function stepSize(step) {
  return h(`span.size.${tone(step.worse)}`, `${arrow(step.worse)} ${stepWords(step)}`);
}

function stepSpan(step) {
  return `${step.before.label} → ${step.after.label}`;
}

/** A brief row leaves out what a narrow column has no room for. */
function stepRow(series, step, brief) {
  const command = series.command("compare", step.before, step.after, step.case);
  const notes = [
    stepSpan(step),
    ...(brief ? [whereItLasts(step), step.basis === "unpaired" && basisBadge(step)] : persistenceLines(step)),
    step.output && h("span.badge.notable", { title: step.output }, "output changed"),
  ];
  return h(
    "li.step",
    h("div.magnitude", stepSize(step), step.interval && h("small", { title: "95% interval" }, intervalWords(step))),
    h(`a.subject.${step.kind}`, { href: step.href ?? stepHref(step) }, h("span", caseName(step.case)), h("span.case", { title: brief && step.case.label }, step.case.label)),
    h("div.when", notes.filter(Boolean).map((note) => h("span", note))),
    !brief && h("div.actions", basisBadge(step), command && copyButton(command, "Copy command")),
  );
}

function stepList(series, steps, brief = false) {
  return h(brief ? "ol.steps.brief" : "ol.steps", steps.map((step) => stepRow(series, step, brief)));
}
