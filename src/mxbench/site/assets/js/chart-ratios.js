// How the cases' ratios between two builds are spread.

const RATIO_EDGES = [1.1, 1.25, 1.5, 2, 4, 10];

/** Which bar a ratio falls in, counted from the middle one. */
function ratioBin(ratio) {
  return Math.sign(ratio - 1) * RATIO_EDGES.filter((edge) => factor(ratio) >= edge).length;
}

function ratioChart(rows, width) {
  const [height, top, bottom] = [230, 20, 184];
  const reach = RATIO_EDGES.length;
  const slot = width / (2 * reach + 1);
  const bins = grouped(rows, (row) => ratioBin(row.ratio));
  const scale = (bottom - top) / Math.max(...[...bins.values()].map((own) => own.length));
  const bars = [...bins].map(([bin, own]) => {
    const clear = countOf(own, "slower") + countOf(own, "faster");
    const bar = { x: (bin + reach) * slot + 2, width: slot - 4 };
    const tall = Math.max(1.5, own.length * scale);
    return svg(
      "g",
      {},
      svg("title", {}, `${counted(own.length, "case")}, ${whole(clear)} of them clearly changed`),
      svg("rect", { class: "bar", ...bar, y: bottom - tall, height: tall }),
      clear && svg("rect", { class: `bar ${tone(bin > 0)}`, ...bar, y: bottom - (tall * clear) / own.length, height: (tall * clear) / own.length }),
      svg("text", { class: "count", x: bar.x + bar.width / 2, y: bottom - tall - 5, "text-anchor": "middle" }, whole(own.length)),
    );
  });
  const edges = RATIO_EDGES.flatMap((edge, index) =>
    [reach - index, reach + 1 + index].map((place) =>
      svg("text", { x: place * slot, y: bottom + 16, "text-anchor": "middle" }, slot < 34 ? String(edge) : `${edge}×`),
    ),
  );
  const summary = `Histogram: ${countOf(rows, "faster")} cases faster and ${countOf(rows, "slower")} slower, of ${rows.length}`;
  return svg(
    "svg",
    { class: "chart", viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": summary },
    bars,
    svg("line", { class: "axis", x1: 0, x2: width, y1: bottom, y2: bottom }),
    edges,
    svg("text", { class: "mark better", x: 2, y: height - 8 }, "▼ times faster"),
    svg("text", { x: width / 2, y: height - 8, "text-anchor": "middle" }, "grey: no clear change"),
    svg("text", { class: "mark worse", x: width - 2, y: height - 8, "text-anchor": "end" }, "times slower ▲"),
  );
}
