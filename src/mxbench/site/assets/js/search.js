// Finding an operator by its name or an alias.

const MOST_SUGGESTIONS = 10;

/** Best first. `batch_norm` finds `BatchNorm`, and `mx.np.sum` finds `np.sum`. */
function searchOperators(operators, query) {
  const plain = (text) => text.toLowerCase().replace(/^(mx|mxnet)\./, "").replace(/[_\s]/g, "");
  const wanted = plain(query.trim());
  const rankOf = (name) => {
    const [full, last] = [plain(name), plain(name.split(".").at(-1))];
    return [full === wanted, last === wanted, last.startsWith(wanted), full.includes(wanted), true].indexOf(true);
  };
  const hits = operators.map((entry) => {
    const names = [entry.path, ...entry.aliases];
    const ranks = names.map(rankOf);
    const rank = Math.min(...ranks);
    const place = ranks.indexOf(rank);
    return { entry, rank, alias: place > 0 && names[place] };
  });
  return hits
    .filter((hit) => hit.rank < 4)
    .sort((one, other) => one.rank - other.rank || !!one.alias - !!other.alias || one.entry.path.length - other.entry.path.length);
}

function hitWords({ entry, alias }) {
  return [
    operatorName(entry.path),
    alias && h("span.soft", ` as ${alias}`),
    entry.worst && [" ", h("small.worse", `▲${times(entry.worst)}`)],
  ];
}

function installSearch() {
  const [input, list] = [byId("search"), byId("suggestions")];
  let hits = [];
  let active = 0;

  const draw = (open) => {
    const option = (hit, index) =>
      h("li", { id: `hit-${index}`, role: "option", "aria-selected": String(index === active), onclick: () => choose(hit) }, hitWords(hit));
    list.replaceChildren(...(hits.length ? hits.map(option) : [h("li.soft", "No operator matches")]));
    list.hidden = !open;
    input.setAttribute("aria-expanded", open);
    if (open && hits.length) input.setAttribute("aria-activedescendant", `hit-${active}`);
    else input.removeAttribute("aria-activedescendant");
  };
  const find = async () => {
    const operators = (await (await chosenSeries())?.operators()) ?? [];
    hits = input.value.trim() ? searchOperators(operators, input.value).slice(0, MOST_SUGGESTIONS) : [];
  };
  const suggest = async () => {
    await find();
    active = 0;
    draw(Boolean(input.value.trim()) && document.activeElement === input);
  };
  const choose = (hit) => {
    input.value = "";
    input.blur();
    location.hash = href("operator", { name: hit.entry.path });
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
