// The controls above every view, and what they keep.

const namesOf = (field) => distinct(OWNERS.map((of) => of[field])).sort();
const NAME_FILTERS = { host: HOSTS, guest: namesOf("guest"), user: namesOf("user"), agent: namesOf("agent") };
const OWNER_FIELDS = Object.keys(NAME_FILTERS);
const HAS_BASELINE = DATA.findings.items.some((finding) => finding.new === false);
let filter;

function readFilters() {
  const [from, to] = ["from", "to"].map((name) => period(setting(name)));
  filter = {
    owners: OWNER_FIELDS.filter(setting).map((name) => [name, setting(name)]),
    isTimed: Boolean(from || to),
    start: from?.[0] ?? -Infinity,
    end: to?.[1] ?? Infinity,
    ...readSearch(setting("q"), !setting("parts")),
  };
}

/** Make the controls show the state. */
function drawControls() {
  for (const [name, known] of Object.entries(NAME_FILTERS)) {
    const values = distinct([...known, setting(name)]);
    const labels = [name === "guest" ? "Hosts and guests" : `All ${name}s`, ...values.map(spelled)];
    fill(
      byId(name),
      labels.map((label) => h("option", label)),
    );
    byId(name).selectedIndex = values.indexOf(setting(name)) + 1;
    byId(name).hidden = values.length < (name === "guest" ? 1 : 2) && !setting(name);
  }
  for (const name of ["q", "from", "to"])
    if (byId(name).value.trim() !== setting(name)) byId(name).value = setting(name);
  byId("zone").value = isHostZone() ? "host" : "";
  byId("whole").checked = !setting("parts");
  byId("new").checked = Boolean(setting("new"));
  byId("new").parentElement.hidden = !HAS_BASELINE && !setting("new");
}

/** Any change of a filter returns the lists to their first pages. */
const changeFilter = (settings) => change({ ...without((name) => name.endsWith(".page")), ...settings });

function listenToControls() {
  const on = (id, settingsOf) => byId(id).addEventListener("change", ({ target }) => changeFilter(settingsOf(target)));
  for (const [name, known] of Object.entries(NAME_FILTERS))
    on(name, ({ selectedIndex }) => ({ [name]: selectedIndex ? (known[selectedIndex - 1] ?? setting(name)) : "" }));
  for (const name of ["from", "to", "zone"]) on(name, ({ value }) => ({ [name]: value.trim() }));
  on("whole", ({ checked }) => ({ parts: !checked && "1" }));
  on("new", ({ checked }) => ({ new: checked && "1" }));
}

const describeOwners = () => filter.owners.map((pair) => pair.join(" "));

function describeSearch() {
  if (!setting("q")) return "";
  const query = isPrinting && filter.terms.some(isMaskedAway) ? "for a masked value" : `\u201c${setting("q")}\u201d`;
  return `search ${query} (${setting("parts") ? "parts of words too" : "whole words"})`;
}

function describeScope() {
  const bounds = ["from", "to"].filter((name) => period(setting(name))).map((name) => `${name} ${setting(name)}`);
  return [
    ...describeOwners(),
    filter.isTimed && `${bounds.join(" ")} in ${zoneInWords(hostsInScope())}, undated rows hidden`,
    setting("new") && "only new findings",
  ];
}

function timeComplaints() {
  const unread = ["from", "to"].filter((name) => setting(name) && !period(setting(name)));
  const advice = "is not a time, so it is not applied. Write 2026-10-01 13:05:38, or the start of that, with no zone.";
  return [
    ...unread.map((name) => `\u201c${setting(name)}\u201d ${advice}`),
    filter.start >= filter.end && "The period ends before it begins.",
  ];
}

function inPeriod(host, first, last = first) {
  return !filter.isTimed || (shownInstant(last, host) >= filter.start && shownInstant(first, host) < filter.end);
}

const hostsInScope = () => HOSTS.filter((host) => !setting("host") || host === setting("host"));
const isOwnerInScope = (of) => filter.owners.every(([name, value]) => of[name] === value);
/** For what may belong to no one user or agent, such as a gap: that is hidden only if it names another. */
const mayBeInScope = (of) =>
  filter.owners.every(([name, value]) => of[name] === value || (!of[name] && name !== "host"));
const inScope = (of, first, last) => isOwnerInScope(of) && inPeriod(of.host, first, last);
const rowInScope = (row) => inScope(row.place, row.time);
const sessionInScope = (session) => inScope(session, session.first, session.last);
const findingInScope = (finding) =>
  inScope(finding, finding.timestamp_utc, finding.last_utc || finding.timestamp_utc) &&
  !(setting("new") && finding.new === false);
