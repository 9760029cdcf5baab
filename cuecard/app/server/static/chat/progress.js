// What stands between the transcript and the message box: a checklist, an interview's progress, the review
// mode.

import { fill, h, refill, toggle, unseen } from "../shared/dom.js";
import { worded } from "./turn.js";

export class Progress {
  #checklist = h("details", { hidden: true });
  #interview = h(".row", { hidden: true });

  /** `setMode` is given if the assistant has review cards. */
  constructor(conversation, words, setMode) {
    Object.assign(this, { conversation, words });
    this.modes = setMode && toggle(words.review, { manual: words.manual, auto: words.auto }, setMode);
    this.review = h(".row", { hidden: true }, h("span.muted", words.review), this.modes);
    this.#checklist.open = conversation.memory.get("checklist") ?? innerHeight > 850;
    this.#checklist.ontoggle = () => conversation.memory.set("checklist", this.#checklist.open);
    this.element = h(".progress", this.#checklist, this.#interview, this.review);
  }

  update(isCustomer) {
    const { last, outbox } = this.conversation;
    const [tasks, interview] = [outbox.checklist ?? last?.checklist ?? [], last?.interview];
    this.#checklist.hidden = !tasks.length;
    refill(this.#checklist, tasks, () => this.#tasks(tasks));
    this.#interview.hidden = !interview || interview.over;
    if (interview)
      fill(this.#interview, this.#meter(this.words.questions, interview.filled, interview.total));
    this.review.hidden = !(this.modes && isCustomer && last?.flow && !last.paused);
    if (this.modes) this.modes.value = last?.review;
  }

  #tasks(tasks) {
    const done = tasks.filter((task) => task.status === "done").length;
    const line = ({ title, status, note }) =>
      h(`li.${status}`, unseen(`${this.words[status]}: `), h("span", title, " ", h("span.muted", note)));
    const now = tasks.find((task) => task.status === "doing");
    const heading = [this.words.checklist, now && h("span.muted", ` · ${now.title}`)];
    return [
      h("summary.row", this.#meter(heading, done, tasks.length)),
      h("ul.checklist", { tabIndex: 0, ariaLabel: this.words.checklist }, tasks.map(line)),
    ];
  }

  #meter(title, done, total) {
    const bar = h("progress", { value: done, max: total || 1, ariaHidden: "true" });
    return [h("b", title), bar, h("span.muted.figure", worded(this.words.count, { done, total }))];
  }
}
