// Matching what a visitor types against the names of operators and models. Search and filters share this.

const MOST_NEAREST = 5;
const LEAST_SHARED_START = 4;
const MODULE_NAMES = { ndarray: "nd", sym: "nd", symbol: "nd", f: "nd", numpy: "np", numpy_extension: "npx" };

/** As the suite spells it: `mx.ndarray.sum(x)` is `nd.sum`. */
function suiteSpelling(text) {
  return text
    .trim()
    .replace(/(?<=\w)\(.*$/, "")
    .replace(/^(mx|mxnet)\./i, "")
    .replace(/^(ndarray|symbol|sym|f|numpy_extension|numpy)\./i, (_, name) => `${MODULE_NAMES[name.toLowerCase()]}.`)
    .replace(/^nd\.op\./, "nd.");
}

/** `batch_norm` and `BatchNorm` are then the same. */
function plainName(text) {
  return text.toLowerCase().replace(/[_\s]/g, "");
}

function lastPart(name) {
  return name.slice(name.lastIndexOf(".") + 1);
}

// A rank up to this one means the whole name, but for its case and underscores.
const WHOLE_NAME = 4;

/** Lower is better, and Infinity is no match. */
function nameRank(name, wanted) {
  const [full, last, plain] = [plainName(name), plainName(lastPart(name)), plainName(wanted)];
  const rank = [
    name === wanted,
    lastPart(name) === wanted,
    [name, lastPart(name)].some((one) => one.toLowerCase() === wanted.toLowerCase()),
    full === plain,
    last === plain,
    last.startsWith(plain),
    full.includes(plain),
  ].indexOf(true);
  return rank < 0 ? Infinity : rank;
}

/** Letters added, dropped, replaced or swapped with their neighbour. */
function editDistance(one, other) {
  const rows = [Array.from({ length: other.length + 1 }, (_, column) => column)];
  for (let i = 1; i <= one.length; i++) {
    const row = (rows[i] = [i]);
    for (let j = 1; j <= other.length; j++) {
      const swapped = i > 1 && j > 1 && one[i - 1] === other[j - 2] && one[i - 2] === other[j - 1];
      row[j] = Math.min(row[j - 1] + 1, rows[i - 1][j] + 1, rows[i - 1][j - 1] + (one[i - 1] !== other[j - 1]), swapped ? rows[i - 2][j - 2] + 1 : Infinity);
    }
  }
  return rows[one.length][other.length];
}

function typoRank(name, wanted) {
  const [one, other] = [plainName(wanted.includes(".") ? name : lastPart(name)), plainName(wanted)];
  const allowed = Math.min(3, Math.ceil(plainName(lastPart(wanted)).length / 4));
  const distance = Math.abs(one.length - other.length) > allowed ? Infinity : editDistance(one, other);
  // `conv2d` and `resnet18_v1` start as names of the suite do. That counts for more than two typos.
  const shared = [...one, null].findIndex((letter, index) => letter !== other[index]);
  return Math.min(distance > allowed ? Infinity : distance, shared >= LEAST_SHARED_START ? 1 + 1 / shared : Infinity);
}

function rankedHits(entries, wanted, rankOf) {
  const hits = entries.map((entry) => {
    const names = [entry.path, ...entry.aliases];
    const ranks = names.map((name) => rankOf(name, wanted));
    const rank = Math.min(...ranks);
    const place = ranks.indexOf(rank);
    return { entry, rank, alias: place > 0 && names[place] };
  });
  const order = (one, other) =>
    one.rank - other.rank || !!one.entry.reason - !!other.entry.reason || !!one.entry.elsewhere - !!other.entry.elsewhere || !!one.alias - !!other.alias || one.entry.path.length - other.entry.path.length;
  return hits.filter((hit) => hit.rank < Infinity).sort(order);
}

/** Best first. Where no name holds the text, the hits are the nearest names, and are marked `near`. */
function searchNames(entries, query) {
  const wanted = suiteSpelling(query);
  const hits = rankedHits(entries, wanted, nameRank);
  if (hits.length) return hits;
  return rankedHits(entries, wanted, typoRank).slice(0, MOST_NEAREST).map((hit) => ({ ...hit, near: true }));
}

/** The entry that `text` names in full, in any spelling that search takes. */
function wholeNameHit(entries, text = "") {
  const exact = entries.find((entry) => entry.path === text);
  const [best] = exact || !text ? [] : rankedHits(entries, suiteSpelling(text), nameRank);
  return exact ?? (best?.rank <= WHOLE_NAME ? best.entry : null);
}

/** All that has a page: here, or else in the results that `elsewhere` tells. Then what has no cases, each with its `reason`. */
async function searchableNames(series) {
  const namesOf = async (about) => {
    const names = [...(await load(`${about.prefix}-operators`)), ...about.modelNames.map((path) => ({ path, aliases: [], isModel: true }))];
    return about === series ? names : names.map(({ path, aliases, isModel }) => ({ path, aliases, isModel, elsewhere: about }));
  };
  const owners = [series, ...site.series.filter((about) => about.name !== series?.name)].filter(Boolean);
  const [coverage, ...lists] = await Promise.all([load("coverage"), ...owners.map(namesOf)]);
  const measured = [...grouped(lists.flat(), (entry) => entry.path).values()].map(([first]) => first);
  const known = new Set(measured.flatMap((entry) => [entry.path, ...entry.aliases]));
  const uncovered = Object.values(coverage).flatMap((record) => record.uncovered.filter((row) => !known.has(row.operator)));
  const reasons = new Map(uncovered.map((row) => [row.operator, row.reason ?? "the suite has no case for it yet"]));
  return [...measured, ...[...reasons].map(([path, reason]) => ({ path, reason, aliases: [] }))];
}
