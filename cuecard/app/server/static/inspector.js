// The page: signing in, the list of sessions, and the flows.

import { call, keep, key, notify, picture } from "./api.js";
import { Chat } from "./chat.js";
import { $, badge, button, choices, count, empty, fill, h } from "./dom.js";
import { showRecord } from "./record.js";

const POLL_MS = 3000;
const COUNTDOWN_MS = 200;
const PAGE = 50;
const LONGEST_LIST = 1000;

let assistant;
let chat;
let filter = "all";
let limit = PAGE;
let listed;

function ago(moment) {
  const minutes = Math.floor((Date.now() - Date.parse(moment)) / 60_000);
  if (minutes < 60) return minutes < 1 ? "now" : `${minutes} min`;
  return minutes < 1440 ? `${Math.floor(minutes / 60)} h` : new Date(moment).toLocaleDateString();
}

async function listSessions() {
  const asked = filter;
  const sessions = await call("GET", `operator/sessions?flagged=${asked === "flagged"}&limit=${limit}`);
  const look = JSON.stringify([sessions, filter, chat?.id, sessions.map((session) => ago(session.updated))]);
  // Drawing the same list again would take the keyboard's focus away.
  if (asked !== filter || look === listed) return;
  listed = look;
  const choose = (value) => ((filter = value), listSessions());
  fill($("filter"), choices({ all: "All", flagged: "Flagged" }, filter, choose));
  const item = (session) =>
    h(
      "button.item",
      { ariaCurrent: String(session.id === chat?.id), onclick: () => openSession(session) },
      h(".row", h("b", session.customer ?? `Guest ${session.id.slice(0, 8)}`), h("span.muted", ago(session.updated))),
      h(
        ".row",
        h("span.muted", [count(session.turns, "turn"), session.flow].filter(Boolean).join(" · ")),
        session.paused && badge("person", "warn"),
        session.flagged > 0 && badge(`${session.flagged} flagged`, "bad"),
      ),
    );
  const more = () => ((limit += PAGE), listSessions());
  fill(
    $("sessions"),
    sessions.length ? sessions.map(item) : empty(filter === "all" ? "No sessions" : "Nothing is flagged", ""),
    sessions.length === limit && limit < LONGEST_LIST && button("Show more", more, "quiet"),
  );
}

async function openSession(session) {
  if (chat) chat.closed = true;
  $("text").value = "";
  $("text").disabled = $("send").disabled = true;
  chat = new Chat(session, assistant, listSessions);
  await Promise.all([chat.open(filter === "flagged"), listSessions()]);
}

async function newSession() {
  filter = "all";
  await openSession(await Chat.begin($("customer").value.trim() || null));
  $("text").focus();
}

async function showFlow(flow) {
  const item = (each) =>
    h(
      "button.item",
      { ariaCurrent: String(each === flow), onclick: () => showFlow(each) },
      h(".row", h(each.offered ? "b" : "span", each.offered ? each.title : each.id)),
      each.offered && h(".row", h("span.muted", each.id)),
    );
  const group = (title, flows) => flows.length > 0 && [h("h4", title), flows.map(item)];
  fill(
    $("flows"),
    group("Flows", assistant.flows.filter((each) => each.offered)),
    group("Patterns and inner flows", assistant.flows.filter((each) => !each.offered)),
  );
  const frame = h(".frame");
  fill($("flow-head"), h("h2", flow.title, h("span.muted", flow.description)));
  fill($("flow"), frame);
  fill(frame, await picture(`operator/flows/${encodeURIComponent(flow.id)}/picture`, `The flow ${flow.id}`));
}

function showView(view) {
  fill($("views"), view !== "login" && choices({ sessions: "Sessions", flows: "Flows" }, view, showView));
  $("login").hidden = view !== "login";
  $("sessions-view").hidden = view !== "sessions";
  $("flows-view").hidden = view !== "flows";
  if (view === "login") (assistant = null), $("key").focus();
  if (view === "flows" && !$("flow").firstChild) {
    showFlow(assistant.flows.find((flow) => flow.offered) ?? assistant.flows[0]);
  }
}

async function enter() {
  const given = new URLSearchParams(location.hash.slice(1)).get("key");
  if (given) {
    keep(given);
    history.replaceState(null, "", location.pathname);
  }
  if (!key()) return showView("login");
  assistant = await call("GET", "operator/assistant");
  notify();
  document.title = `${assistant.name} · cuecard inspector`;
  fill(
    $("about"),
    h("b", { title: assistant.description }, assistant.name),
    badge(`${assistant.mode} mode`),
    badge(assistant.model ? "chat model" : "no chat model"),
  );
  showView("sessions");
  if (!chat) {
    const welcome = empty(`Talk to ${assistant.name}`, assistant.description);
    welcome.append(button("Start a session", newSession, "primary"));
    fill($("transcript"), welcome);
    $("text").disabled = $("send").disabled = true;
    showRecord();
  }
  await listSessions();
}

function report(error) {
  const locked = error.code === "unauthorized";
  notify(locked ? "The server does not accept that key." : error.message);
  if (locked) showView("login");
}

let outage = false;

async function poll() {
  try {
    if (assistant && !document.hidden) {
      await Promise.all([listSessions(), chat?.refresh()]);
      if (outage) (outage = false), notify();
    }
  } catch (error) {
    outage = true;
    report(error);
  }
  setTimeout(poll, POLL_MS);
}

const onSubmit = (id, action) => ($(id).onsubmit = (event) => (event.preventDefault(), notify(), action()));

onSubmit("login", () => (keep($("key").value), ($("key").value = ""), enter()));
onSubmit("new", newSession);
onSubmit("composer", () => chat.submit());
$("text").onkeydown = (event) => {
  // While Chinese is being composed, Enter belongs to the input method.
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  $("composer").requestSubmit();
};
$("notice").onclick = () => notify();

const root = document.documentElement;
const dark = matchMedia("(prefers-color-scheme: dark)");
const paint = () => (root.dataset.theme = localStorage.getItem("cuecard-theme") ?? (dark.matches ? "dark" : "light"));
$("theme").onclick = () => (localStorage.setItem("cuecard-theme", root.dataset.theme === "dark" ? "light" : "dark"), paint());
dark.onchange = paint;

addEventListener("unhandledrejection", (event) => (event.preventDefault(), report(event.reason)));
addEventListener("hashchange", enter);
setInterval(() => chat?.countDown(), COUNTDOWN_MS);
setTimeout(poll, POLL_MS);
paint();
enter();
