// One session as a conversation: each call with its result, and each finding at its place.

const [TURNS_DRAWN, TURNS_BEFORE] = [150, 30];
const [FOLD_LINES, FOLD_CHARACTERS] = [12, 1200];
const PROMPTERS = { person: "Prompt from a person", program: "Prompt from a program" };
const CALLERS = { person: "typed by the person", program: "run by a program" };

function sessionView(host, user, agent, id, guest = "") {
  const session = DATA.sessionsByKey.get(sessionKey({ host, guest, user, agent }, id));
  return session ? opened(session) : notHere("session");
}

function eventView(id) {
  const row = DATA.rowsById.get(id);
  return row ? opened(row.place.session, row) : notHere("event");
}

const opened = (session, focus) => (isPrinting ? exhibit(session) : conversation(session, focus));

/** `focus` is the row to open at, if any. */
function conversation(session, focus) {
  const turns = session.rows.filter((row) => !row.call);
  const [start, end] = drawnRange(turns, focus);
  const branches = branchPoints(session, turns);
  const hits = filter.terms.length ? matching(turns, callHit) : [];
  const nextHits = new Map(hits.map((row, index) => [row, hits[index + 1]]));
  const draw = (row) => [turn(row, focus, nextHits.get(row)), branches.get(row)?.map(branch)];
  const rest = (count, which, from, to, next) => {
    const show = () => {
      change({ turns: `${turns[Math.max(0, from)].id}-${turns[Math.min(turns.length, to) - 1].id}` });
      focusOn(document.querySelector(`[data-event="${CSS.escape(turns[next].id)}"]`));
    };
    return count > 0 && h("p.rest", `${plural(count, `${which} turn`)} not shown. `, button("Show more", show));
  };
  return [
    crumb(session, turns, hits),
    sessionHeader(session),
    rest(start, "earlier", start - TURNS_DRAWN, end, start - 1),
    h("div.turns", branches.get(undefined)?.map(branch), turns.slice(start, end).map(draw)),
    rest(turns.length - end, "later", start, end + TURNS_DRAWN, end),
  ];
}

/** The turns that the address names, else those around the focus. Paper has all. */
function drawnRange(turns, focus) {
  if (isPrinting) return [0, turns.length];
  const [first, last] = setting("turns")
    .split("-")
    .map((id) => turns.findIndex((row) => row.id === id));
  if (first >= 0 && last >= first) return [first, last + 1];
  const start = Math.max(0, (focus ? turns.indexOf(focus.call ?? focus) : 0) - TURNS_BEFORE);
  return [start, start + TURNS_DRAWN];
}

const jump = (style, row, label) => row && h(`a.screen.${style}`, { href: addressOf(eventRoute(row)) }, label);

function crumb(session, turns, hits) {
  return h(
    "p.crumb",
    h(
      "span",
      link("sessions", "Sessions"),
      " / ",
      h("bdi", whoText(session)),
      " / ",
      agentName(session.agent),
      " / ",
      sessionTitle(session),
    ),
    filter.terms.length > 0 && (jump("to-hit", hits[0], `${plural(hits.length, "turn")} found`) ?? "No turn matches"),
    jump("to-starter", starterOf(session)?.call, "Starting call"),
    jump("to-start", turns[0], "Start"),
    jump("to-end", turns.at(-1), "End"),
    h(
      "span.screen",
      button("Print exhibit", () => print()),
    ),
  );
}

/** A fork names a parent too. It has prompts of its own, and is no part of that parent's exhibit. */
function withSubagents(session) {
  const family = new Set([session]);
  for (const each of family) for (const child of each.children) if (!turnCount(child, "user")) family.add(child);
  return [...family];
}

/** A conversation on paper: where it came from, its findings with their verdicts, and its subagents too. */
function exhibit(session) {
  const family = withSubagents(session);
  const findings = findingsAbout(family);
  const card = (finding) => findingCard(cutDownTo(family, finding));
  return [
    heading("Exhibit", `Read by doubleagent ${DATA.version}. Secrets that were detected are masked.`),
    exhibitSources(family),
    findings.length > 0 && section("Findings", findings.map(card)),
    family.map((each) => h("section", conversation(each))),
  ];
}

/** A finding that spans sessions shows only these sessions' events, and no excerpt, which may be of another. */
function cutDownTo(sessions, finding) {
  const rows = finding.rows.filter((row) => sessions.includes(row.place.session));
  const spansOthers = finding.sessions?.some((id) => !sessions.some((session) => session.session_id === id));
  return spansOthers || rows.length < finding.rows.length ? { ...finding, rows, excerpt: "" } : finding;
}

