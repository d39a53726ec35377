// Judges two builds' stored values, case by case.

const VERDICTS = ["slower", "faster", "no clear change", "failed", "only on one"];

/** Null for a case that neither build ran. */
function judge(base, next) {
  const statuses = [base?.status, next?.status];
  if (statuses.includes("failed")) return { base, next, verdict: "failed" };
  if (!statuses.includes("ok")) return null;
  if (statuses.some((status) => status !== "ok")) return { base, next, verdict: "only on one" };
  const ratio = next.seconds / base.seconds;
  const paired = base.runs.some((run) => next.runs.includes(run));
  const reach = Math.exp(base.reach + next.reach);
  const { leastStep, leastUnpairedStep, threshold } = site.rules;
  const size = factor(ratio);
  const clear = paired ? size >= 1 + leastStep && size / reach > 1 + threshold : size >= 1 + leastUnpairedStep;
  const verdict = clear ? (ratio > 1 ? "slower" : "faster") : "no clear change";
  return { base, next, verdict, ratio, paired, interval: paired ? [ratio / reach, ratio * reach] : null };
}

/** In the order of `series.cases()`, with nulls. */
async function judgeBuilds(series, base, next) {
  const [before, after] = await Promise.all([series.points(base), series.points(next)]);
  return before.map((point, index) => judge(point, after[index]));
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
