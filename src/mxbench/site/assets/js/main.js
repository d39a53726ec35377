// Draws the page that the address names.

const SITE_TITLE = document.title;
// `under` is the tab of a page that has none of its own. `bare` pages need no results.
const PAGES = new Map([
  ["", { tab: "Overview", draw: overviewPage }],
  ["incidents", { tab: "Incidents", draw: incidentsPage }],
  ["incident", { under: "incidents", draw: incidentPage }],
  ["releases", { tab: "Choose a release", draw: releasesPage }],
  ["model", { under: "releases", draw: modelPage }],
  ["changes", { tab: "Changes", draw: changesPage }],
  ["change", { under: "changes", draw: changePage }],
  ["operators", { tab: "Operators", draw: operatorsPage }],
  ["operator", { under: "operators", draw: operatorPage }],
  ["compare", { tab: "Compare", draw: comparePage }],
  ["backports", { under: "incidents", draw: backportsPage }],
  ["coverage", { tab: "Coverage", draw: coveragePage, bare: true }],
  ["method", { tab: "Method", draw: methodPage, bare: true }],
  ["asv", { tab: "asv", draw: asvPage, bare: true }],
]);

// For each entry of the browser's history that was left, the visitor's place in it.
const places = new Map();
let drawn = null;
let latestDraw = 0;

function chosenSeries() {
  const wanted = currentRoute().params.series;
  const about = wanted ? site.series.find((one) => one.name === wanted) : site.series[0];
  return about && Series.open(about);
}

async function viewOf({ page, params }, series) {
  const entry = PAGES.get(page);
  if (!entry) return notFound("There is no such page.");
  if (series || entry.bare) return entry.draw(series, params);
  if (site.series.length) return { title: "Not found", content: heading("Not found", "These results have no such machine. Choose one above.") };
  return { content: [heading("No results yet", "Record some, and publish again:"), commandBlock("mxbench run ALL --tier quick && asv publish")] };
}

/** The first other results that have what an address names, and its parameters in these, if it has a twin here. */
async function seriesHolding(route, series) {
  for (const about of site.series.filter((one) => one.name !== series?.name)) {
    const view = await viewOf(route, await Series.open(about));
    if (!view.isMissing) return { about, twin: view.twins?.get(series?.name) };
  }
  return {};
}

function drawFrame({ page, params }, series) {
  const current = PAGES.get(page)?.under ?? page;
  const links = [...PAGES].filter(([, entry]) => entry.tab);
  byId("home").href = href("");
  byId("pages").replaceChildren(...links.map(([name, { tab }]) => h("a", { href: href(name), "aria-current": name === current && "page" }, tab)));

  const options = site.series.map((one) => [one.name, seriesWords(one)]);
  const onchange = (name) => (location.hash = hrefWith({ series: name, ...drawn.twins?.get(name) }));
  const canChoose = options.length > (series ? 1 : 0);
  replaceAroundControl(byId("series"), canChoose && choice("series", "Machine and settings", options, series?.name ?? params.series, onchange));

  const where = series && `Measured on ${seriesWords(series)}. `;
  byId("footer").replaceChildren(h("p", where, "Made by mxbench, on ", h("a", { href: href("asv") }, "asv"), ". ", h("a", { href: "feed.xml" }, "Feed of tracked incidents"), "."));
}

async function draw() {
  const [hash, route, turn] = [location.hash, currentRoute(), ++latestDraw];
  const main = byId("main");
  // Only an entry that was drawn before has a key: back, forward and reload lead to those.
  const { key = `${Date.now()}-${turn}`, from = history.state ? null : drawn?.hash, place = null } = history.state ?? {};
  history.replaceState({ key, from, place }, "");
  if (drawn) places.set(drawn.key, currentPlace());
  main.setAttribute("aria-busy", "true");
  let series;
  let view;
  try {
    site ??= await load("index");
    series = await chosenSeries();
    view = await viewOf(route, series);
    const { about, twin } = view.isMissing ? await seriesHolding(route, series) : {};
    if (about && turn === latestDraw) {
      // An address that names no machine may date from when another one came first.
      if (!route.params.series) return adjust({ series: about.name });
      if (twin) return adjust(twin);
      view.content.splice(1, 0, h("p.buttons.onward", h("a.button.primary", { href: hrefWith({ series: about.name }) }, `See it on ${seriesWords(about)}`)));
    }
  } catch (error) {
    console.error(error);
    view = { title: "Error", content: heading("This page could not be drawn", error.message) };
  }
  if (turn !== latestDraw) return; // The visitor has moved on.

  const focused = document.activeElement;
  const earlier = places.get(key) ?? place;
  if (site) drawFrame(route, series);
  if (earlier || route.page !== drawn?.page) main.replaceChildren();
  const isInUse = replaceAroundControl(main, view.content) || byId("series").contains(focused);
  fill(main, { "data-view": hash, "aria-busy": "false" }, []);
  document.title = view.title ? `${view.title} · ${SITE_TITLE}` : SITE_TITLE;

  // A tab or button that was in use is still there, so this is the same view under other filters.
  const successor = focused.id && !focused.isConnected && route.page === drawn?.page && byId(focused.id);
  if (earlier) {
    restorePlace(earlier);
  } else if (successor) {
    successor.focus({ preventScroll: true });
  } else if (!isInUse) {
    if (drawn && focused !== byId("search")) main.focus({ preventScroll: true });
    if (view.target) view.target.scrollIntoView();
    else scrollTo(0, 0);
  }
  drawn = { hash, key, page: route.page, twins: view.twins };
}

history.scrollRestoration = "manual";
byId("skip").addEventListener("click", () => byId("main").focus());
// A link to another site unloads this script, so the place goes into the browser's history too.
document.addEventListener("click", (event) => {
  if (event.target.closest("a[href]")) history.replaceState({ ...history.state, place: currentPlace() }, "");
});
window.addEventListener("hashchange", draw);
draw().then(() => site && installSearch());
