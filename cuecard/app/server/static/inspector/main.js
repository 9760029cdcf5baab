// The page: signing in, going to the place that the address names, and keeping it current.

import { badge, button, fill, h } from "../shared/dom.js";
import { Failure } from "../shared/http.js";
import { offerAlerts } from "./alerts.js";
import { offerTestSessions } from "./begin.js";
import { showFlows } from "./flows.js";
import { refreshList, showList } from "./list.js";
import { $, browser, empty, http, link, notify, place, shift, tab } from "./page.js";
import { showReport } from "./report.js";
import { refreshSession, showSession } from "./session.js";

const VIEWS = { inbox: "Inbox", flows: "Flows", report: "Report" };

/** Null until the server has taken the key. */
let assistant = null;
let isPolling = false;
let isOut = false;

function show(id) {
  for (const each of ["login", "trouble", ...Object.keys(VIEWS).map((view) => `${view}-view`)]) {
    $(each).hidden = each !== id;
  }
  $("views").hidden = !assistant;
  $("sign-out").hidden = !tab.get("key");
}

async function enter() {
  if (!tab.get("key")) return askForKey();
  try {
    const [described, chat] = await Promise.all([
      http.call("GET", "operator/assistant"),
      http.call("GET", "static/words/en.json"),
    ]);
    assistant = { ...described, words: { ...chat, customer: "Customer" } };
  } catch (error) {
    if (error.code === "unauthorized") return report(error);
    fill(
      $("trouble"),
      empty("The inspector cannot start", error.message, button("Try again", enter, "primary")),
    );
    return show("trouble");
  }
  notify();
  const model = assistant.model ? "chat model" : "no chat model";
  fill(
    $("about"),
    h("b", { title: assistant.description }, assistant.name),
    badge(`${assistant.mode} mode`),
    badge(model),
  );
  offerTestSessions(assistant);
  offerAlerts(assistant);
  return route();
}

function askForKey() {
  show("login");
  $("key").focus();
}

async function route() {
  const { key, view: asked } = place();
  if (key) {
    tab.set("key", key.trim());
    assistant = null;
    return shift({ key: null });
  }
  if (!assistant) return enter();
  const view = Object.hasOwn(VIEWS, asked) ? asked : "inbox";
  const tabs = Object.entries(VIEWS).map(([name, label]) =>
    link("", { view: name !== "inbox" && name }, name === view, label),
  );
  const hadFocus = $("views").matches(":focus-within");
  fill($("views"), tabs);
  if (hadFocus) $("views").querySelector("[aria-current]").focus();
  show(`${view}-view`);
  if (view === "flows") return showFlows(assistant);
  return view === "report" ? showReport() : Promise.all([showList(), showSession(assistant)]);
}

function report(error) {
  if (error.code !== "unauthorized") return notify(error.message);
  assistant = null;
  tab.set("key", null);
  notify("The server does not accept that key.");
  askForKey();
}

async function poll() {
  if (isPolling || !tab.get("key")) return;
  isPolling = true;
  try {
    if (assistant) await Promise.all([refreshList(), !document.hidden && refreshSession()]);
    else if (!$("trouble").hidden) await enter();
    if (isOut) notify();
    isOut = false;
  } catch (error) {
    // An outage is told once, so that its notice can be dismissed.
    if (!isOut || !error.isPassing) report(error);
    isOut = true;
  }
  isPolling = false;
}

/** Drafts and unsent replies go with the key. */
function signOut() {
  for (const name of Object.keys(sessionStorage))
    if (name.startsWith("cuecard ")) sessionStorage.removeItem(name);
  location.replace(location.pathname);
}

/** A browser slows a hidden tab's timers to one a minute, but not a worker's. */
function startClock() {
  const policy = window.trustedTypes?.createPolicy("clock", {
    createScriptURL: () => "static/inspector/clock.js",
  });
  new Worker(policy?.createScriptURL("") ?? "static/inspector/clock.js").onmessage = poll;
}

const root = document.documentElement;
const dark = matchMedia("(prefers-color-scheme: dark)");
const paint = () => (root.dataset.theme = browser.get("theme") ?? (dark.matches ? "dark" : "light"));

$("theme").onclick = () => {
  browser.set("theme", root.dataset.theme === "dark" ? "light" : "dark");
  paint();
};
$("login").onsubmit = (event) => {
  event.preventDefault();
  tab.set("key", $("key").value.trim());
  $("key").value = "";
  return enter();
};
$("sign-out").onclick = signOut;
dark.onchange = paint;
addEventListener("unhandledrejection", (event) => {
  if (event.reason instanceof Failure) event.preventDefault();
  report(event.reason);
});
addEventListener("hashchange", route);
document.addEventListener("visibilitychange", poll);
paint();
startClock();
route();
