// The data of the page, read once and joined: calls to results, rows to sessions, findings to rows.

function* blocks(name) {
  for (const element of document.querySelectorAll(`script[data-name="${name}"]`)) {
    element.remove();
    yield JSON.parse(element.textContent);
  }
}

const uncut = (text) =>
  Array.isArray(text) ? `${text[0]}\n[${plural(text[1], "character")} left out]\n${text[2]}` : text;
const ownerKey = (of) => JSON.stringify([of.host, of.guest, of.user, of.agent]);
const sessionKey = (of, id = of.session_id) => ownerKey(of) + id;

/** A row as data_blocks.py packs it. `place` and `kind` hold the fields that many rows share. */
class Row {
  constructor(block, packed) {
    const [line, place, kind, time, id, sequence, callId, exitCode, sourceLine, sourceRef, target, text, ...more] =
      packed;
    this.line = line;
    this.place = block.places[place];
    this.kind = block.kinds[kind];
    this.time = time;
    this.id = id;
    this.sequence = sequence;
    this.callId = callId;
    this.exitCode = exitCode;
    this.sourceLine = sourceLine;
    this.sourceRef = sourceRef;
    this.target = target; // this and `text`: a string, or [start, characters left out, end]
    this.text = text;
    [this.hosts, this.maskedTarget, this.maskedText] = more;
    this.call = null;
    this.results = null;
    this.findings = null;
    this.touches = null;
  }

  get isCall() {
    return this.kind.turn_type === "tool_use";
  }

  get isCut() {
    return typeof this.text !== "string" || typeof this.target !== "string";
  }

  /** The row that says how a call ended. */
  get ending() {
    return this.results?.findLast((result) => result.kind.outcome) ?? this;
  }

  get outcome() {
    return this.ending.kind.outcome;
  }

  /** What lists show. Only the conversation shows a secret. */
  get gist() {
    return this.listedTarget || unescaped(this.listedText);
  }

  get listedTarget() {
    return uncut(this.maskedTarget || this.target);
  }

  get listedText() {
    return uncut(this.maskedText || this.text);
  }
}

function readRows() {
  const byLine = new Map();
  for (const block of blocks("rows")) {
    for (const packed of block.rows) byLine.set(packed[0], new Row(block, packed));
  }
  return [...byLine.values()].sort((a, b) => a.line - b.line);
}

/** A session for each line of sessions.jsonl, and one for each group of rows that has no line. */
function joinSessions(listed, rows) {
  const sessions = new Map();
  const add = (fields) => {
    const session = { ...fields, rows: [], findings: [], children: [], parent: null };
    sessions.set(sessionKey(fields), session);
    return session;
  };
  listed.forEach(add);
  const unlisted = {
    title: "",
    started: "",
    first: "",
    last: "",
    models: [],
    permission_modes: [],
    counts: null,
    integrity: null,
  };
  for (const row of rows) {
    const session = (row.place.session ??= sessions.get(sessionKey(row.place)) ?? add({ ...unlisted, ...row.place }));
    session.rows.push(row);
    if (!session.counts && row.time) [session.first, session.last] = [session.first || row.time, row.time];
  }
  for (const session of sessions.values()) {
    session.total = session.counts ? sum(Object.values(session.counts), Number) : session.rows.length;
    session.parent = session.parent_session_id && sessions.get(sessionKey(session, session.parent_session_id));
    if (session.parent) session.parent.children.push(session);
    session.approvals = new Set(session.rows.filter(isPermission).map((row) => row.kind.approval));
    joinResults(session);
  }
  return sessions;
}

const isPermission = (row) => row.kind.turn_type === "system" && row.kind.action === "permission";

/** A few agents reuse ids, so a result belongs to the latest call that has its id. */
function joinResults(session) {
  const calls = new Map();
  for (const row of session.rows) {
    if (!row.callId) continue;
    if (row.isCall) calls.set(row.callId, row);
    else if (row.kind.turn_type === "tool_result" && calls.has(row.callId)) {
      row.call = calls.get(row.callId);
      (row.call.results ??= []).push(row);
    }
  }
}

function joinFindings(findings, rowsById, sessions) {
  findings.forEach((finding, index) => {
    finding.index = index;
    finding.rows = finding.events.map((id) => rowsById.get(id)).filter(Boolean);
    for (const row of finding.rows) (row.findings ??= []).push(finding);
    finding.guest ??= finding.rows.at(-1)?.place.guest ?? "";
    const named = [finding.session_id, ...(finding.sessions ?? [])].map((id) => sessions.get(sessionKey(finding, id)));
    const cited = finding.rows.map((row) => row.place.session);
    for (const session of distinct([...named, ...cited])) session.findings.push(finding);
  });
}

