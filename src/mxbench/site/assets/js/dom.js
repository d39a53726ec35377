// Making elements. Text only ever goes in as text: nothing in the site parses HTML.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === null || value === undefined || value === false) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else element.setAttribute(name, value === true ? "" : value);
  }
  // Leaves out the children whose condition did not hold.
  for (const child of children.flat(Infinity)) if (child) element.append(child);
  return element;
}

function isAttributes(value) {
  return value?.constructor === Object;
}

/** h("a.button.small", {href}, "text", child). The attributes may be left out. */
function h(spec, ...rest) {
  const [tag, ...classes] = spec.split(".");
  const element = fill(document.createElement(tag), isAttributes(rest[0]) ? rest.shift() : {}, rest);
  if (classes.length) element.classList.add(...classes);
  return element;
}

function svg(tag, attributes, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function byId(id) {
  return document.getElementById(id);
}

function joined(items, separator) {
  return items.filter(Boolean).flatMap((item, index) => (index ? [separator, item] : [item]));
}

function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

function distinct(values) {
  return [...new Set(values)];
}

function sum(values) {
  return values.reduce((total, value) => total + value, 0);
}

function geometricMean(values) {
  return Math.exp(sum(values.map(Math.log)) / values.length);
}
