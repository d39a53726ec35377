// Two builds' stored values, case by case. The verdicts are Python's: nothing here decides what changed.

// By the letter that is published. In the order of the menu.
const VERDICTS = {
  s: "slower",
  f: "faster",
  "=": "no clear change",
  c: "conflicting",
  x: "failed",
  r: "repaired",
  b: "failed on both",
  l: "starts to leak",
  p: "stops leaking",
  o: "only on one",
};

function comparedPoints(base, next, verdict) {
  // The time of a call that leaks depends on what ran before, so it makes no ratio with a sound one.
  if (!base?.seconds || !next?.seconds || !base.leaked !== !next.leaked) return { base, next, verdict };
  const ratio = next.seconds / base.seconds;
  const paired = base.runs.some((run) => next.runs.includes(run));
  const reach = Math.exp(base.reach + next.reach);
  return { base, next, verdict, ratio, paired, interval: paired ? [ratio / reach, ratio * reach] : null };
}

/** In the order of `series.cases()`, with nothing for a case that neither build ran. Null without verdicts. */
async function compareBuilds(series, base, next) {
  const [before, after] = await Promise.all([series.values(base), series.values(next)]);
  const verdicts = [...(after.verdicts[base.index] ?? "")].map((letter) => VERDICTS[letter]);
  return verdicts.length ? verdicts.map((verdict, index) => verdict && comparedPoints(before.points[index], after.points[index], verdict)) : null;
}

function countOf(rows, verdict) {
  return rows.filter((row) => row.verdict === verdict).length;
}

function medianRatio(rows) {
  const logs = rows.map((row) => Math.log(row.ratio)).sort((one, other) => one - other);
  return Math.exp((logs[(logs.length - 1) >> 1] + logs[logs.length >> 1]) / 2);
}

function asCsv(rows) {
  const cell = (value) => {
    if (typeof value !== "string") return value ?? "";
    // A spreadsheet would run a text that starts like a formula.
    return `"${value.replace(/^[=+\-@\t\r]/, "'$&").replaceAll('"', '""')}"`;
  };
  return rows.map((row) => `${row.map(cell).join(",")}\r\n`).join("");
}
