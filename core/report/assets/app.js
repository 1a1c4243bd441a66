// The views, the banner above them, the keyboard, the theme and printing.

const countOf = (items, hitOf) => () => matching(items(), hitOf).length;

// `obeys` says which controls apply: "all", "scope" (not the search), "undated" (not the period), "owners" or "none".
const VIEWS = new Map(
  Object.entries({
    overview: { label: "Overview", key: "1", draw: overview, obeys: "scope" },
    incidents: { label: "Incidents", draw: incidentsView },
    findings: { label: "Findings", key: "2", draw: findingsView, count: countOf(findingsInScope, findingHit) },
    secrets: { label: "Secrets", key: "3", draw: secretsView, count: countOf(secretsInScope, secretHit) },
    indicators: { label: "Indicator hits", draw: indicatorsView, count: countOf(indicatorHits, indicatorHit) },
    sessions: { label: "Sessions", key: "4", draw: sessionsView },
    commands: { label: "Commands", key: "5", draw: commandsView },
    files: { label: "Files", key: "6", draw: filesView },
    hosts: { label: "Hosts contacted", key: "7", draw: hostsView },
    persistence: { label: "Persistence", key: "8", draw: persistenceView },
    components: { label: "Components", draw: componentsView, obeys: "undated" },
    guests: { label: "Guests", draw: guestsView, obeys: "scope" },
    events: { label: "Events", key: "9", draw: eventsView },
    integrity: { label: "Integrity", draw: integrityView },
    coverage: { label: "Coverage", key: "0", draw: coverageView, obeys: "owners", count: () => gapsInScope().length },
    session: { under: "sessions", draw: sessionView, obeys: "none" },
    event: { under: "sessions", draw: eventView, obeys: "none" },
    finding: { under: "findings", draw: findingView, obeys: "none" },
    file: { under: "files", draw: fileView },
    contacted: { under: "hosts", draw: contactedView },
    component: { under: "components", draw: componentView, obeys: "owners" },
  }).map(([name, view]) => [name, { name, obeys: "all", ...view }]),
);
const MENU = [...VIEWS.values()].filter((view) => view.label);
const NOT_OBEYED = {
  scope: "The search does not apply here.",
  undated: "The period does not apply here.",
  owners: "The search and the period do not apply here.",
  none: "Nothing is hidden here: the filters apply to the lists.",
};
const SUMMARY_SHEETS = [
  evidenceSheet,
  overview,
  incidentsView,
  findingsView,
  secretsView,
  indicatorsView,
  hostsView,
  persistenceView,
  coverageSheet,
];
const TYPING_PAUSE = 150;
let isSummary = false;

const currentView = () => VIEWS.get(state.view) ?? VIEWS.get("overview");
const isSearched = ({ obeys }) => obeys === "all" || obeys === "undated";

function render() {
  const [view, control] = [currentView(), document.activeElement.dataset.control];
  listChoices = [];
  readFilters();
  drawControls();
  fill(
    byId("views"),
    MENU.map((each) => menuItem(each, view)),
  );
  const draw = isSummary ? summary : () => view.draw(...state.ids);
  fill(byId("main"), withOnly(settingsFor(view), draw));
  fill(byId("banners"), isSummary ? null : banners(view));
  drawVerdictStatus();
  if (control) focusOn(document.querySelector(`[data-control="${CSS.escape(control)}"]`), false);
}

/** Which settings a view is drawn with. On screen, one that hides nothing still marks what the search found. */
function settingsFor(view) {
  if (isSummary) return (name) => name !== "q" && SHARED_SETTINGS.includes(name);
  const marksHits = isSearched(view) || (view.obeys === "none" && !isPrinting);
  return (name) => name !== "q" || marksHits;
}

const summary = () => [banners(VIEWS.get("overview")), SUMMARY_SHEETS.map((draw) => h("div.sheet", draw()))];

/** Draw as if only some settings were made, so that the links that are drawn carry only those too. */
function withOnly(isKept, draw) {
  const before = [state, filter];
  state = { ...state, settings: new Map([...state.settings].filter(([name]) => isKept(name))) };
  readFilters();
  const drawn = draw();
  [state, filter] = before;
  return drawn;
}

function menuItem({ name, label, count }, current) {
  const [item, total] = [link(name, label), count?.()];
  append(item, total > 0 && h("span", total));
  item.ariaCurrent = name === (current.under ?? current.name) ? "page" : null;
  return item;
}

/** Whatever makes the view less than the whole evidence is said above it. */
function banners(view) {
  const missing = DATA.limits.rows - DATA.rows.length;
  const notices = [
    DATA.narrowedBy && `The timeline itself was narrowed by ${DATA.narrowedBy}.`,
    missing > 0 && [
      `This page leaves out ${number(missing)} older rows of ${number(DATA.limits.rows)}. `,
      link("coverage", "Coverage"),
      " says which.",
    ],
    ...timeComplaints(),
    isHostZone() && `Times are in ${zoneInWords(hostsInScope())}.`,
  ];
  const isExhibit = isPrinting && view.obeys === "none";
  return [notices.filter(Boolean).map((notice) => h("p.notice", notice)), !isExhibit && filterBanner(view)];
}

