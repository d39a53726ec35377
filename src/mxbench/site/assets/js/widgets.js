// Controls and blocks that several pages use. A control's id lets it keep the focus when its page is redrawn.

function heading(title, ...lead) {
  return h("div.heading", h("h1", title), lead.length && h("p.lead", lead));
}

function section(title, note, ...content) {
  return h("section", h("h2", title), note && h("p.note", note), content);
}

function emptyState(...content) {
  return h("div.empty", content);
}

function notFound(what, more, [page, list] = ["operators", "list of operators"]) {
  const advice = ["Try the ", h("a", { href: href(page) }, list), "."];
  return { title: "Not found", isMissing: true, content: [heading("Not found", `${what} `, advice), more] };
}

/** `options` are values, or pairs of a value and its text. */
function choice(name, label, options, chosen, onchange = (value) => adjust({ [name]: value })) {
  const pairs = options.map((option) => (Array.isArray(option) ? option : [option, option]));
  // An address may ask for a value that these results lack. The control must not hide that.
  if (chosen && !pairs.some(([value]) => value === chosen)) pairs.push([chosen, chosen]);
  const items = pairs.map(([value, text]) => h("option", { value, selected: value === (chosen ?? "") }, text));
  const select = h("select", { id: `choose-${name}`, onchange: (event) => onchange(event.target.value) }, items);
  return h("div.field", h("label", { for: select.id }, label), select);
}

/** `items` are [text, address, whether it is the current one]. */
function tabs(label, items) {
  const id = (index) => `tab-${label.replaceAll(" ", "-")}-${index}`;
  const links = items.map(([text, address, current], index) =>
    h("a", { id: id(index), href: address, "aria-current": current && "true" }, text),
  );
  return h("nav.tabs", { "aria-label": label }, links);
}

/** The items of the page that the address asks for, and the links to its neighbours. */
function paged(items, size, params) {
  const last = Math.max(1, Math.ceil(items.length / size));
  const page = Math.min(last, Math.max(1, parseInt(params.page, 10) || 1));
  const link = (to, text) =>
    to >= 1 && to <= last ? h("a.button", { href: hrefWith({ page: to }) }, text) : h("span.button.off", text);
  const place = h("span", `Page ${page} of ${whole(last)}`);
  const pager = h("nav.pager", { "aria-label": "Pages of rows" }, link(page - 1, "← Previous"), place, link(page + 1, "Next →"));
  return [items.slice((page - 1) * size, page * size), last > 1 && pager];
}

/** Scrolls sideways where it does not fit, by keyboard too. */
function scroller(label, content, style) {
  return h("div.scroller", { class: style, role: "region", "aria-label": label, tabindex: 0 }, content);
}

/** A header that starts with ">" marks a column of numbers. */
function table(label, headers, rows) {
  const style = (index) => ({ class: headers[index].startsWith(">") && "number" });
  const head = headers.map((text, index) => h("th", { scope: "col", ...style(index) }, text.replace(/^>/, "")));
  const body = rows.map((cells) => h("tr", cells.map((cell, index) => h("td", style(index), cell))));
  return scroller(label, h("table", h("thead", h("tr", head)), h("tbody", body)));
}

function chips(texts) {
  return texts?.length ? h("span.chips", texts.map((text) => h("span.chip", text))) : null;
}

function facts(pairs, style) {
  return h("dl.facts", { class: style }, pairs.filter((pair) => pair?.[1]).map(([term, value]) => [h("dt", term), h("dd", value)]));
}

/** Its content is made when it is first opened. */
function disclosure(summary, makeContent) {
  const details = h("details", h("summary", summary));
  details.addEventListener("toggle", () => fill(details, {}, [makeContent()]), { once: true });
  return details;
}

function announce(text) {
  const toast = byId("toast");
  toast.textContent = text;
  setTimeout(() => (toast.textContent = ""), 2000);
}

async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
    announce("Copied");
  } catch {
    // A page on plain HTTP has no clipboard.
    window.prompt("Copy this command:", text);
  }
}

function copyButton(text, label = "Copy") {
  return h("button.button.small", { type: "button", title: text, "data-command": text, onclick: () => copy(text) }, label);
}

function commandBlock(text) {
  return h("div.command", h("code", text), copyButton(text));
}

function seriesWithModels() {
  return site.series.find((one) => one.modelNames.length);
}
