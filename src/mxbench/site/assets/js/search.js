// The search field: an operator or a model, by its name or an alias.

const MOST_SUGGESTIONS = 10;

function entryHref(entry) {
  return href(entry.isModel ? "model" : "operator", { ...(entry.elsewhere && { series: entry.elsewhere.name }), name: entry.path });
}

function hitWords({ entry, alias }) {
  return [
    operatorName(entry.path),
    alias && h("span.soft", ` as ${alias}`),
    entry.isModel && [" ", h("span.badge", "model")],
    entry.reason && h("small.soft.reason", `No cases: ${entry.reason}`),
    entry.elsewhere && h("small.soft.reason", `On ${seriesWords(entry.elsewhere)}`),
    entry.worst && [" ", h("small.worse", `▲${times(entry.worst)}`)],
  ];
}

function hitList(hits) {
  return h("ul.names", hits.map((hit) => h("li", h("a", { href: entryHref(hit.entry) }, hitWords(hit)))));
}

function installSearch() {
  const [input, list] = [byId("search"), byId("suggestions")];
  let hits = [];
  let active = 0;

  const draw = (open) => {
    const option = (hit, index) =>
      h("li", { id: `hit-${index}`, role: "option", "aria-selected": String(index === active), onclick: () => choose(hit) }, hitWords(hit));
    const caption = hits.length ? hits[0].near && "No such name. The nearest:" : "No operator or model matches";
    list.replaceChildren(...(caption ? [h("li.soft", { role: "presentation" }, caption)] : []), ...hits.map(option));
    list.hidden = !open;
    input.setAttribute("aria-expanded", open);
    if (open && hits.length) input.setAttribute("aria-activedescendant", `hit-${active}`);
    else input.removeAttribute("aria-activedescendant");
  };
  const find = async () => {
    const names = await searchableNames(await chosenSeries());
    hits = input.value.trim() ? searchNames(names, input.value).slice(0, MOST_SUGGESTIONS) : [];
  };
  const suggest = async () => {
    await find();
    active = 0;
    draw(Boolean(input.value.trim()) && document.activeElement === input);
  };
  const choose = (hit) => {
    input.value = "";
    input.blur();
    location.hash = entryHref(hit.entry);
  };

  input.addEventListener("input", suggest);
  input.addEventListener("focus", suggest);
  input.addEventListener("blur", () => draw(false));
  // A click on a suggestion must not take the focus, which would close the list first.
  list.addEventListener("mousedown", (event) => event.preventDefault());
  input.addEventListener("keydown", async (event) => {
    const move = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (move && hits.length) {
      event.preventDefault();
      active = (active + move + hits.length) % hits.length;
      draw(true);
    } else if (event.key === "Escape") {
      draw(false);
    } else if (event.key === "Enter") {
      await find();
      if (hits[active]) choose(hits[active]);
    }
  });
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target.matches("input, select") || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    input.focus();
  });
}
