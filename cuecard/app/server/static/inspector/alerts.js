// Telling an operator who is looking elsewhere that a customer waits: in the tab's title, and by a
// notification.

import { $, go } from "./page.js";

let name = "";
let known = null;

export function offerAlerts(assistant) {
  name = assistant.name;
  document.title = `${name} · cuecard`;
  const offer = () => ($("alerts").hidden = window.Notification?.permission !== "default");
  $("alerts").onclick = () => Notification.requestPermission().then(offer);
  offer();
}

/** `waiting` holds the ids of all sessions that wait. A notification says nothing about the customer. */
export function alertTo(waiting) {
  document.title = `${waiting.length ? `(${waiting.length} waiting) ` : ""}${name} · cuecard`;
  const [session] = known ? waiting.filter((id) => !known.has(id)) : [];
  known = new Set(waiting);
  if (!session || document.hasFocus() || window.Notification?.permission !== "granted") return;
  new Notification("A customer is waiting", { body: name, tag: session }).onclick = () => {
    focus();
    go({ view: null, session, turn: null, pane: null });
  };
}
