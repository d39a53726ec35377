// How the figures were taken, and how far to trust them.

function methodPage(series) {
  const { leastUnpairedStep, threshold, falseDiscoveryRate } = site.rules;
  const prose = h(
    "div.prose",
    h("h2", "Measuring"),
    h("p", "A time is one call of the operator, or one backward pass, or one call or training step of a model, with the wait for MXNet's engine. It includes some tens of µs of call overhead. Peak memory is what one forward call allocates."),
    h("p", "A machine's speed drifts by tens of percent within seconds. So the builds take turns, in samples of about a millisecond, and the drift that they share cancels out. Both ", h("code", "asv run"), " and ", h("code", "mxbench run"), " measure this way."),
    h("p", "Each process has a bias of its own too, so the unit of evidence is a generation: one fresh process for each build. It gives the mean cost of a call, which includes whatever only some calls pay. A value is the median of several generations."),
    h("h2", "What counts as a change"),
    h("p", "Each build is held against the nearest earlier one that ran the case, by the rule of ", h("code", "mxbench compare"), ". A change of time or of memory is listed if:"),
    h(
      "ul",
      h("li", `it is ${percent(threshold)} or more;`),
      h("li", `its generations agree so well that at most ${percent(falseDiscoveryRate)} of the changes listed for the two builds are expected to lie within half of that.`),
    ),
    h("p", "The whole series is searched too, for a step between noisy builds and for creep: a change that builds up over many. Such a figure pools the builds on either side."),
    h("p", "Smaller and noisier changes are left out, so the list is not complete. The overview, Changes, Compare and asv's list of regressions all count by this one rule."),
    h("p", "A ratio and the times beside it come from one measurement. If a second one gives another size, the change says so. If it shows no change, or the opposite one, the case is listed as a conflict."),
    facts(Object.keys(BASES).map((basis) => [basisBadge({ basis }), BASES[basis][1]])),
    h("p", `An unconfirmed change is listed from ${percent(leastUnpairedStep)} up, and has no interval.`),
    h("h2", "Incidents"),
    h("p", "An incident gathers the changes that came with one build and seem to share a cause. In doubt, two stay two. It is led by the case that keeps most of the change today. Its harm grows with what is left of it today, and with the operators and, above all, the models that it hits. What is known of its origin is of three kinds:"),
    facts(Object.entries(EVIDENCE).map(([kind, [, , meaning]]) => [evidenceBadge(kind), meaning])),
    h("p", "A figure holds for the machine that gave it. oneDNN and OpenBLAS choose their kernels by CPU, and many changes come from how a wheel was built, not from MXNet's code."),
  );
  return {
    title: "Method",
    content: [
      heading("Method", "How the figures were taken, and how far to trust them."),
      h("div.halves", prose, series && h("div", falseAlarms(series), machineFacts(series))),
      series && section(series.ranked.length < series.measured.length ? "The latest builds" : "Builds", null, buildTable(series)),
    ],
  };
}

function falseAlarms(series) {
  const tests = Object.entries(series.overview.selftests).map(([name, { date, threshold, null: same, planted }]) => [
    h("p.figure", h("b", `${same.slower + same.faster} of ${whole(same.cases)}`), " cases raised a false alarm"),
    h("p.note", `${series.build(name)?.label ?? name} against itself, at a threshold of ${percent(threshold)}, on ${date}. Inconclusive:\u00a0${same.inconclusive}.`),
    h("p.figure", h("b", `${whole(planted.slower)} of ${whole(planted.cases)}`), " injected slowdowns were found"),
    h("p.note", `Every call was held back by ${percent(planted.injected)}. Inconclusive:\u00a0${planted.inconclusive}.`),
  ]);
  const absent = h("p", "No self-test is stored for this machine, so its false-alarm rate is not known. ", h("code", "mxbench selftest --save"), " measures it.");
  return h("section.card", h("h2", "False alarms on this machine"), tests.length ? tests : absent);
}

function machineFacts({ machine, hardware, description, date, overview }) {
  return h(
    "section.card",
    h("h2", "This machine"),
    facts([
      ["Name", machine],
      ["CPU", hardware.cpu],
      ["Cores", hardware.num_cpu],
      ["Memory", hardware.ram],
      ["System", [hardware.os, hardware.arch].filter(Boolean).join(" ")],
      ["Settings", description],
      ["Last measured", date],
      ["Left out", overview.outdated && `${counted(overview.outdated, "value")} from other versions of their benchmarks`],
    ]),
  );
}

function buildTable(series) {
  const rows = series.ranked.map((build) => [
    [h("b", build.label), build.subject && h("div.soft", build.subject)],
    h("span.tight", branchWords(build)),
    h("span.tight", build.date),
    build.upstream && hashLink(build.upstream),
    build.parent && buildChanges(build.parent, build),
  ]);
  return table("Builds", ["Build", "Branch", "Date", "Upstream commit", "Built differently from the one before"], rows);
}
