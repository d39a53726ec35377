// A step as a row of a list.

const BASES = {
  bisected: ["Measured twice", "A second measurement of the two builds, in fresh processes, confirmed it."],
  paired: ["Measured once", "The two builds took turns on one core, in several fresh processes."],
  unpaired: ["? Unconfirmed", "The builds were measured at different moments, so the machine's drift may be all of it."],
};

/** The ratios that are left of a step: on `branch`, or on each that still has it. */
function ratiosLeft(step, branch) {
  return Object.entries(step.left).filter(([name]) => !branch || name === branch).map(([, ratio]) => ratio);
}

function isPresent(step, branch) {
  return ratiosLeft(step, branch).length > 0;
}

function ratioLeft(step, branch) {
  return ratiosLeft(step, branch).sort((one, other) => stepFactor({ ratio: other }) - stepFactor({ ratio: one }))[0];
}

function mostLeftFirst(branch) {
  return (one, other) => largestFirst(one, other, (step) => stepFactor({ ratio: ratioLeft(step, branch) }));
}

function persistenceWords(step, kept) {
  return {
    present: step.kind === "recovers" ? "still works" : step.worse ? "still present" : "still holds",
    reduced: kept.ratio && `down to ${times(kept.ratio)} by ${kept.build?.label}`,
    undone: `${step.kind === "recovers" ? "fails again" : step.worse ? "fixed" : "lost"} in ${kept.build?.label}`,
    faded: `gone by ${kept.build?.label}`,
    gone: `does not run on ${kept.build?.label}`,
  }[kept.state];
}

function persistenceLines(step) {
  const outcomes = distinct(step.persistence.map((kept) => persistenceWords(step, kept)));
  return outcomes.length === 1 ? outcomes : step.persistence.map((kept) => `${kept.branch}: ${persistenceWords(step, kept)}`);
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
  return [operatorName(item.operator), item.pass !== "forward" && [" ", h("span.badge", item.pass === "train" ? "training" : item.pass)]];
}

function stepSize(step) {
  if (step.kind === "conflict") return h("span.size.soft", stepWords(step));
  return h(`span.size.${tone(step.worse)}`, `${arrow(step.worse)} ${stepWords(step)}`);
}

function stepSpan(step) {
  return `${step.before.label} → ${step.after.label}`;
}

/** The first size is told only where it differs by more than noise would. */
function todayWords(left, first) {
  return first && factor(left / first) >= 1 + site.rules.threshold ? `today; ${times(first)} at first` : "today";
}

/** With `today`, the size is what is left on `branch`, or on any: a list prints the figure that it is ordered by. */
function stepRow(series, step, { today, branch }) {
  const command = series.command("compare", step.before, step.after, step.case);
  const ratio = (today && ratioLeft(step, branch)) || step.ratio;
  const below =
    ratio && times(ratio) !== times(step.ratio ?? 1)
      ? h("small", todayWords(ratio, step.ratio))
      : step.leaked
        ? h("small", `${byteSize(step.leaked)} a call`)
        : step.interval && step.ratio && h("small", { title: "95% interval" }, intervalWords(step));
  const notes = [
    stepSpan(step),
    step.creep && h("span.badge", { title: "It built up over these builds, and no one of them made it." }, "creep"),
    ...persistenceLines(step),
    step.output && h("span.badge.notable", { title: step.output }, "output changed"),
    step.conflict && step.ratio && h("span.badge.notable", { title: step.conflict }, "size disputed"),
  ];
  return h(
    "li.step",
    h("div.magnitude", stepSize({ ...step, ratio }), below),
    h(`a.subject.${step.kind}`, { href: step.href ?? stepHref(step) }, h("span", caseName(step.case)), h("span.case", step.case.label)),
    h("div.when", notes.filter(Boolean).map((note) => h("span", note))),
    h("div.actions", basisBadge(step), command && copyButton(command, "Copy command")),
  );
}

function stepList(series, steps, style = {}) {
  return h("ol.steps", steps.map((step) => stepRow(series, step, style)));
}
