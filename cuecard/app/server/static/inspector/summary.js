// One turn's record, section by section. A section with nothing to show is left out.

import { badge, fill, h, tree } from "../shared/dom.js";
import { code, count, http, link, sessionPath, table, words } from "./page.js";

const READERS = {
  local: "read locally",
  learned: "read as learned",
  model: "read by the model",
  button: "button",
  given: "commands given",
};
const OUTCOMES = { done: "good", refused: "warn", unknown: "bad", failed: "bad" };
const NOT_UNDERSTOOD = [
  "utter_no_match",
  "utter_no_relevant_answer_found",
  "utter_cannot_handle",
  "utter_ask_rephrase",
  "utter_stuck",
];
const PHASES = {
  reading: ["listen", "plan", "final_update"],
  observing: ["tool_call", "adapter", "calibrator"],
  deciding: ["execute", "send"],
};

/** A handoff that went well is no fault, and the chat shows it. */
const flagsOf = (turn) => turn.flags.filter((flag) => flag !== "handoff");

export const isFlagged = (turn) => flagsOf(turn).length + turn.errors.length > 0;

const ms = (n) => (n >= 1000 ? `${(n / 1000).toFixed(2)} s` : `${n.toFixed(1)} ms`);
const note = (text) => text && h("p.muted.text", text);
const label = (text) => h("h4.label", text);
const section = (title, extra, ...body) => h("section.block", h(".row", h("h3", title), extra), body);
const folded = (title, ...body) => h("details", h("summary", title), body);

export const summary = ({ session, assistant, turn, reports }) => [
  turn.errors.map((error) => h(".callout.bad", h("b", "Error"), words(error))),
  flagsOf(turn).map((flag) => h(".callout.warn", h("b", "Flagged"), words(flag))),
  reports.map(feedback),
  wasNotUnderstood(turn) && assistant.flows.some((flow) => flow.offered) && nearest(session, turn, assistant),
  path(turn),
  turn.stack.length + Object.keys(turn.slots).length > 0
    ? h(".pair", commands(turn), state(turn))
    : commands(turn),
  turn.interview && interview(turn.interview),
  turn.compositions.map(composition),
  turn.checks.length > 0 && checks(turn.checks),
  turn.tool_calls.map(toolCall),
  turn.replies.length > 0 && replies(turn),
];

const finding = ({ kind, text, reason, field }) =>
  h(".callout.bad.finding", h("b", kind), h("span", words(text), field && [" ", code(field)]), note(reason));

const feedback = ({ trigger, good, comment, findings }) =>
  section(
    "Feedback",
    trigger === "rating"
      ? badge(good ? "rated well" : "rated badly", good ? "good" : "bad")
      : badge(trigger.replace("_", " "), "bad"),
    comment && h("blockquote", words(comment)),
    findings.length ? findings.map(finding) : note("The checks found no fault in the reply."),
  );