function filterBanner(view) {
  const active = [describeSearch(), ...describeScope(), ...listChoices].filter(Boolean);
  const isPassedOver = {
    scope: setting("q"),
    undated: filter.isTimed,
    owners: setting("q") || filter.isTimed,
    none: true,
  };
  const missesText = setting("q") && DATA.rows.some((row) => row.isCut);
  return (
    active.length > 0 &&
    h(
      "p.notice.filtered",
      `Filtered: ${active.join(", ")}. `,
      isPassedOver[view.obeys] && `${NOT_OBEYED[view.obeys]} `,
      missesText && "The middle of long texts is not searched. ",
      setting("q") && view.name !== "events" && h("span.screen", link("events", "Search all events"), " "),
      button("Clear", () => change(without((name) => !["zone", "turns", "open"].includes(name)))),
    )
  );
}

function navigate() {
  readAddress();
  render();
  restorePlace();
}

/** A conversation marks its hits. The other views that have no search hand it to the events. */
function applySearch() {
  const [query, view] = [byId("q").value.trim(), currentView()];
  if (query === setting("q")) return;
  if (!query || isSearched(view) || view.under === "sessions") return changeFilter({ q: query });
  history.pushState(null, "", addressOf("events", { q: query }));
  navigate(); // at once, before the next letter is typed
}

/** Move to the next or the previous finding, row or turn. */
function moveBy(offset) {
  const all = stops();
  const current = all.indexOf(document.activeElement.closest(".stop"));
  const firstInSight = () => all.find((stop) => stop.getBoundingClientRect().bottom > byId("filters").offsetHeight);
  focusOn(handleOf(current < 0 ? firstInSight() : all[current + offset]));
}

const follow = (selector, within = document) => within?.querySelector(selector)?.click();
const KEYS = new Map([
  ["/", () => byId("q").select()],
  ["j", () => moveBy(1)],
  ["k", () => moveBy(-1)],
  ["p", () => follow(".to-prompt", document.activeElement.closest(".stop"))],
  ["n", () => follow(".to-hit", document.activeElement.closest(".stop:has(.to-hit)") ?? document)],
  ["g", () => follow(".to-start")],
  ["G", () => follow(".to-end")],
  ...MENU.filter((view) => view.key).map((view) => [view.key, () => go(view.name)]),
]);

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (event.target === byId("q") && (event.key === "Enter" || event.key === "Escape")) {
    if (event.key === "Escape") byId("q").value = "";
    applySearch();
    focusOn(byId("main"), false);
  } else if (KEYS.has(event.key) && !event.target.matches("input:not([type=checkbox]), select, textarea")) {
    event.preventDefault();
    KEYS.get(event.key)();
  }
}

function switchTheme() {
  const root = document.documentElement;
  root.dataset.theme = root.dataset.theme === "dark" ? "light" : "dark";
}

/** On paper nothing is folded or shortened, and secrets are masked in conversations too. */
function drawForPaper() {
  if (isPrinting) return;
  rememberPlace();
  isPrinting = true;
  render();
}

function drawForScreen() {
  isPrinting = isSummary = false;
  navigate();
}

function printSummary() {
  isSummary = true;
  drawForPaper();
  print();
}

function afterPause(act) {
  let timer;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(act, TYPING_PAUSE);
  };
}

function listen() {
  const clicks = { theme: switchTheme, print: printSummary, save: saveVerdicts, skip: () => byId("main").focus() };
  for (const [id, act] of Object.entries(clicks)) byId(id).addEventListener("click", act);
  listenToControls();
  byId("q").addEventListener("input", afterPause(applySearch));
  const notePlace = afterPause(() => isPrinting || rememberPlace());
  for (const name of ["scroll", "focusin"]) addEventListener(name, notePlace);
  addEventListener("click", ({ target }) => target.closest("a") && rememberPlace(target));
  addEventListener("keydown", onKey);
  const fitCrumb = () => document.body.style.setProperty("--filters-height", `${byId("filters").offsetHeight}px`);
  new ResizeObserver(fitCrumb).observe(byId("filters"));
  addEventListener("hashchange", drawForScreen);
  addEventListener("beforeprint", drawForPaper);
  addEventListener("afterprint", drawForScreen);
}

function start() {
  if (HOSTS.length === 1) document.title = `${spelled(HOSTS[0])}: ${document.title}`;
  document.documentElement.dataset.theme = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  history.scrollRestoration = "manual";
  listen();
  navigate();
  readDraftsOnceReady().then(() => drafts.size && navigate());
}

start();
