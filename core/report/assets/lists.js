// Long lists, drawn one page at a time. Their facets, order and page are settings, named `list.what`.

const PAGE_ITEMS = 100;
const PRINTED_ITEMS = 1000;
const SHORT_LIST = 10; // needs no second pager under it
let listChoices = []; // of the lists in the view, in words, for the banner

/**
 * A list. `facets` maps a label to the function that gives an item's value for it, or its values.
 * With `keyOf`, the items that pass are gathered, and each group is listed. `hitOf` says where a search term is in one.
 * Either `columns` ([title, cell, sort key, class] each) makes it a table, or `card` draws each.
 */
function list({
  name,
  noun,
  items,
  hitOf,
  keyOf,
  facets = {},
  columns,
  card,
  empty = `No ${noun}s.`,
  size = PAGE_ITEMS,
}) {
  const found = hitOf ? matching(items, hitOf) : items;
  const chosen = (label) => setting(`${name}.${label}`);
  const labels = Object.keys(facets).filter(chosen);
  const passing = (some) =>
    some.reduce((kept, label) => kept.filter((item) => valuesOf(facets[label], item).includes(chosen(label))), found);
  const kept = keyOf ? [...groupBy(passing(labels), keyOf).values()] : passing(labels);
  const column = columns?.find(([title, , sortKey]) => sortKey && title === chosen("sort"));
  const ordered = column ? sorted(kept, column[2], chosen("reverse") ? -1 : 1) : kept;
  const pages = Math.ceil(kept.length / size);
  const page = isPrinting ? 1 : Math.max(1, Math.min(parseInt(chosen("page")) || 1, pages));
  const start = (page - 1) * size;
  const shown = ordered.slice(start, start + (isPrinting ? PRINTED_ITEMS : size));
  listChoices.push(...labels.map((label) => `${label} ${chosen(label)}`), column && `sorted by ${column[0]}`);

  const isPaged = shown.length < kept.length;
  const range = isPaged ? `${number(start + 1)} to ${number(start + shown.length)} of ` : "";
  const rest = (where) => (isPrinting ? "The rest are not printed." : pager(name, where, page, pages));
  const bar = (where, controls) =>
    h("div.bar", h("span.count", range + plural(kept.length, noun)), controls, isPaged && rest(where));
  const select = (label) =>
    facet(name, label, facetCounts(passing(labels.filter((other) => other !== label)), facets[label], keyOf));
  const explained = (drawn, item) => {
    if (hitOf) append(drawn.querySelector("td.wide") ?? drawn, hitLines(drawn, keyOf ? item : [item], hitOf));
    return drawn;
  };
  const lines = shown.map((item) => explained(card ? card(item) : tableLine(columns, item), item));
  return h(
    "div.list",
    { "data-list": name },
    (found.length > 0 || labels.length > 0) && bar("top", !isPrinting && Object.keys(facets).map(select)),
    kept.length
      ? card
        ? lines
        : table(columns, lines, name)
      : h("p.empty", found.length < items.length || labels.length ? `No ${noun} matches.` : empty),
    isPaged && shown.length > SHORT_LIST && bar("end"),
  );
}

function valuesOf(valueOf, item) {
  const value = valueOf(item);
  return Array.isArray(value) ? value : [value];
}

function sorted(items, keyOf, direction = 1) {
  const keyed = items.map((item) => [keyOf(item), item]);
  return keyed.sort((a, b) => direction * compare(a[0], b[0])).map(([, item]) => item);
}

function changeList(name, settings) {
  change(
    Object.fromEntries(Object.entries({ page: "", ...settings }).map(([what, value]) => [`${name}.${what}`, value])),
  );
  const box = document.querySelector(`[data-list="${name}"]`);
  if (box.getBoundingClientRect().top < 0) box.scrollIntoView();
}

function pager(name, where, page, pages) {
  const steps = { First: 1, Previous: Math.max(1, page - 1), Next: Math.min(pages, page + 1), Last: pages };
  const buttons = Object.entries(steps).map(([label, to]) => {
    const attributes = { "data-control": `${name}.${where}${label}`, "aria-disabled": String(to === page) };
    return h("button", { ...attributes, onclick: () => changeList(name, { page: to > 1 && to }) }, label);
  });
  return h("span.pager", buttons);
}

/** How long the list would be with each value chosen. */
function facetCounts(items, valueOf, keyOf) {
  const groups = new Map();
  for (const item of items) for (const value of valuesOf(valueOf, item)) if (value) addTo(groups, value, item);
  return new Map([...groups].map(([value, group]) => [value, keyOf ? new Set(group.map(keyOf)).size : group.length]));
}

function facet(name, label, counts) {
  const control = `${name}.${label}`;
  const values = distinct([...counts.keys(), setting(control)]).sort();
  if (!values.length) return null;
  const onchange = ({ target }) => changeList(name, { [label]: values[target.selectedIndex - 1] });
  const options = values.map((value) =>
    h("option", { selected: value === setting(control) }, spelled(`${value} (${number(counts.get(value) ?? 0)})`)),
  );
  return h(
    "label",
    capital(label),
    " ",
    h("select", { "data-control": control, onchange }, h("option", "any"), options),
  );
}

function table(columns, lines, name) {
  const header = ([title, , sortKey, style]) => {
    const [isSorted, isReversed] = [setting(`${name}.sort`) === title, Boolean(setting(`${name}.reverse`))];
    const onclick = () => changeList(name, { sort: title, reverse: isSorted && !isReversed && "1" });
    const attributes = { scope: "col", "aria-sort": isSorted && (isReversed ? "descending" : "ascending") };
    const label =
      sortKey && !isPrinting ? h("button", { "data-control": `${name}.by ${title}`, onclick }, title) : title;
    return h(`th.${style ?? "short"}`, attributes, label);
  };
  return h("div.scroll", h("table", h("thead", h("tr", columns.map(header))), h("tbody", lines)));
}

const tableLine = (columns, item) =>
  h(
    "tr.stop",
    columns.map(([, cell, , style]) => h(`td.${style ?? "short"}`, cell(item))),
  );
const countColumn = (title, valueOf) => [title, valueOf, valueOf, "number"];
const textColumn = (title, valueOf, style) => [title, (item) => h("bdi", marked(valueOf(item) ?? "")), valueOf, style];
const nameColumn = (title, nameOf) => [title, (item) => nameElement(nameOf(item)), nameOf];
const whoColumn = (ownerOf) => ["Who", (item) => who(ownerOf(item)), (item) => ownerKey(ownerOf(item)), "who"];
const timeColumn = (title, stampOf, hostOf) => [
  title,
  (item) => timeElement(stampOf(item), hostOf(item)),
  stampOf,
  "time",
];
/** A column of numbers that each lead to their list. */
const tallyColumn = (title, countOf, routeOf, settingsOf) => [
  title,
  (item) => tally(countOf(item), "", routeOf(item), settingsOf?.(item)),
  countOf,
  "number",
];
