// Categories by build.

const HEAT_EDGES = [1.05, 1.15, 1.4, 2];

function heatLevel(ratio) {
  return HEAT_EDGES.filter((edge) => factor(ratio) >= edge).length;
}

function heatCell(category, build, cell) {
  if (!cell) return h("td.void", { title: "No case ran on both builds" }, h("span", "–"));
  const [ratio, count, paired] = cell;
  const level = heatLevel(ratio);
  const text = level ? `${arrow(ratio > 1)}${decimals(factor(ratio))}` : "≈";
  const meaning =
    `${category} in ${build.label}: ${ratioWords(ratio)} than in ${build.parent.label}, ` +
    `over ${counted(count, "case")}${paired ? "" : ", unconfirmed"}`;
  const address = href("compare", { base: build.parent.name, new: build.name, category, verdict: TIMED, order: ratio < 1 && "up" });
  const link = h("a", { href: address, title: meaning, "aria-label": meaning }, text, !paired && "?");
  return h(`td.${tone(ratio > 1)}${level}`, link);
}

function moveInHeatMap(event) {
  const move = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key];
  const cell = event.target.closest("td, th");
  if (!move || !cell) return;
  event.preventDefault();
  const { rows } = event.currentTarget;
  let [row, column] = [cell.parentElement.rowIndex, cell.cellIndex];
  while (rows[(row += move[0])]?.cells[(column += move[1])]) {
    const link = rows[row].cells[column].querySelector("a");
    if (!link) continue;
    [event.target.tabIndex, link.tabIndex] = [-1, 0];
    link.focus();
    return;
  }
}

/** A table of many links is one stop for the tab key. Arrows move within it. */
function heatTable(spec, ...content) {
  const element = h(`table.heat${spec}`, { onkeydown: moveInHeatMap }, content);
  element.querySelectorAll("a").forEach((link, index) => (link.tabIndex = index ? -1 : 0));
  return element;
}

function heatMap(series) {
  const heat = Object.entries(series.overview.heat);
  const builds = series.measured.filter((build) => heat.some(([, cells]) => cells[build.index]));
  const branchHeads = [...grouped(builds, branchWords)].map(([words, own]) =>
    h(`th.branch.branch${branchStyle(own[0])}`, { colspan: own.length, scope: "colgroup" }, words),
  );
  const labels = builds.map((build) => h("th", { scope: "col", title: `Against ${build.parent.label}` }, build.label));
  const rows = heat.map(([category, cells]) =>
    h("tr", h("th", { scope: "row" }, category), builds.map((build) => heatCell(category, build, cells[build.index]))),
  );
  const isUnpaired = heat.some(([, cells]) => Object.values(cells).some((cell) => !cell[2]));
  return [
    h("div.scroller.plain", heatTable("", h("thead", h("tr", h("td"), branchHeads), h("tr", h("td"), labels)), h("tbody", rows))),
    h(
      "ul.legend",
      h("li", h("span.worse", "▲"), "times slower"),
      h("li", h("span.better", "▼"), "times faster"),
      h("li", `≈ within ${percent(HEAT_EDGES[0] - 1)}`),
      h("li", "– nothing to compare"),
      isUnpaired && h("li", "? unconfirmed"),
    ),
  ];
}