function exhibitSources(family) {
  const paths = new Set(family.flatMap((session) => session.rows.map((row) => row.place.source_file)));
  const ofHost = (items) => items.filter((each) => each.host === family[0].host && paths.has(each.path));
  const files = groupBy(ofHost(DATA.sources.items), (file) => file.path);
  const hashes = (path) => distinct((files.get(path) ?? []).map((file) => file.sha256)).join(" and ");
  const line = (path) => h("div", h("bdi", path), h("div.source", `SHA-256 ${hashes(path) || "not in this page"}`));
  const gap = (each) => h("div.notice", "Not read whole:", aboutGap(each));
  return section(
    `Sources on ${family[0].host || "an unnamed host"}`,
    [...paths].map(line),
    ofHost(DATA.gaps.items).map(gap),
  );
}

/** A title is a session's own words, so an exhibit names another session only by its id. */
const sessionLink = (session) => link(sessionRoute(session), isPrinting ? session.session_id : sessionTitle(session));

function sessionHeader(session) {
  const linkTo = (other) => h("div", sessionLink(other));
  const starter = starterOf(session);
  const missing = session.total - session.rows.length;
  return [
    h("header.heading", h("h1", sessionTitle(session)), sessionChips(session)),
    h(
      "div.card",
      facts({
        User: whoText(session),
        Agent: agentName(session.agent),
        Started: session.session_id && startedOf(session),
        Channel: session.channel,
        Sender: session.sender,
        "Permission modes": session.permission_modes.join(", "),
        Models: session.models.join(", "),
        Project: session.project_path,
        Branch: distinct(session.rows.map((row) => row.place.git_branch)).join(", "),
        Time: session.first && `${dateTime(session.first, session.host)} to ${dateTime(session.last, session.host)}`,
        "Session id": session.session_id,
        "Parent session": session.parent ? linkTo(session.parent) : session.parent_session_id,
        "Started by":
          session.parent &&
          (starter ? link(eventRoute(starter.call), `the call that ${starter.how}`) : "no one call can be told"),
        Integrity: session.session_id && session.counts && checkChips(session),
        "Subagents and forks": session.children.map(linkTo),
      }),
    ),
    missing > 0 &&
      h(
        "p.notice",
        `${plural(missing, "row")} of this session are beyond the page's limit. The show command prints all.`,
      ),
  ];
}

/** For each turn, the child sessions that it started. One whose call is unknown follows the turn before it began. */
function branchPoints(session, turns) {
  const before = (child) => turns.findLast((row) => row.time && row.time <= child.first);
  return groupBy(session.children, (child) => starterOf(child)?.call ?? before(child));
}

function branch(child) {
  const what = starterOf(child) ? "Started" : `Subagent or fork, from ${dateTime(child.first, child.host)}`;
  return h(
    "p.branch.stop",
    `${what}: `,
    sessionLink(child),
    h("span.screen", " ", sessionChips(child), h("span.source", child.session_id)),
  );
}

function turn(row, focus, nextHit) {
  const rows = [row, ...(row.results ?? [])];
  const findings = findingsAbout(rows);
  const isOpen = isPrinting || findings.length > 0 || rows.includes(focus);
  const body = h(
    "div.body",
    findings.map((finding) => flag(finding, rows)),
    rows.map((each) => part(each, isOpen)),
  );
  append(body.querySelector("header"), [row.isCall && promptLink(row), jump("to-hit", nextHit, "next hit \u2193")]);
  const time = h("a.clock", { href: addressOf(eventRoute(row)), tabindex: -1 }, timeElement(row.time, row.place.host));
  const element = h(
    "article.turn.stop",
    { "data-turn": row.kind.turn_type, "data-event": row.id, tabindex: -1 },
    time,
    body,
  );
  element.classList.toggle("focus", rows.includes(focus));
  return element;
}

/** A finding at one of its events, with the way to its next. */
function flag(finding, rows) {
  const step = finding.rows.findLastIndex((row) => rows.includes(row));
  return h(
    `p.flag.${finding.severity}`,
    severityChip(finding.severity),
    h("strong", { title: finding.why }, finding.title),
    verdictChip(finding),
    finding.rows.length > 1 && h("span.quiet", `event ${step + 1} of ${finding.rows.length}`),
    jump("to-step", finding.rows[step + 1], "next \u2192"),
    finding.id && h("span.screen", link(["finding", finding.id], "verdict")),
  );
}

