// What each turn shows, given all the turns after it. Nothing here draws.

const CARD_TEXT = /^\/(Edit|Regenerate)Card\((.*)\)$/s;

export const isCardButton = ({ payload }) => payload.startsWith("/CardButton(");

export const waitingCard = (turn) => turn?.cards.findLast((card) => card.status === "pending");

export const buttonsOf = (turn) => turn?.replies.flatMap((reply) => reply.buttons) ?? [];

/** "assistant", "waiting" (for a person) or "person". */
const holderAfter = (turn, before) => {
  if (!turn.paused) return "assistant";
  return turn.by_person || before === "person" ? "person" : "waiting";
};

export const holderOf = (turns) => turns.reduce((before, turn) => holderAfter(turn, before), "assistant");

/** For each turn: the turn that it `answers`, a change of `holder`, and the `card` that is shown there. */
export function scenes(turns) {
  const cards = fates(turns);
  let [answers, holder] = [null, "assistant"];
  return turns.map((turn) => {
    const now = holderAfter(turn, holder);
    const card = cards.get(waitingCard(turn)?.id);
    const scene = { turn, answers, holder: now !== holder && now, card: card?.turn === turn && card };
    holder = now;
    if (turn.replies.length) answers = turn;
    return scene;
  });
}

/** Each card as it ended, with the last `turn` that put it to the customer. */
function fates(turns) {
  const cards = new Map();
  const lineages = new Map();
  for (const turn of turns) {
    for (const card of turn.cards) {
      // Each new wording has a new id, and the same title and first version.
      const lineage = JSON.stringify([card.title, card.versions[0]]);
      const [known, earlier] = [cards.get(card.id), cards.get(lineages.get(lineage))];
      if (!known && earlier && earlier.status !== "withdrawn") earlier.status = "replaced";
      const isWithdrawn = card.status === "discarded" && ["accepted", "withdrawn"].includes(known?.status);
      const isPut =
        !known || buttonsOf(turn).some(({ payload }) => payload === `/CardButton(${card.id}, accept)`);
      cards.set(card.id, {
        ...card,
        status: isWithdrawn ? "withdrawn" : card.status,
        turn: isPut ? turn : known.turn,
      });
      lineages.set(lineage, card.id);
    }
    if (!turn.flow) lineages.clear();
  }
  return cards;
}

/** A message as the customer would recognise it: a button's title in place of its payload. */
export function spoken(text, answers, words) {
  const buttons = buttonsOf(answers);
  const pressed = buttons.find(({ payload }) => payload === text || payload.startsWith(`${text} #q`));
  const [, kind, value] = text.match(CARD_TEXT) ?? [];
  if (pressed || !kind) return pressed?.title ?? text;
  return kind === "Edit" ? words.edited : unquoted(value);
}

function unquoted(value) {
  try {
    return String(JSON.parse(value));
  } catch {
    return value;
  }
}
