// The one state of the page, kept in its address: #view/id/id?name=value&name=value

// These follow the reader from view to view. Any other setting belongs to the view that set it.
const SHARED_SETTINGS = ["q", "parts", "host", "guest", "user", "agent", "from", "to", "new", "zone"];
let state;

// Evidence can hold a lone surrogate, which UTF-8 cannot, so that is spelt %uD800.
const encoded = (text) =>
  String(text).replace(/[^\w.@:-]/gu, (each) =>
    /\p{Cs}/u.test(each) ? `%u${each.charCodeAt(0).toString(16)}` : encodeURIComponent(each),
  );
const decoded = (text) =>
  text.replace(/%u([\da-f]{4})|(?:%[\da-f]{2})+/gi, (run, unit) =>
    unit
      ? String.fromCharCode(parseInt(unit, 16))
      : new TextDecoder("utf-8", { ignoreBOM: true }).decode(Uint8Array.from(run.slice(1).split("%"), hexValue)),
  );
const hexValue = (digits) => parseInt(digits, 16);

function readAddress() {
  const [path, query = ""] = location.hash.slice(1).split("?");
  const [view, ...ids] = path.split("/").map(decoded);
  const pairs = query.split("&").map((pair) => pair.split("=").map(decoded));
  state = { hash: location.hash, view, ids, settings: new Map(pairs.filter(([, value]) => value)) };
}

const setting = (name) => state.settings.get(name) ?? "";

function address(path, settings) {
  const pairs = [...new Map(settings)].filter(([, value]) => value).map((pair) => pair.map(encoded).join("="));
  return `#${path.map(encoded).join("/")}${pairs.length ? `?${pairs.join("&")}` : ""}`;
}

/** The address of a route, which is a view's name or [name, ...ids], with the shared settings and these. */
function addressOf(route, settings = {}) {
  const shared = SHARED_SETTINGS.map((name) => [name, setting(name)]);
  return address([route].flat(), [...shared, ...Object.entries(settings)]);
}

const link = (route, ...children) => h("a", { href: addressOf(route) }, children);

/** Change settings without leaving the view. An empty value removes one. */
function record(settings) {
  const changed = address([state.view, ...state.ids], [...state.settings, ...Object.entries(settings)]);
  history.replaceState(history.state, "", changed);
  readAddress();
}

function change(settings) {
  record(settings);
  render();
}

/** Settings that remove each of the present ones whose name passes the test. */
const without = (isRemoved) =>
  Object.fromEntries([...state.settings.keys()].filter(isRemoved).map((name) => [name, ""]));

function go(route) {
  rememberPlace();
  location.hash = addressOf(route);
}

// How far the view is scrolled depends on the window, so it is kept beside the address, in the tab's history.

const stops = () => [...document.querySelectorAll(".stop")];

function rememberPlace(element = document.activeElement) {
  if (location.hash !== state.hash) return; // Back has moved the history, and the old view is still on the screen
  const place = { scroll: Math.round(scrollY), stop: stops().indexOf(element.closest(".stop")) };
  if (JSON.stringify(place) !== JSON.stringify(history.state)) history.replaceState(place, "");
}

function restorePlace() {
  const focus = document.querySelector(".turn.focus");
  const stop = stops()[history.state?.stop] ?? focus ?? byId("main");
  if (document.activeElement !== byId("q")) focusOn(handleOf(stop), false);
  if (history.state) scrollTo(0, history.state.scroll);
  else if (focus) focus.scrollIntoView();
  else scrollTo(0, 0);
}

/** What takes the focus for a stop, so that Enter follows its link. */
const handleOf = (stop) => (stop?.matches(".turn, main") ? stop : (stop?.querySelector("a") ?? stop));

function focusOn(element, scrolls = true) {
  if (!element) return;
  if (!element.matches("a, button, select, textarea")) element.tabIndex = -1;
  element.focus({ preventScroll: true });
  if (scrolls) element.scrollIntoView({ block: "nearest" });
}