function labelOf(row) {
  const { turn_type: turnType, actor, action } = row.kind;
  if (turnType === "user") return PROMPTERS[actor] ?? "Prompt, sender not recorded";
  if (row.isCall) return capital(words(action || "call"));
  if (turnType === "tool_result" && !row.call) return "Result, without its call";
  if (turnType === "system") return traceOf(row) || (action ? `System: ${words(action)}` : "System");
  return capital(kindOf(row));
}

function part(row, isOpen) {
  const { kind } = row;
  const isProse = ["user", "assistant", "thinking"].includes(kind.turn_type);
  const [target, text] = isPrinting
    ? [row.maskedTarget || row.target, row.maskedText || row.text]
    : [row.target, row.text];
  const head = h(
    "header",
    h("strong", labelOf(row)),
    !row.call &&
      kind.tool_name !== labelOf(row) &&
      h("span.quiet", kind.tool_name || (kind.turn_type === "assistant" && kind.model)),
    row.isCall && kind.actor in CALLERS && chip("medium", CALLERS[kind.actor]),
    row.call ? h("span.quiet", dateTime(row.time, row.place.host)) : outcomeChip(row),
    !row.call && approvalChip(row),
    caveats(row),
  );
  return h(
    "div.part",
    head,
    target && !traceOf(row) && folded(row, "target", target, "pre.target", isOpen),
    row.isCall
      ? callBody(row, text, target, isOpen)
      : text && folded(row, "text", text, isProse ? "div.prose" : "pre", isOpen),
    h("div.source", `${sourceText(row)} \u00b7 event ${row.id}`),
  );
}

function approvalChip(row) {
  const approval = row.kind.approval || row.results?.find((result) => result.kind.approval)?.kind.approval;
  if (!approval) return null;
  if (isPermission(row)) return chip(approval === "off" ? "medium" : "plain", `approvals ${approval}`);
  return chip("plain", `decided by a ${approval}`);
}

/** An edit shows as its diff, and its arguments on request. */
function callBody(row, text, target, isOpen) {
  const edits = row.touches?.filter((touch) => touch.diff) ?? [];
  const draw = () => text && namedArguments(row, text, target, isOpen);
  if (!edits.length || row.kind.action === "shell") return draw();
  const diffs = edits.map((touch) => [touch.path !== target && h("div.source", marked(touch.path)), diffBlock(touch)]);
  return [diffs, holdsTerm(text) ? draw() : expander(`input ${row.id}`, "Show the arguments", draw)];
}

const holdsTerm = (text) => filter.terms.some((term) => hasTerm(term, text));

/** A call's arguments by name, with their real line ends, less the one that its target already shows. */
function namedArguments(row, text, target, isOpen) {
  if (Array.isArray(text) && JSON_START.test(text[0]))
    return folded(row, "text", [withoutEscapes(text[0]), text[1], withoutEscapes(text[2])], "pre", isOpen);
  if (Array.isArray(text) || !isJson(text)) return folded(row, "text", text, "pre", isOpen);
  const others = namedValues(text).filter(([, value]) => !value || value !== target);
  const entry = ([name, value], index) => [h("dt", marked(name)), h("dd", folded(row, index, value, "pre", isOpen))];
  return h("dl.arguments", others.map(entry));
}

/** A block of text. A long one shows its start until asked, unless it holds a search term. */
function folded(row, name, text, selector, isOpen) {
  const whole = () => h(selector, Array.isArray(text) ? withGap(row, text) : marked(text));
  const [flat, length] = Array.isArray(text)
    ? [text[0], text[0].length + text[1] + text[2].length]
    : [text, text.trimEnd().length];
  const start = sliceWhole(flat, 0, FOLD_CHARACTERS).split("\n", FOLD_LINES).join("\n");
  if (isOpen || flat.trimEnd().length <= start.length || holdsTerm(text)) return whole();
  const rest = expander(`${name} ${row.id}`, `Show the rest (${plural(length - start.length, "character")})`, whole);
  return h("div.fold", rest.matches("button") && h(`${selector}.preview`, start), rest);
}

function withGap(row, [start, missing, end]) {
  const gap = `${plural(missing, "character")} left out of this page; line ${row.line} of timeline.jsonl has the whole text`;
  return [marked(start), h("span.gap", gap), marked(end)];
}
