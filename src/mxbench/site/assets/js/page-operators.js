// All operators, by category.

async function operatorsPage(series, params) {
  const all = await series.operators();
  const inCategory = (params.q ? await searchableNames(series) : all).filter((entry) => !params.category || entry.category === params.category);
  const found = params.q ? searchNames(inCategory, params.q) : inCategory.map((entry) => ({ entry }));
  const groups = params.q
    ? [[found[0]?.near ? "No such name. The nearest" : "Best match first", found]]
    : [...grouped(found, (hit) => hit.entry.category)].sort(([one], [other]) => (one < other ? -1 : 1));
  return {
    title: "Operators",
    content: [
      heading("Operators", `${counted(found.length, "operator")}. `, h("span.worse", "▲"), " gives the largest slowdown that is still present."),
      h(
        "div.filters",
        textFilter("Name or alias", params.q),
        choice("category", "Category", [["", "All"], ...distinct(all.map((entry) => entry.category)).sort()], params.category),
      ),
      found.length ? groups.map(([title, hits]) => h("section.card", h("h2", title), hitList(hits))) : emptyState("No operator matches."),
    ],
  };
}
