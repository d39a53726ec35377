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

function asPoint(row) {
  if (!row) return null;
  if (typeof row[0] === "string") return { status: row[0], why: site.reasons[row[1]] };
  return { status: "ok", ...named(["seconds", "bytes", "q25", "q75", "inTurns", "leaked"], row) };
}

/** One machine under one combination of settings. No figure mixes two. */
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
    this.ranked = this.builds.filter((build) => build.ranked);
    // By their places among all cases.
    this.modelCases = new Map(overview.modelCases.map(([index, row]) => [index, this.asCase(row, index)]));
  }

  /** `index` is the case's place in `cases()`. */
  asCase(row, index) {
    const item = named(site.caseFields, row);
    return { ...item, index, series: this.name, isModel: Boolean(item.mode), api: item.kind === "operator" ? item.operator.split(".")[0] : null };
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
    return this.overview.headline.map((index) => this.builds[index]);
  }

  asIncident(incident, branch) {
    const models = incident.models.map((one) => ({ ...one, case: this.modelCases.get(one.case) }));
    return { ...incident, branch, models, before: this.builds[incident.before], after: this.builds[incident.after] };
  }

  /** Most harmful first. With `branch`, their order, titles and figures are those on that branch. */
  async incidents(branch) {
    const all = await load(`${this.prefix}-incidents`);
    if (!branch) return all.map((incident) => this.asIncident(incident));
    const onAll = new Map(all.map((incident) => [incident.id, incident]));
    const rows = site.branches.includes(branch) ? await load(`${this.prefix}-incidents-${site.branches.indexOf(branch)}`) : [];
    return rows.map(([id, own]) => this.asIncident({ ...onAll.get(id), ...own }, branch));
  }

  /** By kind, a row for each time that a case began to have it. */
  faults() {
    return load(`${this.prefix}-faults`, async (kinds) => {
      const cases = Object.values(kinds).some((rows) => rows.length) && (await this.cases());
      const asFault = ([index, before, told]) => {
        const lines = told.map(([build, detail]) => ({ build: this.builds[build], detail }));
        return { case: cases[index], before: this.builds[before], after: lines[0].build, lines };
      };
      return Object.fromEntries(Object.entries(kinds).map(([kind, rows]) => [kind, rows.map(asFault)]));
    });
  }

  levels() {
    return load(`${this.prefix}-levels`);
  }

  /** The models and chains of operators, with their cases' points, steps, profiles and rankings. */
  models() {
    const asHistory = ({ case: index, points, steps, profiles, ranking }) => {
      const places = ranking.map(([build, ratio, standing]) => ({ build: this.builds[build], ratio, standing }));
      const item = { ...this.modelCases.get(index), points: points.map(asPoint), profiles, ranking: places };
      return Object.assign(item, { steps: steps.map((step) => this.asStep(step, item)) });
    };
    return load(`${this.prefix}-models`, (rows) =>
      [...grouped(rows.map(asHistory), (item) => item.operator)].map(([path, cases]) => ({ path, aliases: [], kind: cases[0].kind, cases })),
    );
  }

  async model(name) {
    return wholeNameHit(await this.models(), name);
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
    return load(`${this.prefix}-cases`, (rows) => rows.map((row, index) => this.asCase(row, index)));
  }

  /** Largest first. */
  steps() {
    return load(`${this.prefix}-steps`, async (rows) => {
      const cases = await this.cases();
      const column = site.stepFields.indexOf("case");
      return rows.map((row) => this.asStep(row, cases[row[column]])).sort(largestFirst);
    });
  }

  /** Each case's point, and the build's comparisons with earlier ones. */
  values(build) {
    return load(`${this.prefix}-build-${build.index}`, ({ points, against }) => ({ points: points.map(asPoint), against }));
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
