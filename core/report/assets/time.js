// Times as the reader chose to see them, in UTC or in each host's zone, and always with a label.

const [MINUTE, HOUR, DAY] = [60e3, 3600e3, 86400e3];
const ZONES = new Map(DATA.inputs.filter((input) => input.timezone).map((input) => [input.host, zoneOf(input)]));

/** The newest change comes first. */
function zoneOf({ timezone }) {
  const changes = Object.entries(timezone.offsets).map(([stamp, seconds]) => [Date.parse(stamp), seconds * 1000]);
  return { name: timezone.name, changes: changes.reverse(), until: Date.parse(timezone.until) };
}

const isHostZone = () => setting("zone") === "host";

/** Milliseconds east of UTC, or undefined where the time stays in UTC. */
function offsetAt(instant, host) {
  const zone = isHostZone() && ZONES.get(host);
  return zone && instant < zone.until ? zone.changes.find(([from]) => from <= instant)?.[1] : undefined;
}

const clockText = (instant) => new Date(instant).toISOString().slice(0, 19).replace("T", " ");
const zoneLabel = (offset) =>
  offset === undefined ? "UTC" : `UTC${offset < 0 ? "-" : "+"}${clockText(Math.abs(offset)).slice(11, 16)}`;

function dateTime(stamp, host) {
  const instant = Date.parse(stamp);
  if (Number.isNaN(instant)) return stamp || "undated";
  const offset = offsetAt(instant, host);
  return `${clockText(instant + (offset ?? 0))} ${zoneLabel(offset)}`;
}

function timeElement(stamp, host) {
  const [day, ...clock] = dateTime(stamp, host).split(" ");
  return h("time", h("span", day), " ", h("span", clock.join(" ")));
}

/** What the reader sees on the clock at this stamp, as a number to compare with `period`'s. */
function shownInstant(stamp, host) {
  const instant = Date.parse(stamp);
  return instant + (offsetAt(instant, host) ?? 0);
}

function zoneInWords(hosts) {
  if (!isHostZone()) return "UTC";
  const names = distinct(hosts.map((host) => ZONES.get(host)?.name));
  const unknown = hosts.filter((host) => !ZONES.has(host)).length;
  const named = names.length === 1 ? ` (${names[0]})` : "";
  return `the host's zone${named}${unknown ? `, but UTC on ${plural(unknown, "host")} with no known zone` : ""}`;
}

/** The [start, end) of a typed year, month, day, hour, minute or second, or null if it is none. */
function period(text) {
  const match = /^(\d{4})(?:-(\d\d?)(?:-(\d\d?)(?:[ T](\d\d?)(?::(\d\d)(?::(\d\d)(?:\.\d+)?)?)?)?)?)?$/.exec(text);
  if (!match) return null;
  const parts = match.slice(1).filter(Boolean).map(Number);
  const instant = ([year, month = 1, ...rest]) => Date.UTC(year, month - 1, ...rest);
  const isReal = clockText(instant(parts))
    .split(/\D/)
    .every((digits, at) => at >= parts.length || Number(digits) === parts[at]);
  return isReal ? [instant(parts), instant([...parts.slice(0, -1), parts.at(-1) + 1])] : null;
}
