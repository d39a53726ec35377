// Every view has an address: #/page?name=value.

function routeOf(hash) {
  const [, page, query] = hash.match(/^#?\/?([^?]*)\??(.*)$/);
  return { page, params: Object.fromEntries(new URLSearchParams(query)) };
}

function currentRoute() {
  return routeOf(location.hash);
}

/** Keeps the chosen series, and leaves out what is empty. */
function href(page, params = {}) {
  const all = Object.entries({ series: currentRoute().params.series, ...params });
  const query = new URLSearchParams(all.filter(([, value]) => value)).toString();
  return `#/${page}${query && `?${query}`}`;
}

/** This view with other parameters, from its first page of rows. */
function hrefWith(changes) {
  const { page, params } = currentRoute();
  return href(page, { ...params, page: null, ...changes });
}

/** For filters: the back button then leaves the page, and does not undo each keystroke. */
function adjust(changes) {
  // The entry is a new one as to its place, but the visitor still came from the same page.
  history.replaceState({ from: history.state?.from }, "", hrefWith(changes));
  return draw();
}

/** Leaves all filters, and stays on the same tabs. */
function unfilteredHref() {
  const { page, params } = currentRoute();
  return href(page, { measure: params.measure, show: params.show, view: params.view });
}

/** The parameter that leads to a series from this page. */
function seriesParam(name) {
  return name === (currentRoute().params.series ?? site.series[0].name) ? {} : { series: name };
}

function operatorHref(item) {
  const own = { ...seriesParam(item.series), name: item.operator, case: item.label };
  return item.isModel ? href("model", { ...own, pass: item.pass === "train" && "train" }) : href("operator", own);
}

function stepHref({ case: item, after, kind }) {
  return href("change", { name: item.operator, benchmark: item.benchmark, case: item.label, build: after.name, kind });
}
