// Review cards, checklists and an interview's progress, as a customer's own page would show them.

import { asText, badge, button, fill, h, tree } from "./dom.js";

const TONES = { pending: "accent", accepted: "good", discarded: "bad" };

const command = (name, value) => `/${name}(${JSON.stringify(value)})`;

/** `send` is given only for the card that waits in a session of one's own. `more` has its further buttons. */
export function reviewCard(card, send, more = []) {
  const foot = h(".foot");
  const press = (choice) => send(`/CardButton(${card.id}, ${choice})`);
  const actions = () =>
    fill(
      foot,
      button("Accept", () => press("accept"), "primary"),
      button("Edit", edit),
      button("Regenerate", regenerate),
      button("Skip", () => press("skip"), "quiet"),
      more.map(({ title, payload }) => button(title, () => send(payload), "quiet")),
    );

  function ask(field, label, submit) {
    const onsubmit = (event) => (event.preventDefault(), submit(field.value.trim()));
    const cancel = button("Cancel", actions, "quiet");
    fill(foot, h("form", { onsubmit }, field, h("button.primary", label), cancel));
    field.focus();
  }

  function edit() {
    const value = asText(card.content, 1);
    const rows = Math.min(10, value.split("\n").length + 2);
    const field = h("textarea", { value, rows, required: true, ariaLabel: "New content" });
    field.oninput = () => field.setCustomValidity("");
    ask(field, "Save", (text) => {
      try {
        send(command("EditCard", typeof card.content === "object" ? JSON.parse(text) : text));
      } catch (error) {
        field.setCustomValidity(error.message);
        field.reportValidity();
      }
    });
  }

  function regenerate() {
    const field = h("input", { placeholder: "What should change? (optional)", ariaLabel: "Instruction" });
    ask(field, "Regenerate", (text) => (text ? send(command("RegenerateCard", text)) : press("regenerate")));
  }

  if (send) actions();
  const counting = send && card.deadline;
  return h(
    `.card.${card.status}`,
    h(".row", h("b", card.title), card.versions?.length > 1 && h("span.muted", `${card.version}/${card.versions.length}`), counting ? h("span.badge.warn.countdown") : badge(card.status, TONES[card.status])),
    h(".content", tree(card.content)),
    send && foot,
  );
}

function meter(title, done, total, more = "") {
  const bar = h("progress", { value: done, max: total || 1 });
  return [h("b", title), bar, h("span.muted", `${done} of ${total}${more}`)];
}

let unfolded = true;

export function progress({ checklist, interview }) {
  const done = checklist.filter((task) => task.status === "done").length;
  const tasks = checklist.map((task) =>
    h(`li.${task.status}`, { title: task.note }, h("span", task.title), h("span.muted", task.note)),
  );
  const left = interview?.turns_left != null && !interview.over ? ` · ${interview.turns_left} turns left` : "";
  return [
    tasks.length > 0 &&
      h(
        "details",
        { open: unfolded, ontoggle: (event) => (unfolded = event.target.open) },
        h("summary.row", meter("Checklist", done, tasks.length)),
        h("ul.checklist", tasks),
      ),
    interview && h(".row", meter(interview.name, interview.filled, interview.total, left)),
  ];
}
