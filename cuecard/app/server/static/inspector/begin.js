// Test sessions. The inspector speaks as the customer only in those that it began, never in a real
// customer's.

import { button, fill } from "../shared/dom.js";
import { $, browser, go, http } from "./page.js";

const MOST_SUGGESTED = 6;
const MOST_REMEMBERED = 200;

const begun = () => browser.get("begun") ?? [];

export const isTestSession = (id) => begun().some((session) => session.id === id);

export function offerTestSessions(assistant) {
  $("new").onclick = () => chooseCustomer(assistant);
  $("begin-cancel").onclick = () => $("begin").close();
  $("begin-form").onsubmit = (event) => {
    event.preventDefault();
    return begin($("customer").value.trim() || null);
  };
}

export function chooseCustomer(assistant) {
  const customers = new Set(
    [...assistant.customers, ...begun().map((session) => session.customer)].filter(Boolean),
  );
  const suggestion = (customer) =>
    button(customer, () => {
      $("customer").value = customer;
      $("customer").focus();
    });
  fill($("suggested"), [...customers].slice(0, MOST_SUGGESTED).map(suggestion));
  $("customer").value = "";
  $("begin").showModal();
}

async function begin(customer) {
  $("begin").close();
  const { id } = await http.call("POST", "operator/sessions", { customer });
  browser.set("begun", [{ id, customer }, ...begun()].slice(0, MOST_REMEMBERED));
  go({ session: id, shelf: null, q: null, turn: null, pane: null });
  await http.call("POST", `sessions/${id}/start`);
}
