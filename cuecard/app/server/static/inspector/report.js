// The figures of `cuecard report`, as charts.

import { badge, button, fill, h } from "../shared/dom.js";
import { $, code, count, empty, http, link, place, table, words } from "./page.js";

const PERIODS = [7, 30, 90];

const block = (title, ...body) => h("section.block", h("h3", title), body);
const percent = (rate) => (rate === null ? "–" : `${(rate * 100).toFixed(1)}%`);
const dayName = (day) =>
  new Date(`${day}T12:00`).toLocaleDateString("en", { month: "short", day: "numeric" });

export async function showReport() {
  const days = PERIODS.find((period) => String(period) === place().days) ?? 30;
  const periods = PERIODS.map((period) => link("", { days: period }, period === days, `${period} days`));
  const body = h(".charts", empty("Counting…"));
  fill(
    $("report-view"),
    h(".report", h(".row", h("h2", "Report"), h("nav.switch", { ariaLabel: "Period" }, periods)), body),
  );
  try {
    fill(body, charts(await http.call("GET", `operator/report?days=${days}`)));
  } catch (error) {
    fill(body, empty("No figures", error.message, button("Try again", showReport)));
  }
}

const charts = ({ summary, days }) => [
  h(
    ".totals",
    total(summary.sessions, "Sessions"),
    total(summary.messages, "Messages answered"),
    total(`${summary.good_ratings} / ${summary.bad_ratings}`, "Good / bad ratings"),
    total(summary.implicit_signals, "Disputed or asked again"),
    total(summary.severe, "Severe"),
  ),
  columns("Turns", days, { "Not flagged": (day) => day.turns - day.flagged, Flagged: (day) => day.flagged }),
  columns("Ratings", days, { Good: (day) => day.good_ratings, Bad: (day) => day.bad_ratings }),
  block(
    "Where the assistant fell short",
    bar("No match", summary.no_match_rate, count(summary.messages, "message")),
    bar("Handoff", summary.handoff_rate, count(summary.sessions, "session")),
    bar(
      "Drafts faulted",
      summary.drafts ? summary.faulty_drafts / summary.drafts : null,
      count(summary.drafts, "draft"),
    ),
  ),
  block(
    "Faults in checked turns",
    ["Hallucination", "Omission", "Drift"].map((kind) =>
      bar(kind, summary[`${kind.toLowerCase()}_rate`], count(summary.checked, "turn")),
    ),
    h("p.muted", "A turn is checked when the customer rates it, disputes it or asks again."),
  ),
  summary.worst.length > 0 && h(".wide", block("Worst turns", summary.worst.map(worst))),
  Object.keys(summary.weights).length > 0 && h(".wide", weights(summary.weights)),
];

const total = (figure, label) =>
  h(".block", h("b.figure", figure.toLocaleString("en")), h("span.muted", label));

function bar(label, rate, among) {
  const filled = h("i");
  filled.style.width = `${(rate ?? 0) * 100}%`;
  return h(
    ".bar",
    h("span", label),
    h("span.figure", h("b", percent(rate)), h("span.muted", ` of ${among}`)),
    h(".track", filled),
  );
}

/** Two stacked series by day. A screen reader gets the same figures as a table. */
function columns(title, days, series) {
  const [names, measures] = [Object.keys(series), Object.values(series)];
  const rows = days.map((day) => [dayName(day.day), ...measures.map((measure) => measure(day))]);
  const highest = Math.max(1, ...rows.map(([, first, second]) => first + second));
  const column = ([day, ...values]) => {
    const parts = values.map((value, at) => {
      const part = h(`i.series-${at}`);
      part.style.height = `${(100 * value) / highest}%`;
      return part;
    });
    return h(
      "span",
      { title: `${day}: ${names.map((name, at) => `${name} ${values[at]}`).join(", ")}` },
      parts,
    );
  };
  return block(
    `${title} by day`,
    h(
      ".row",
      { ariaHidden: "true" },
      h("span.muted.figure", highest),
      h(
        "ul.legend",
        names.map((name, at) => h("li", h(`i.series-${at}`), name)),
      ),
    ),
    h(".columns", { ariaHidden: "true" }, rows.map(column)),
    h(".row.muted", { ariaHidden: "true" }, h("span", rows[0][0]), h("span", rows.at(-1)[0])),
    h(".unseen", table(["Day", ...names], rows)),
  );
}

const worst = ({ session, turn, trigger, good, severe, message, reply, comment, findings }) =>
  h(
    ".worst",
    h(
      ".row",
      link("", { view: null, session, turn }, false, `${session.slice(0, 8)}, turn ${turn}`),
      severe && badge("Severe", "bad"),
      badge(trigger === "rating" ? `rated ${good ? "well" : "badly"}` : trigger.replace("_", " ")),
    ),
    h(
      "dl",
      [
        ["Customer", message],
        ["Assistant", reply],
        ["Then", comment],
        ...findings.map(({ kind, reason }) => [kind, reason]),
      ]
        .filter(([, text]) => text)
        .map(([label, text]) => [h("dt", label), h("dd", words(text))]),
    ),
  );

const weights = (suggested) =>
  block(
    "Fields that were omitted repeatedly",
    h("p", "Add them to ", code("calibration.weights"), "."),
    table(
      ["Field", "Weight"],
      Object.entries(suggested).map(([name, weight]) => [code(name), weight]),
    ),
  );