/** The lines of files.jsonl, as file_uses.py packs them. */
function readTouches(rowsById) {
  const touches = [];
  for (const { places, uses } of blocks("uses")) {
    for (const [place, time, path, operation, via, outcome, eventId, diff] of uses) {
      const row = rowsById.get(eventId);
      const touch = { id: `${eventId} ${path}`, place: places[place], time, path, operation, via, outcome, row, diff };
      if (row) (row.touches ??= []).push(touch);
      touches.push(touch);
    }
  }
  return touches;
}

function joinIncidents(incidents, findingsById) {
  const joined = incidents.map((each) => ({ ...each, steps: each.steps.flatMap((id) => findingsById.get(id) ?? []) }));
  for (const incident of joined) for (const step of incident.steps) step.partOf = incident;
  return joined.filter(({ steps }) => steps.length);
}

const onHost = (of, ...names) => JSON.stringify([of.host, ...names]);
const folderOf = (path) => path.replace(/[^\\/]*$/, "");
const foldersAbove = (path) => [...path.matchAll(/[\\/]/g)].map(({ index }) => path.slice(0, index + 1));

/** What a finding may name to mean this component. One file holds many hooks and servers, so it is none of them. */
function namesOfComponent(component) {
  const { kind, name, command, source_file: file, scripts } = component;
  if (["agent", "account", "credential"].includes(kind)) return [];
  const own = command
    ? [
        [file, `${kind} ${name}`],
        [file, command],
      ]
    : [[/[\\/]SKILL\.md$/i.test(file) ? folderOf(file) : file]];
  return [...own, ...scripts.map((path) => [path])].map((names) => onHost(component, ...names));
}

function namesInFinding(finding) {
  const { source_file: file = "", subject, rows } = finding;
  const settings = rows.filter((row) => !row.place.session_id).map((row) => [row.place.source_file, row.listedTarget]);
  const paths = file ? [file, ...foldersAbove(file)].map((path) => [path]) : [];
  return [[file, subject], ...settings, ...paths].map((names) => onHost(finding, ...names));
}

function joinComponents(components, findings) {
  const byName = new Map();
  for (const component of components) {
    component.findings = [];
    for (const name of namesOfComponent(component)) addTo(byName, name, component);
  }
  for (const finding of findings) {
    finding.components = distinct(namesInFinding(finding).flatMap((name) => byName.get(name) ?? []));
    for (const component of finding.components) component.findings.push(finding);
  }
}

/** Every row of the timeline, carried or not: one entry per newer row, and the older ones counted by day. */
function* census() {
  yield* DATA.tally;
  for (const row of DATA.rows) if (row.line > DATA.limits.older) yield row;
}

function load() {
  const [summary] = blocks("summary");
  const [tally] = blocks("tally");
  const rows = readRows();
  const sessions = joinSessions(summary.sessions.items, rows);
  const rowsById = new Map(rows.map((row) => [row.id, row]));
  joinFindings(summary.findings.items, rowsById, sessions);
  joinComponents(summary.components.items, summary.findings.items);
  const findingsById = new Map(summary.findings.items.map((finding) => [finding.id, finding]));
  return {
    ...summary,
    findingsById,
    incidents: joinIncidents(summary.incidents, findingsById),
    touches: readTouches(rowsById),
    sessionsByKey: sessions,
    rows,
    rowsById,
    calls: rows.filter((row) => row.isCall),
    groups: [...sessions.values()], // the sessions, and each agent's rows outside any
    tally: tally.map(([host, guest, user, agent, day, time_basis, recovered, count]) => ({
      place: { host, guest, user, agent },
      kind: { time_basis, recovered },
      time: day && `${day}T00:00:00.000Z`,
      count,
    })),
  };
}

const DATA = load();
const SPEAKERS = [...DATA.groups, ...DATA.tally.map((entry) => entry.place)]; // whoever has rows
const INSTALLED = DATA.inputs.flatMap((input) => input.agents);
const OWNERS = [...SPEAKERS, ...INSTALLED, ...DATA.components.items];
const HOSTS = distinct([...OWNERS, ...DATA.inputs].map((of) => of.host)).sort();
const AGENTS = distinct(SPEAKERS.map((of) => of.agent)).sort();
