// Keeping the visitor's place: across a redraw, and on coming back to a page.

const FOCUSABLE = "a, button, input, select, summary, [tabindex]";

/** What to restore when the visitor comes back. Elements are told by their order, since a view is always drawn alike. */
function currentPlace() {
  const main = byId("main");
  return {
    scroll: scrollY,
    open: [...main.querySelectorAll("details")].map((details) => details.open),
    focus: [...main.querySelectorAll(FOCUSABLE)].indexOf(document.activeElement),
  };
}

function restorePlace({ scroll, open, focus }) {
  const main = byId("main");
  // The collection is live, so it gains the disclosures that an opened one holds.
  const all = main.getElementsByTagName("details");
  for (let index = 0; index < all.length; index++) {
    all[index].open = Boolean(open[index]);
    if (open[index]) all[index].dispatchEvent(new Event("toggle"));
  }
  (main.querySelectorAll(FOCUSABLE)[focus] ?? main).focus({ preventScroll: true });
  scrollTo(0, scroll);
}

/**
 * Gives `container` new content, but leaves in the document the menu or field that is in use.
 * A new one would forget the letters typed so far. Returns whether there was such a control.
 * It keeps its old handlers, and so do its ancestors: they must read the view's state from the address.
 */
function replaceAroundControl(container, content) {
  const fresh = h("div", content);
  const control = document.activeElement;
  const successor = control.id && control.matches("input, select") && container.contains(control) && fresh.querySelector(`#${CSS.escape(control.id)}`);
  const pathTo = (node, root) => (node === root ? [] : [...pathTo(node.parentNode, root), node]);
  const [kept, twins] = successor ? [pathTo(control, container), pathTo(successor, fresh)] : [[], []];
  if (!successor || kept.length !== twins.length) {
    container.replaceChildren(...fresh.childNodes);
    return false;
  }
  kept.forEach((node, depth) => {
    const siblings = [...twins[depth].parentNode.childNodes];
    const at = siblings.indexOf(twins[depth]);
    for (const old of [...node.parentNode.childNodes]) if (old !== node) old.remove();
    node.before(...siblings.slice(0, at));
    node.after(...siblings.slice(at + 1));
  });
  if (control.matches("select")) control.value = successor.value;
  return true;
}

/** Leads to a list. If the visitor came from that page, it leads back there, filters and place included. */
function backLink(page, params, text) {
  const from = history.state?.from;
  if (!from || routeOf(from).page !== page) return h("p.eyebrow", h("a", { href: href(page, params) }, `← ${text}`));
  const onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    history.back();
  };
  return h("p.eyebrow", h("a", { href: from, onclick }, "← Back to the list"));
}
