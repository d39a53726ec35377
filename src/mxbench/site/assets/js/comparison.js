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
// The other verdicts have no ratio: a time is missing, or is that of a call that leaks.
const TIMED_LETTERS = "sf=c";

/** In the order of `series.cases()`, with nothing for a case that neither build ran. Null without verdicts. */
async function compareBuilds(series, base, next) {
  const [before, after] = await Promise.all([series.values(base), series.values(next)]);
  const isReversed = base.index > next.index;
  const published = isReversed ? before.against[next.index] : after.against[base.index];
  if (!published) return null;
  const [letters, reversedLetters, intervals, unpaired] = published;
  const [remaining, doubted] = [intervals.values(), new Set(unpaired)];
  return [...(isReversed ? reversedLetters : letters)].map((letter, index) => {
    const row = { base: before.points[index], next: after.points[index], verdict: VERDICTS[letter] };
    if (!TIMED_LETTERS.includes(letter)) return row.verdict && row;
    const ends = "sf".includes(letter) ? remaining.next().value : null;
    return { ...row, ratio: row.next.seconds / row.base.seconds, paired: !doubted.has(index), interval: ends && isReversed ? [1 / ends[1], 1 / ends[0]] : ends };
  });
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
