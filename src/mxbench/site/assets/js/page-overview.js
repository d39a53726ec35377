// The first page: the branch tips, the largest regressions, and where each category moved.

async function overviewPage(series) {
  const hasHeat = series.measured.some((build) => build.parent);
  const heatNote = "Each cell is the geometric mean of a category's times over those on the build before. Choose one to see its cases.";
  return {
    content: [
      await headline(series),
      h(
        "div.columns",
        largestRegressions(series),
        hasHeat && section("Where each build moved", heatNote, heatMap(series)),
      ),
    ],
  };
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
  const name = ({ branch, build }) => (branch ? [branch, " ", h("span.soft", `(${build.label})`)] : build.label);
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
      h("h1", name(next), " is ", count("slower"), " than ", name(base), ", and ", count("faster", "up"), "."),
      h(
        "p.lead",
        `Of the ${counted(rows.length, "case")} that both run, the median is `,
        factor(median) < 1.005 ? "as fast on both." : `${ratioWords(median)}.`,
        unpaired && [" ", h("span.badge.unpaired", { title: BASES.unpaired[1] }, `? ${whole(unpaired)} unconfirmed`)],
      ),
      h(
        "p.buttons",
        h("a.button.primary", { href: href("changes") }, "See what caused it"),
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
  const note = "The worst case of each operator, with its 95% interval.";
  return section("Largest regressions still present", note, h("div.card.flush", stepList(series, series.largest, true), h("p.more", all)));
}
