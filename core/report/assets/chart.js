// Activity over time: a lane of bars for each agent, under a lane of findings.

const STEPS = [
  ...[1, 2, 5, 10, 15, 30].map((count) => [count * MINUTE, plural(count, "minute")]),
  ...[1, 2, 6, 12].map((count) => [count * HOUR, plural(count, "hour")]),
  ...[1, 2, 7, 14, 28, 364, 3640, 72800].map((count) => [count * DAY, plural(count, "day")]),
];
const [FEWEST_BARS, MOST_BARS, MOST_TICKS] = [12, 72, 5];

/** A setting that is dated by its file says nothing about when an agent ran. */
const isFileDated = (entry) => entry.kind.time_basis === "file" && !entry.place.session_id;
const isActivity = (entry) => !Number.isNaN(Date.parse(entry.time)) && !isFileDated(entry);

function timeScale(entries) {
  let [first, last] = [entries[0].time, entries[0].time];
  for (const { time } of entries) {
    if (time < first) first = time;
    if (time > last) last = time;
  }
  const finest = entries[0] instanceof Row ? 0 : DAY; // rows beyond the page's limit are counted by day
  const span = Date.parse(last) - Date.parse(first);
  const [step, stepName] = STEPS.find(([size]) => size >= finest && span / size < MOST_BARS);
  // One axis has one offset: that of the first event, if all the events are of one host.
  const { host } = entries[0].place;
  const offset =
    !finest && entries.every((entry) => entry.place.host === host) ? offsetAt(Date.parse(first), host) : undefined;
  const onAxis = (time) => Date.parse(time) + (offset ?? 0);
  const start = Math.floor(onAxis(first) / step) * step;
  const barOf = (time) => Math.floor((onAxis(time) - start) / step);
  const label = (bar) => clockText(start + bar * step).slice(0, step < DAY ? 16 : 10);
  const bars = Math.max(FEWEST_BARS, barOf(last) + 1);
  const holds = (time) => barOf(time) >= 0 && barOf(time) < bars;
  return { start, step, stepName, barOf, label, zone: zoneLabel(offset), bars, holds };
}

function activityChart(everything, findings) {
  const entries = everything.filter(isActivity);
  if (!entries.length) return h("p.empty", "No dated activity.");
  const scale = timeScale(entries);
  const lanes = [...groupBy(entries, (entry) => entry.place.agent)].sort(([a], [b]) => compare(a, b));
  const bars = lanes.map(([, ofAgent]) => groupBy(ofAgent, (entry) => scale.barOf(entry.time)));
  const tallest = Math.max(...bars.flatMap((lane) => [...lane.values()].map(rowCount)));
  const drawn = findings.filter((finding) => !isDatedByFile(finding) && scale.holds(finding.timestamp_utc));
  const skipped = { row: rowCount(everything) - rowCount(entries), finding: findings.length - drawn.length };
  const notDrawn = Object.entries(skipped).flatMap(([name, count]) => (count ? plural(count, name) : []));
  return h(
    "figure.chart",
    lane("findings", findingMarks(drawn, scale), drawn.length),
    lanes.map(([agent, ofAgent], index) => {
      const marks = [...bars[index]].map(([bar, inBar]) => activityBar(agent, bar, inBar, scale, tallest));
      return lane(agentName(agent), marks, rowCount(ofAgent));
    }),
    h("div.lane.axis", h("span"), h("div.track", ticks(scale)), h("span")),
    h(
      "figcaption.quiet",
      `Events per ${scale.stepName.replace(/^1 /, "")}, ${scale.zone}. The tallest bar is ${number(tallest)}.`,
      notDrawn.length > 0 &&
        ` Not drawn: ${notDrawn.join(" and ")} with no time, only a file's, or one outside this span.`,
    ),
  );
}

const rowCount = (entries) => sum(entries, (entry) => entry.count ?? 1);
const lane = (name, marks, total) =>
  h("div.lane", h("span.label", name), h("div.track", marks), h("span.total", total));

function placed(element, bar, scale) {
  element.style.left = `${(100 * bar) / scale.bars}%`;
  element.style.width = `${100 / scale.bars}%`;
  return element;
}

function activityBar(agent, bar, entries, scale, tallest) {
  const title = `${agent}, from ${scale.label(bar)} ${scale.zone}: ${plural(rowCount(entries), "event")}`;
  const href = entries[0] instanceof Row && addressOf(eventRoute(entries[0]));
  const element = h(`a.column.${agentStyle(agent)}`, { href, title, tabindex: -1 });
  element.style.height = `${(100 * rowCount(entries)) / tallest}%`;
  return placed(element, bar, scale);
}

function findingMarks(findings, scale) {
  const byBar = groupBy(findings, (finding) => scale.barOf(finding.timestamp_utc));
  return [...byBar].map(([bar, [worst, ...others]]) => {
    const title = `${worst.severity}: ${worst.title}${others.length ? `, and ${number(others.length)} more` : ""}`;
    return placed(
      h(`a.pin.${worst.severity}`, { href: addressOf(findingRoute(worst)), title, tabindex: -1 }),
      bar,
      scale,
    );
  });
}

function ticks(scale) {
  const isRound = ([size]) => size % scale.step === 0 && size * MOST_TICKS >= scale.bars * scale.step;
  const [size] = STEPS.find(isRound) ?? [scale.step * Math.ceil(scale.bars / MOST_TICKS)];
  const roomy = Array.from({ length: Math.floor(scale.bars * 0.92) }, (_, bar) => bar); // a label runs to the right
  const round = roomy.filter((bar) => (scale.start + bar * scale.step) % size === 0);
  return round.map((bar) => placed(h("span.tick", scale.label(bar).slice(0, size < DAY ? 16 : 10)), bar, scale));
}
