// The first page: the branch tips, the largest regressions, and where each category moved.

async function overviewPage(series) {
  const hero = await headline(series);
  // The tips of two branches, with nothing else, have no step between them.
  const hasHistory = series.measured.some((build) => build.parent);
  if (!hasHistory && !series.largest.length) return { content: [hero, series.measured.length > 1 && (await largestDifferences(series))] };
  const heatNote = "Time against the build before, as a geometric mean. A cell leads to its cases.";
  const heat = hasHistory && section("Where each build moved", heatNote, heatMap(series));
  return { content: [hero, h("div.columns", largestRegressions(series), heat)] };
}

async function headline(series) {
  const { cases, operators } = series.overview;
  const scope = `${counted(cases, "case")} of ${counted(operators, "operator")}`;
  if (series.measured.length < 2) {
    const title = series.measured.length ? `Only ${series.measured[0].label} is measured so far` : "Only bisections are stored so far";
    const advice = ["Record more builds with ", h("code", "mxbench run ALL"), " to see what changed."];
    return heading(title, h("a", { href: href("operators") }, scope), ". ", advice);
  }
  const [base, next] = series.headlinePair();
  const rows = (await judgeBuilds(series, base.build, next.build)).filter((row) => row?.ratio);
  const name = ({ branch, build }) => (branch ? h("span.build", branch, " ", h("span.soft", `(${build.label})`)) : build.label);
  if (!rows.length) return heading(["No case has a time on both ", name(next), " and ", name(base)], `${scope}.`);

  const comparison = { base: base.build.name, new: next.build.name };
  const count = (verdict, order) => {
    const number = countOf(rows, verdict);
    const text = `${verdict} in ${verdict === "slower" ? counted(number, "case") : whole(number)}`;
    return h(`a.${tone(verdict === "slower")}`, { href: href("compare", { ...comparison, verdict, order }) }, text);
  };
  const median = medianRatio(rows);
  const unpaired = rows.filter((row) => !row.paired).length;
  return h(
    "div.hero",
    h(
      "div",
      h("p.eyebrow", `${scope} on ${counted(series.measured.length, "build")}`),
      h("h1", "Against ", name(base), ", ", name(next), " is ", count("slower"), " and ", count("faster", "up"), "."),
      h(
        "p.lead",
        `Of the ${counted(rows.length, "case")} that both run, the median one is `,
        factor(median) < 1.005 ? "unchanged." : `${ratioWords(median)}.`,
        unpaired && [" ", h("span.badge.unpaired", { title: BASES.unpaired[1] }, `? ${whole(unpaired)} unconfirmed`)],
      ),
      h(
        "p.buttons",
        series.builds.some((build) => build.parent) && h("a.button.primary", { href: href("changes") }, "See the regressions"),
        h("a.button", { href: href("compare", comparison) }, "Compare case by case"),
      ),
    ),
    h(
      "figure.card",
      h("figcaption", `Cases by their time on ${next.build.label} over that on ${base.build.label}`),
      ratioChart(rows, innerWidth < 600 ? 350 : 540),
    ),
  );
}

function largestRegressions(series) {
  const { lasting } = series.overview;
  if (!lasting) return section("Largest regressions still present", null, emptyState("None in these results."));
  const all = h("a", { href: href("changes", { state: "present", view: "ranked" }) }, `All ${whole(lasting)} still present →`);
  const note = "With 95% intervals. At most two of a category and build.";
  return section("Largest regressions still present", note, h("div.card.flush", stepList(series, series.largest, true), h("p.more", all)));
}

/** In place of steps, where no stored build descends from another. */
async function largestDifferences(series) {
  const [before, after] = series.headlinePair().map((tip) => tip.build);
  const [cases, judged] = await Promise.all([series.cases(), judgeBuilds(series, before, after)]);
  const list = (verdict) => {
    const differences = judged.flatMap((row, index) => {
      if (row?.verdict !== verdict) return [];
      const [item, basis] = [cases[index], row.paired ? "paired" : "unpaired"];
      return { ...row, kind: "time", worse: row.ratio > 1, case: item, before, after, basis, persistence: [], href: operatorHref(item) };
    });
    const worst = [...grouped(differences.sort(largestFirst), (one) => one.case.operator).values()].map(([first]) => first);
    const content = worst.length ? h("div.card.flush", stepList(series, worst.slice(0, 10))) : emptyState("None.");
    return section(`Largest ${verdict === "slower" ? "slowdowns" : "gains"} on ${after.label}`, "One case of each operator, with its 95% interval.", content);
  };
  const note = "No stored build descends from another, so these results can't tell which build brought a difference. This records them all:";
  return [
    h("div.halves.even", list("slower"), list("faster")),
    section("Which build did it?", note, commandBlock("mxbench run ALL --tier quick && asv publish")),
  ];
}
