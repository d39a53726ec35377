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

/** `index` is the case's place in `cases()`, where that is known. */
function asCase(row, index) {
  const item = named(site.caseFields, row);
  return { ...item, index, isModel: Boolean(item.mode), api: item.kind === "operator" ? item.operator.split(".")[0] : null };
}

function asPoint(row) {
  if (!row) return null;
  if (typeof row[0] === "string") return { status: row[0], why: site.reasons[row[1]] };
  return { status: "ok", ...named(["seconds", "q25", "q75", "reach", "bytes", "runs", "leaked"], row) };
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
    this.models = overview.models.map((model) => this.asModel(model));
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

  /** The two builds that the overview compares. */
  headlinePair() {
    const { headline } = this.overview;
    return headline ? [this.builds[headline.base], this.builds[headline.new]] : [this.measured[0], this.measured.at(-1)];
  }

  asModel({ name, kind, cases }) {
    const own = cases.map(({ case: index, info, points, steps = [], profiles, ranking }) => ({
      ...this.asHistory(asCase(info, index), points, steps),
      profiles,
      ranking: ranking.map(([build, ratio, tied]) => ({ build: this.builds[build], ratio, tied })),
    }));
    return { path: name, kind, aliases: [], cases: own.sort((one, other) => MODES.indexOf(one.mode) - MODES.indexOf(other.mode)) };
  }

  asHistory(item, points, steps) {
    item.points = points.map(asPoint);
    return Object.assign(item, { steps: steps.map((step) => this.asStep(step, item)) });
  }

  /** `cases` need only hold the incident's models. */
  asIncident(incident, cases) {
    return {
      ...incident,
      before: this.builds[incident.before],
      after: this.builds[incident.after],
      branches: incident.branches.map((one) => ({ ...one, build: this.builds[one.build] })),
      models: incident.models.map((one) => ({ ...one, case: cases[one.case] })),
    };
  }

  modelCases() {
    return Object.fromEntries(this.models.flatMap((model) => model.cases.map((item) => [item.index, item])));
  }

  /** The most harmful of those still present. They come with the overview. */
  leadingIncidents() {
    return this.overview.incidents.map((incident) => this.asIncident(incident, this.modelCases()));
  }

  /** Most harmful first. */
  incidents() {
    return load(`${this.prefix}-incidents`, (all) => {
      const cases = this.modelCases();
      return all.map((incident) => this.asIncident(incident, cases));
    });
  }

  faults() {
    return load(`${this.prefix}-faults`, faultRows);
  }

  levels() {
    return load(`${this.prefix}-levels`);
  }

  /** For each earlier build, a text with a letter for each case's verdict on this one. */
  verdicts(build) {
    return load(`${this.prefix}-verdicts-${build.index}`);
  }

  /** A model with its cases' steps and profiles. */
  async model(name) {
    return wholeNameHit(await load(`${this.prefix}-models`, (all) => all.map((model) => this.asModel(model))), name);
  }

  /** The same case, with its points and steps. */
  async withHistory(item) {
    const owner = await (item.isModel ? this.model(item.operator) : this.operator(item.operator));
    return owner?.cases.find((one) => one.benchmark === item.benchmark && one.label === item.label);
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
    const entry = wholeNameHit(await this.operators(), path);
    if (!entry) return null;
    const [file, all, steps] = await Promise.all([load(`${this.prefix}-operators-${entry.file}`), this.cases(), this.steps()]);
    const own = file.find((one) => one.path === entry.path);
    const cases = own.cases.map(([index, points]) => {
      const item = { ...all[index], points: points.map(asPoint) };
      return Object.assign(item, { steps: steps.filter((step) => step.case.index === index).map((step) => ({ ...step, case: item })) });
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
