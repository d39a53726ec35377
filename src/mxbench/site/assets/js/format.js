// Numbers as words.

// Made once: `toLocaleString` would make one for each of thousands of numbers.
const WHOLE_NUMBERS = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });

function digits(value, count = 3) {
  return value >= 10 ** count ? whole(value) : String(Number(value.toPrecision(count)));
}

function whole(value) {
  return WHOLE_NUMBERS.format(value);
}

function counted(count, noun) {
  return `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;
}

function percent(share) {
  return `${digits(share * 100)}%`;
}

function duration(seconds) {
  const rounded = Number(seconds.toPrecision(3));
  if (rounded >= 1) return `${digits(rounded)} s`;
  return rounded >= 1e-3 ? `${digits(rounded * 1e3)} ms` : `${digits(rounded * 1e6)} µs`;
}

/** In the units of the terminal's reports. */
function byteSize(bytes) {
  const power = Math.min(3, Math.floor(Math.log10(Math.max(Number(bytes.toPrecision(3)), 1)) / 3));
  return `${digits(bytes / 1000 ** power)} ${["B", "kB", "MB", "GB"][power]}`;
}

/** How many times, whichever the direction: 2 for both 2 and 0.5. */
function factor(ratio) {
  return ratio < 1 ? 1 / ratio : ratio;
}

function decimals(value) {
  return value >= 99.95 ? whole(value) : value.toFixed(value >= 9.995 ? 1 : 2);
}

/** A ratio as it is, below 1 too. */
function plainRatio(ratio) {
  return ratio < 0.1 ? ratio.toPrecision(2) : decimals(ratio);
}

function times(ratio) {
  // From a few bytes to megabytes, the figure says nothing more and overruns its column.
  return factor(ratio) >= 1000 ? ">999×" : `${decimals(factor(ratio))}×`;
}

function arrow(worse) {
  return worse ? "▲" : "▼";
}

function tone(worse) {
  return worse ? "worse" : "better";
}

function ratioWords(ratio, kind = "time") {
  const [more, less] = kind === "memory" ? ["more memory", "less memory"] : ["slower", "faster"];
  return `${times(ratio)} ${ratio >= 1 ? more : less}`;
}

function stepWords(step) {
  if (step.kind === "fails") return "Starts to fail";
  if (step.kind === "recovers") return "Stops failing";
  if (step.kind === "conflict") return "Measurements conflict";
  if (step.kind === "leak") return step.worse ? "Starts to leak" : "Stops leaking";
  if (!step.ratio) return step.worse ? "Starts to allocate" : "Stops allocating";
  return ratioWords(step.ratio, step.kind);
}

/** In the terms of `times`, so a gain's interval is one of speed-ups. */
function intervalWords({ ratio, interval: [low, high] }) {
  const ends = ratio < 1 ? [1 / high, 1 / low] : [low, high];
  return `${ends.map(decimals).join("–")}×`;
}

function seriesWords(about) {
  const words = (one) => `${one.machine}, ${one.description}`;
  const isAmbiguous = site.series.some((other) => other.name !== about.name && words(other) === words(about));
  return words(about) + (isAmbiguous ? ` (${about.series})` : "");
}
