// Draws the page that the address names.

const SITE_TITLE = document.title;
// `under` is the tab of a page that has none of its own. `bare` pages need no results.
const PAGES = new Map([
  ["", { tab: "Overview", draw: overviewPage }],
  ["changes", { tab: "Changes", draw: changesPage }],
  ["change", { under: "changes", draw: changePage }],
  ["operators", { tab: "Operators", draw: operatorsPage }],
  ["operator", { under: "operators", draw: operatorPage }],
  ["compare", { tab: "Compare", draw: comparePage }],
  ["coverage", { tab: "Coverage", draw: coveragePage, bare: true }],
  ["method", { tab: "Method", draw: methodPage, bare: true }],
  ["asv", { tab: "asv", draw: asvPage, bare: true }],
]);

const scrollPositions = new Map();
let drawn = null;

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

function drawFrame({ page, params }, series) {
  const current = PAGES.get(page)?.under ?? page;
  const links = [...PAGES].filter(([, entry]) => entry.tab);
  byId("home").href = href("");
  byId("pages").replaceChildren(...links.map(([name, { tab }]) => h("a", { href: href(name), "aria-current": name === current && "page" }, tab)));

  const words = (one) => `${one.machine}: ${settingsWords(one.settings)}`;
  const isAmbiguous = (one) => site.series.some((other) => other !== one && words(other) === words(one));
  const options = site.series.map((one) => [one.name, words(one) + (isAmbiguous(one) ? ` (${one.series})` : "")]);
  const onchange = (name) => (location.hash = hrefWith({ series: name }));
  const canChoose = options.length > (series ? 1 : 0);
  byId("series").replaceChildren(canChoose ? choice("series", "Machine and settings", options, series?.name ?? params.series, onchange) : "");

  const where = series && `Measured on ${series.machine} (${settingsWords(series.settings)}). `;
  byId("footer").replaceChildren(h("p", where, "Made by mxbench, on ", h("a", { href: href("asv") }, "asv"), "."));
}

async function draw() {
  const [hash, route] = [location.hash, currentRoute()];
  let series;
  let view;
  try {
    site ??= await load("index");
    series = await chosenSeries();
    view = await viewOf(route, series);
  } catch (error) {
    console.error(error);
    view = { title: "Error", content: heading("This page could not be drawn", error.message) };
  }
  if (hash !== location.hash) return; // The visitor has moved on.

  const focused = document.activeElement;
  if (drawn) scrollPositions.set(drawn.hash, scrollY);
  if (site) drawFrame(route, series);
  const main = byId("main");
  main.replaceChildren();
  fill(main, { "data-view": hash }, [view.content]);
  document.title = view.title ? `${view.title} · ${SITE_TITLE}` : SITE_TITLE;

  // A control that was in use is still there, so this is the same view under other filters.
  const successor = focused.id && !focused.isConnected && route.page === drawn?.page && byId(focused.id);
  if (successor) {
    keepUsing(focused, successor);
  } else {
    if (drawn && focused !== byId("search")) main.focus({ preventScroll: true });
    // Only an entry that the back or forward button leads to has a state yet.
    if (history.state) scrollTo(0, scrollPositions.get(hash) ?? 0);
    else if (view.target) view.target.scrollIntoView();
    else scrollTo(0, 0);
  }
  history.replaceState("seen", "");
  drawn = { hash, page: route.page };
}

function keepUsing(old, control) {
  control.focus({ preventScroll: true });
  if (control.matches("input")) {
    // More may have been typed while the page was drawn.
    control.value = old.value;
    control.setSelectionRange(old.selectionStart, old.selectionEnd);
  }
}

history.scrollRestoration = "manual";
byId("skip").addEventListener("click", () => byId("main").focus());
window.addEventListener("hashchange", draw);
draw().then(() => site && installSearch());