const wasNotUnderstood = ({ message, paused, errors, commands, compositions, replies }) =>
  message &&
  !paused &&
  !errors.length &&
  (commands.some((command) => /^(CannotHandle|Clarify)\(/.test(command)) ||
    compositions.some((composition) => composition.no_match) ||
    replies.some(({ response }) => NOT_UNDERSTOOD.includes(response)));

function nearest(session, turn, { flows }) {
  const list = h("ol");
  const entry = (id) => {
    const { title, description } = flows.find((flow) => flow.id === id);
    return h("li", link("", { view: "flows", flow: id }, false, title), " ", h("span.muted", description));
  };
  http
    .call("GET", `${sessionPath(session)}/turns/${turn.number}/nearest`)
    .then((ids) => fill(list, ids.map(entry)));
  return section(
    "Not understood",
    null,
    note(turn.reasoning && `The reader's reason: ${turn.reasoning}`),
    label("Nearest flows"),
    list,
    note("If one of them was meant, add the message to its examples."),
  );
}

function path(turn) {
  const total = turn.path.reduce((sum, stage) => sum + stage.ms, 0) || 1;
  const phase = (node) => Object.keys(PHASES).find((name) => PHASES[name].includes(node)) ?? "replying";
  const bars = turn.path.map((stage) => {
    const bar = h(`i.${phase(stage.node)}`, { title: `${stage.node} ${ms(stage.ms)}` });
    bar.style.flexGrow = (100 * stage.ms) / total;
    return bar;
  });
  const tokens = turn.usage.total_tokens ? ` · ${count(turn.usage.total_tokens, "token")}` : "";
  return section(
    "Path",
    h("span.muted", `${ms(turn.ms)} · ${count(turn.model_calls, "model call")}${tokens}`),
    h(".timeline", bars),
    h(
      "ol.path",
      turn.path.map((stage) => h(`li.${phase(stage.node)}`, stage.node, h("span.muted", ms(stage.ms)))),
    ),
  );
}

const commands = (turn) =>
  section(
    "Commands",
    turn.reader && badge(READERS[turn.reader], turn.reader === "model" ? "accent" : ""),
    h(
      ".tags",
      turn.guidelines.map((name) => h(".command.guideline", "Guideline ", code(name))),
      turn.commands.map((command) => h(".command", code(command))),
      turn.refused.map(({ command, why }) => h(".command.refused", code(command), h("p", `Refused: ${why}`))),
      turn.commands.length + turn.refused.length === 0 && note("None."),
    ),
    note(turn.reasoning),
  );

const checks = (entries) =>
  section(
    "Checks",
    null,
    table(
      null,
      entries.map(({ call, check, passed, why }) => [code(call), check, passed ? "passed" : words(why)]),
    ),
  );

function state({ stack, slots, events }) {
  const set = new Set(events.filter((event) => event.kind === "slot_set").map((event) => event.name));
  const frames = stack
    .toReversed()
    .map(({ flow, inside, step, status }) =>
      h(
        ".row.position",
        h("span", code([flow, ...inside].join(" › ")), step && h("p.muted", step)),
        badge(status),
      ),
    );
  const rows = Object.entries(slots).map(([name, value]) => [
    h(`code.${set.has(name) ? "changed" : ""}`, { title: set.has(name) ? "Set in this turn" : "" }, name),
    tree(value),
  ]);
  return section(
    "Stack and slots",
    null,
    frames.length ? frames : note("No flow is open."),
    table(null, rows),
  );
}

/** Nested fields by their dotted names, which is how the missing ones are listed. */
const flat = (values, prefix = "") =>
  Object.entries(values).flatMap(([name, value]) =>
    value?.constructor === Object ? flat(value, `${prefix}${name}.`) : [[prefix + name, value]],
  );

function interview({ name, over, reason, filled, total, turns_left, values, missing, agenda, changes }) {
  const fields = [
    ...flat(values).map(([field, value]) => [code(field), tree(value)]),
    ...Object.entries(missing).map(([field, why]) => [code(field), h("i.muted", why)]),
  ];
  const items = agenda.map((item) => [words(item.title), h("span.muted.figure", count(item.turns, "turn"))]);
  const changed = changes.map(({ field, before, after }) => [code(field), tree(before), tree(after)]);
  return h(
    ".pair",
    section(
      `Artifact of ${name}`,
      badge(`${filled} of ${total}`, filled === total ? "good" : ""),
      table(null, fields),
    ),
    section(
      "Agenda",
      over ? badge(`ended: ${reason}`) : turns_left !== null && badge(`${count(turns_left, "turn")} left`),
      table(null, items) || note("Nothing is planned."),
      changed.length > 0 && [label("Final update"), table(["Field", "Before", "After"], changed)],
    ),
  );
}

function toolCall(call) {
  const report = call.decisions.map(({ field, value, score, kept, shown, why }) => [
    code(field),
    words(value),
    h("span.figure", score.toFixed(2)),
    [badge(kept ? "kept" : shown ? "shown" : "dropped", kept ? "good" : ""), " ", h("span.muted", why)],
  ]);
  return section(
    ["Tool", code(call.name)],
    [
      h("span.muted", ms(call.ms)),
      call.replayed && badge("from the journal"),
      badge(call.write ? "write" : "read", call.write ? "accent" : ""),
      badge(call.outcome, OUTCOMES[call.outcome]),
    ],
    call.refusal && h(".callout.warn", h("b", "Refused"), words(call.refusal)),
    call.error && h(".callout.bad", words(call.error)),
    Object.keys(call.args).length > 0 && tree(call.args),
    report.length > 0 && [
      label("Calibrator's report"),
      table(["Field", "Value", "Score", "Decision"], report),
    ],
    call.observation !== null && folded("Observation", tree(call.observation)),
    call.calibrated && folded("As a model reads it", h("pre", call.calibrated)),
  );
}

function composition(
  { mode, draft, candidates, chosen, quality, checked, facts, findings, no_match },
  index,
  all,
) {
  const candidate = ({ id, text, score, dropped }) =>
    h(
      `.candidate.${chosen.includes(id) ? "chosen" : dropped ? "dropped" : ""}`,
      h(
        ".row",
        code(id),
        score !== null && h("span.muted", score.toFixed(2)),
        chosen.includes(id) && badge("chosen", "good"),
      ),
      text && words(text),
      dropped && h("p.why", `Dropped: ${dropped}`),
    );
  const ranked = candidates.toSorted((a, b) => chosen.includes(b.id) - chosen.includes(a.id));
  const verdict =
    checked === null
      ? note("No generated text had to be checked.")
      : h("p", badge("passed", "good"), ` ${count(facts, "fact")} traced to the evidence.`);
  return section(
    all.length > 1 ? `Open reply ${index + 1}` : "Open reply",
    [badge(mode), quality && badge(`${quality} match`), no_match && badge("no match", "warn")],
    h(
      ".pair",
      h(
        "div",
        label("Draft"),
        draft ? h("blockquote", words(draft)) : note("None was written."),
        label("Checks"),
        checked !== null && checked !== draft && h("blockquote", words(checked)),
        findings.length ? findings.map(finding) : verdict,
      ),
      h(
        "div",
        label("Candidates"),
        ranked.length ? ranked.map(candidate) : note("None were needed or found."),
      ),
    ),
  );
}

const replies = (turn) =>
  section(
    "Replies",
    null,
    turn.preamble && note(`Preamble: ${turn.preamble}`),
    table(
      null,
      turn.replies.map(({ source, response, text }) => [
        badge(source, source === "generated" ? "accent" : ""),
        [words(text), response && h("p.muted", code(response))],
      ]),
    ),
  );
