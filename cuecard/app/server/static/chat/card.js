// A review card. The one that waits can be answered, edited, and regenerated with a wish.

import { action, badge, button, fill, form, h } from "../shared/dom.js";
import { editor } from "./editor.js";
import { buttonsOf, isCardButton } from "./story.js";
import { shown } from "./turn.js";

const TONES = { pending: "accent", accepted: "good", withdrawn: "warn" };

const command = (name, value) => `/${name}(${JSON.stringify(value)})`;

/** `controls` is given only for a card that this page may answer now. */
export function reviewCard(card, { words }, controls) {
  const content = h(".content", shown(card.content, words));
  const version =
    card.versions.length > 1 && h("span.muted.figure", `${card.version}/${card.versions.length}`);
  return h(
    `.card.${card.status}`,
    { role: "group", ariaLabel: card.title },
    h(".row", h("b", card.title), version, badge(words[card.status], TONES[card.status])),
    controls || card.status === "pending" ? content : h("details", h("summary", words.show), content),
    controls && [controls.countdown, foot(card, words, controls)],
  );
}

/** What is being typed into the card is kept in `memory`, so that it survives a reload. */
function foot(card, words, { press, memory }) {
  const element = h(".foot");
  const choices = buttonsOf(card.turn).filter(isCardButton);
  const choice = (name) => choices.find(({ payload }) => payload.endsWith(`, ${name})`));

  function offer() {
    const drawn = choices.map((each) => {
      if (each === choice("regenerate")) return button(each.title, () => open("wish").focus());
      if (each !== choice("accept"))
        return action(each.title, (event) => press(each.payload, event), "quiet");
      const accept = action(each.title, (event) => press(each.payload, event), "primary");
      return [accept, button(words.edit, () => open("edit").focus())];
    });
    fill(element, drawn);
  }

  function open(kind, typed) {
    const fields = kind === "edit" ? editor(card.content, card.title, words) : wish(words);
    const inputs = [...fields.element.querySelectorAll("input, textarea, select")];
    const keep = () => memory.set("card", { id: card.id, kind, typed: inputs.map((input) => input.value) });
    const confirm = h("button.primary", kind === "edit" ? words.save : choice("regenerate").title);
    const submit = () => press(payload(kind, fields.read()));
    typed?.forEach((value, index) => (inputs[index].value = value));
    fields.element.oninput = keep;
    fill(element, form(submit, fields.element, h(".buttons", confirm, button(words.cancel, close, "quiet"))));
    keep();
    return inputs[0] ?? confirm;
  }

  function close() {
    memory.set("card", null);
    offer();
    element.querySelector("button:not([aria-disabled])")?.focus();
  }

  function payload(kind, value) {
    if (kind === "edit") return command("EditCard", value);
    return value ? command("RegenerateCard", value) : choice("regenerate").payload;
  }

  const begun = memory.get("card");
  if (begun?.id === card.id) open(begun.kind, begun.typed);
  else offer();
  return element;
}

function wish(words) {
  const input = h("input", { dir: "auto" });
  return { element: h("label", words.wish, input), read: () => input.value.trim() };
}
