// Moving between views, the keyboard, the theme and printing.

// `obeys` says which controls apply: "all", "scope" (all but the search) or "none".
const VIEWS = new Map([
  ["overview", { label: "Overview", draw: overview, obeys: "scope" }],
  ["findings", { label: "Findings", draw: findingsView, obeys: "all", count: DATA.findings.total }],
  ["secrets", { label: "Secrets", draw: secretsView, obeys: "all", count: DATA.secrets.total }],
  ["sessions", { label: "Sessions", draw: sessionsView, obeys: "all", count: DATA.sessions.total }],
  ["commands", { label: "Commands", draw: commandsView, obeys: "all" }],
  ["files", { label: "Files written", draw: filesView, obeys: "all" }],
  ["hosts", { label: "Hosts contacted", draw: hostsView, obeys: "all" }],
  ["persistence", { label: "Persistence", draw: persistenceView, obeys: "all" }],
  ["events", { label: "Events", draw: eventsView, obeys: "all" }],
  ["coverage", { label: "Coverage", draw: coverageView, obeys: "none", count: gapCount() }],
  ["session", { under: "sessions", draw: (index) => sessionView(DATA.groups[index]), obeys: "none" }],
  ["event", { under: "sessions", draw: (id) => eventView(DATA.rowsById.get(id)), obeys: "none" }],
]);
const MENU = [...VIEWS.keys()].filter((name) => VIEWS.get(name).label);
const PRINTED_VIEWS = ["overview", "findings", "secrets", "hosts", "persistence", "coverage"];
const TYPING_PAUSE = 150;

const notHere = (what) => heading(`No such ${what}`, `This page does not hold that ${what}.`);
const sessionView = (session) => (session?.rows ? conversation(session) : notHere("session"));
const eventView = (row) => (row ? conversation(row.place.session, row) : notHere("event"));

/** The address is #view or #view/argument. */
function route() {
  const [name, argument = ""] = location.hash.slice(1).replaceAll("%20", " ").split("/");
  return VIEWS.has(name) ? { name, argument, ...VIEWS.get(name) } : { name: "overview", ...VIEWS.get("overview") };
}

function render() {
  const view = route();
  const withTerms = view.obeys === "scope" ? withoutSearch : (draw) => draw();
  fill(
    byId("main"),
    withTerms(() => view.draw(view.argument)),
  );
  fill(byId("banners"), banners(view));
  for (const item of byId("views").children)
    item.ariaCurrent = item.hash === `#${view.under ?? view.name}` ? "page" : null;
}

function withoutSearch(draw) {
  const before = filter;
  filter = { ...filter, query: "", terms: [], anyTerm: null };
  const drawn = draw();
  filter = before;
  return drawn;
}

/** Whatever makes the view less than the whole evidence is said above it. */
function banners({ name, obeys }) {
  const active = obeys !== "none" && describeFilters(obeys === "all");
  const clear = () => {
    clearFilters();
    render();
  };
  const missing = DATA.limits.rows - DATA.rows.length;
  const isSearch = obeys === "all" && filter.query;
  const missesText = isSearch && DATA.rows.some((row) => row.isCut);
  const coverage = link("coverage", "Coverage");
  return [
    DATA.narrowedBy.length > 0 && h("p.notice", `The timeline itself was narrowed by ${DATA.narrowedBy.join(", ")}.`),
    missing > 0 &&
      h(
        "p.notice",
        `This page leaves out ${number(missing)} older rows of ${number(DATA.limits.rows)}. `,
        coverage,
        " says which.",
      ),
    active &&
      h(
        "p.notice.filtered",
        `Filtered: ${active}. `,
        missesText && "The middle of long texts is not searched. ",
        isSearch && name !== "events" && [link("events", "Search all events"), " "],
        button("Clear", clear),
      ),
  ];
}

function navigate() {
  const { name, argument } = route();
  const [facetName, value] = argument?.split("=") ?? [];
  if (value) {
    Object.assign(listState(name), { page: 0, facets: new Map([[facetName, value]]) });
    history.replaceState(null, "", `#${name}`); // from here on the list's own controls hold the choice
  }
  render();
  const focus = document.querySelector(".turn.focus");
  if (document.activeElement !== byId("query")) (focus ?? byId("main")).focus({ preventScroll: true });
  if (history.state) scrollTo(0, history.state.scroll);
  else if (focus) focus.scrollIntoView();
  else scrollTo(0, 0);
}

function applyFilters(isSearch) {
  readFilters();
  for (const state of listStates.values()) state.page = 0;
  const { obeys } = route();
  if (obeys === "all" || (obeys === "scope" && !isSearch) || (isSearch && !filter.query)) return render();
  listStates.delete("events");
  location.hash = "events";
}

/** Move to the next or the previous finding, row or turn. */
function moveBy(offset) {
  const stops = [...document.querySelectorAll(".stop")];
  const current = stops.indexOf(document.activeElement.closest(".stop"));
  const stop = stops[current < 0 ? 0 : current + offset];
  focusOn(stop?.matches(".turn") ? stop : (stop?.querySelector("a") ?? stop));
}

const KEYS = new Map([
  ["/", () => byId("query").select()],
  ["j", () => moveBy(1)],
  ["k", () => moveBy(-1)],
  ...MENU.map((name, index) => [String((index + 1) % 10), () => (location.hash = name)]),
]);

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target === byId("query") && (event.key === "Enter" || event.key === "Escape")) {
    if (event.key === "Enter") applyFilters(true);
    byId("main").focus({ preventScroll: true });
  } else if (KEYS.has(event.key) && !event.target.matches("input, select")) {
    event.preventDefault();
    KEYS.get(event.key)();
  }
}

function switchTheme() {
  const root = document.documentElement;
  root.dataset.theme = root.dataset.theme === "dark" ? "light" : "dark";
}

function printSummary() {
  const states = [...listStates];
  listStates.clear();
  isPrinting = true;
  fill(
    byId("main"),
    withoutSearch(() => PRINTED_VIEWS.map((name) => h("div.sheet", VIEWS.get(name).draw()))),
  );
  fill(byId("banners"), banners({ obeys: "scope" }));
  isPrinting = false;
  for (const [name, state] of states) listStates.set(name, state);
  addEventListener("afterprint", render, { once: true });
  print();
}

function listen() {
  let typing;
  byId("query").addEventListener("input", () => {
    clearTimeout(typing);
    typing = setTimeout(() => byId("query").value.trim() !== filter.query && applyFilters(true), TYPING_PAUSE);
  });
  for (const name of CONTROLS.slice(1)) byId(name).addEventListener("change", () => applyFilters(false));
  byId("theme").addEventListener("click", switchTheme);
  byId("print").addEventListener("click", printSummary);
  byId("skip").addEventListener("click", () => byId("main").focus());
  addEventListener("click", (event) => event.target.closest("a") && history.replaceState({ scroll: scrollY }, ""));
  addEventListener("keydown", onKey);
  addEventListener("hashchange", navigate);
}

function start() {
  const item = (name) =>
    link(name, VIEWS.get(name).label, VIEWS.get(name).count > 0 && h("span", VIEWS.get(name).count));
  fill(byId("views"), MENU.map(item));
  if (HOSTS.length === 1) document.title = `${spelled(HOSTS[0])}: ${document.title}`;
  document.documentElement.dataset.theme = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  history.scrollRestoration = "manual";
  setUpFilters();
  listen();
  navigate();
}

start();
