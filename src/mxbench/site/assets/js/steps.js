// A step as a row of a list.

const BASES = {
  bisected: ["✓ Bisected", "Bisection confirmed it in fresh processes."],
  paired: ["Paired", "The two builds took turns on one core. Bisection has not checked it."],
  unpaired: ["? Unconfirmed", "The builds were measured at different moments, as by asv run, so the machine's drift may be all of it."],
};

function lastingFates(step, branch) {
  return step.fates.filter((fate) => ["present", "reduced"].includes(fate.state) && (!branch || fate.branch === branch));
}

function isPresent(step, branch) {
  return lastingFates(step, branch).length > 0;
}

/** Ranks steps that are still present by what is left of them. */
function mostLeftFirst(branch) {
  const left = (step) => Math.max(...lastingFates(step, branch).map((fate) => stepFactor(fate.state === "reduced" ? fate : step)));
  return (one, other) => largestFirst(one, other, left);
}

function fateWords(step, fate) {
  return {
    present: "still present",
    reduced: fate.ratio && `down to ${times(fate.ratio)} by ${fate.build?.label}`,
    undone: `${step.worse ? "fixed" : "lost"} in ${fate.build?.label}`,
    faded: `gone by ${fate.build?.label}`,
    gone: `does not run on ${fate.build?.label}`,
  }[fate.state];
}

function fateLines(step) {
  const outcomes = distinct(step.fates.map((fate) => fateWords(step, fate)));
  return outcomes.length === 1 ? outcomes : step.fates.map((fate) => `${fate.branch}: ${fateWords(step, fate)}`);
}

/** Nothing if every branch keeps all of it. */
function whereItLasts(step) {
  if (step.fates.every((fate) => fate.state === "present")) return null;
  return lastingFates(step).map((fate) => `${fate.state === "reduced" ? `${times(fate.ratio)} left` : "still"} on ${fate.branch}`).join(", ");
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
    ...(brief ? [whereItLasts(step), step.basis === "unpaired" && basisBadge(step)] : fateLines(step)),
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
