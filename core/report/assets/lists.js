// Long lists, drawn one page at a time, with facets and sortable columns.

const PAGE_ITEMS = 100;
const PRINTED_ITEMS = 1000;
const listStates = new Map(); // by name, so that Back returns to the same page of the same list
let isPrinting = false;

function listState(name) {
  if (!listStates.has(name)) listStates.set(name, { page: 0, column: -1, direction: 1, facets: new Map() });
  return listStates.get(name);
}

/**
 * A list. `facets` maps a label to the function that gives an item's value for it.
 * Either `columns` ([title, cell, sort key, class] each) makes it a table, or `card` draws each item.
 */
function list({ name, noun, items, facets = {}, columns, card, empty = `No ${noun}s.` }) {
  const [state, box] = [listState(name), h("div.list")];
  const redraw = (change) => {
    const focused = document.activeElement.dataset.control;
    Object.assign(state, change);
    draw();
    box.querySelector(`[data-control="${focused}"]`)?.focus({ preventScroll: true });
    if (box.getBoundingClientRect().top < 0) box.scrollIntoView();
  };
  function draw() {
    const chosen = Object.entries(facets).filter(([label]) => state.facets.has(label));
    const kept = items.filter((item) => chosen.every(([label, valueOf]) => valueOf(item) === state.facets.get(label)));
    const ordered = state.column < 0 ? kept : sorted(kept, columns[state.column][2], state.direction);
    const size = isPrinting ? PRINTED_ITEMS : PAGE_ITEMS;
    state.page = Math.max(0, Math.min(state.page, Math.ceil(kept.length / PAGE_ITEMS) - 1));
    const start = isPrinting ? 0 : state.page * size;
    const shown = ordered.slice(start, start + size);
    const isPaged = shown.length < kept.length;
    const range = isPaged ? `${number(start + 1)} to ${number(start + shown.length)} of ` : "";
    const bar = (where, ...controls) =>
      h(
        "div.bar",
        h("span.count", range + plural(kept.length, noun)),
        controls,
        isPaged && pager(where, state, kept, redraw),
      );
    const selects = Object.entries(facets).map(([label, valueOf]) => facet(label, valueOf, items, state, redraw));
    const body = card ? shown.map(card) : table(columns, shown, state, redraw);
    fill(
      box,
      items.length > 0 && bar("top", !isPrinting && selects),
      kept.length ? body : h("p.empty", empty),
      isPaged && bar("end"),
    );
  }
  draw();
  return box;
}

function sorted(items, keyOf, direction) {
  const keyed = items.map((item) => [keyOf(item), item]);
  return keyed.sort((a, b) => direction * compare(a[0], b[0])).map(([, item]) => item);
}

function pager(where, state, items, redraw) {
  const last = Math.ceil(items.length / PAGE_ITEMS) - 1;
  const steps = { First: 0, Previous: Math.max(0, state.page - 1), Next: Math.min(last, state.page + 1), Last: last };
  const buttons = Object.entries(steps).map(([label, page]) => {
    const attributes = { "data-control": where + label, "aria-disabled": String(page === state.page) };
    return h("button", { ...attributes, onclick: () => redraw({ page }) }, label);
  });
  return h("span.pager", buttons);
}

function facet(label, valueOf, items, state, redraw) {
  const counts = new Map(state.facets.has(label) ? [[state.facets.get(label), 0]] : []);
  for (const item of items) {
    const value = valueOf(item);
    if (value) counts.set(value, (counts.get(value) ?? 0) + 1);
  }
  if (!counts.size) return null;
  const values = [...counts.keys()].sort();
  const onchange = ({ target }) => {
    if (target.selectedIndex) state.facets.set(label, values[target.selectedIndex - 1]);
    else state.facets.delete(label);
    redraw({ page: 0 });
  };
  const options = values.map((value) =>
    h("option", { selected: value === state.facets.get(label) }, spelled(`${value} (${number(counts.get(value))})`)),
  );
  return h("label", capital(label), " ", h("select", { "data-control": label, onchange }, h("option", "any"), options));
}

function table(columns, items, state, redraw) {
  const header = ([title, , keyOf, style], column) => {
    const isSorted = state?.column === column;
    const onclick = () => redraw({ column, direction: isSorted ? -state.direction : 1, page: 0 });
    const attributes = { scope: "col", "aria-sort": isSorted && (state.direction > 0 ? "ascending" : "descending") };
    const label = keyOf && state && !isPrinting ? h("button", { "data-control": column, onclick }, title) : title;
    return h(`th.${style ?? "short"}`, attributes, label);
  };
  const line = (item) =>
    h(
      "tr.stop",
      columns.map(([, cell, , style]) => h(`td.${style ?? "short"}`, cell(item))),
    );
  return h("div.scroll", h("table", h("thead", h("tr", columns.map(header))), h("tbody", items.map(line))));
}

const countColumn = (title, valueOf) => [title, valueOf, valueOf, "number"];
const textColumn = (title, valueOf, style) => [title, (item) => h("bdi", marked(valueOf(item) ?? "")), valueOf, style];
const whoColumn = (ownerOf) => ["Who", (item) => who(ownerOf(item)), (item) => ownerKey(ownerOf(item))];
