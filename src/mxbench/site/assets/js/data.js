// Loads the files that publish.py and series.py write.

const requests = new Map();
const arrived = new Map();
window.mxbenchData = (name, content) => arrived.set(name, content);

// The content of data/index.js.
let site;

/** `prepare` runs once on the file's content. */
function load(name, prepare = (content) => content) {
  if (!requests.has(name)) {
    const request = new Promise((resolve, reject) => {
      // The stamp keeps a browser's cache from mixing the files of two publications.
      const src = `site/data/${name}.js${site ? `?${site.stamp}` : ""}`;
      const onerror = () => {
        requests.delete(name);
        reject(new Error(`${src} could not be loaded.`));
      };
      document.head.append(h("script", { src, onload: () => resolve(arrived.get(name)), onerror }));
    });
    requests.set(name, request.then(prepare));
  }
  return requests.get(name);
}

function named(fields, row) {
  return Object.fromEntries(fields.map((field, index) => [field, row[index]]));
}

function asCase(row) {
  const item = named(site.caseFields, row);
  return { ...item, api: item.operator.split(".")[0], pass: item.backward ? "backward" : "forward" };
}

function asPoint(row) {
  if (!row) return null;
  if (typeof row[0] === "string") return { status: row[0], why: row[1] };
  return { status: "ok", ...named(["seconds", "q25", "q75", "reach", "bytes", "runs"], row) };
}

/** One machine under one combination of settings. No page shows two at once. */
class Series {
  static open(about) {
    return load(`${about.prefix}-overview`, (overview) => new Series(about, overview));
  }

  constructor(about, overview) {
    Object.assign(this, about);
    this.overview = overview;
    this.builds = overview.builds;
    this.builds.forEach((build, index) => Object.assign(build, { index, parent: this.builds[build.parent] }));
    this.measured = this.builds.filter((build) => build.measured);
    this.largest = overview.largest.map(([row, step]) => this.asStep(step, asCase(row)));
  }

  /** A branch stands for its newest measured build. */
  build(name) {
    return this.builds.find((build) => build.name === name) ?? this.tips().find((tip) => tip.branch === name)?.build ?? this.builds.find((build) => build.label === name);
  }

  /** The newest measured build of each branch that has one. */
  tips() {
    const newest = (branch) => this.measured.findLast((build) => build.branches.includes(branch));
    return site.branches.map((branch) => ({ branch, build: newest(branch) })).filter((tip) => tip.build);
  }

  /** What the overview compares: the first two branches' tips, or else the oldest and the newest build. */
  headlinePair() {
    const [main, other] = this.tips();
    // A build that both branches hold is not one branch's tip, however new it is among those measured.
    if (other && [main, other].every((tip) => tip.build.branches.length === 1)) return [other, main];
    return [{ build: this.measured[0] }, { build: this.measured.at(-1) }];
  }

  asStep(row, item) {
    const step = named(site.stepFields, row);
    return Object.assign(step, {
      case: item,
      before: this.builds[step.before],
      after: this.builds[step.after],
      persistence: step.persistence.map(([branch, state, build, ratio]) => ({ branch, state, build: this.builds[build], ratio })),
    });
  }

  cases() {
    return load(`${this.prefix}-cases`, (rows) => rows.map(asCase));
  }

  /** Largest first. */
  steps() {
    return load(`${this.prefix}-steps`, async (rows) => {
      const cases = await this.cases();
      const column = site.stepFields.indexOf("case");
      return rows.map((row) => this.asStep(row, cases[row[column]])).sort(largestFirst);
    });
  }

  /** Each case's point, in the order of `cases()`. */
  points(build) {
    return load(`${this.prefix}-build-${build.index}`, (rows) => rows.map(asPoint));
  }

  operators() {
    return load(`${this.prefix}-operators`);
  }

  /** An operator, by its path or an alias, with its cases' points and steps. */
  async operator(path) {
    const all = await this.operators();
    // An address may spell the name in any way that search takes, as long as it is the whole name.
    const [best] = path ? rankedHits(all, suiteSpelling(path), nameRank) : [];
    const entry = all.find((one) => one.path === path) ?? (best?.rank <= WHOLE_NAME && best.entry);
    if (!entry) return null;
    const own = (await load(`${this.prefix}-operators-${entry.file}`)).find((one) => one.path === entry.path);
    const cases = own.cases.map(([row, points, steps]) => {
      const item = { ...asCase(row), points: points.map(asPoint) };
      return Object.assign(item, { steps: steps.map((step) => this.asStep(step, item)) });
    });
    return { ...entry, cases, apis: own.apis };
  }

  command(verb, before, after, item) {
    return item.selector && ["mxbench", verb, before.ref, after.ref, item.selector, this.options].join(" ").trim();
  }
}

/** A step with no ratio, such as a failure, is the largest. */
function stepFactor({ ratio }) {
  return ratio ? factor(ratio) : Number.MAX_VALUE;
}

/** Unconfirmed steps come last, however large. */
function largestFirst(one, other, size = stepFactor) {
  return (one.basis === "unpaired") - (other.basis === "unpaired") || size(other) - size(one);
}
