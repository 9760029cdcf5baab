# How authors name things. A project's names need not be in its customers' language, so all count together.

# Values and buttons' titles that answer a yes-or-no question.
"yes": ["yes", "y", "true", yeah, yep, sure, ok, okay, affirm, 是, 是的, 好, 好的, 对, ja, oui, si, sí, sim]
"no": ["no", "n", "false", nope, deny, not, don't, 否, 不, 不是, 不要, 不用, nein, non, não]
# The same, unless a button's title says otherwise: "cancel" may be the yes to a cancellation.
agreeing: [
  affirmed, affirmative, agreed, positive, go ahead, confirm, confirmed, proceed, continue, accept,
  accepted, agree, approve, approved, correct, go, 确认, 确定, 同意,
]
declining: [
  negative, refuse, refused, canceled, cancel, cancelled, abort, stop, decline, declined, reject, rejected,
  denied, incorrect, 取消, 拒绝,
]
confirming: [confirm, confirms, confirmed, confirmation, sure, proceed, consent, agree, agrees, 确认, 确定, 是否, 吗]
# How a question that takes a yes or a no begins.
polar: [
  would you like, do you want, do you need, do you wish, want me, shall, should, is, are, does, did, ready,
  happy,
]
# A response with one of these in its name prepares a confirmation.
preparing: [
  summary, summarize, recap, review, overview, details, quote, price, fee, fees, cost, total, rate, options,
]
# A question or a slot with one of these wants a value.
asking: [
  what, which, who, whom, when, where, why, how, enter, provide, tell, give, type, number, code, 什么, 哪, 多少,
  几, 请输入,
]

# Words in an action's name.
reading: [
  check, verify, validate, get, fetch, find, search, lookup, look up, list, show, display, load, read, retrieve,
  query, calculate, compute, estimate, quote, recommend, suggest,
]
waiting: [sleep, wait, typing]
# These make it a write, unless a word for reading stands beside them.
writing: [
  book, reserve, hold, charge, pay, transfer, send, create, add, submit, place, order, buy, save, update, change,
  delete, remove, cancel, refund, issue, open, close, block, register, schedule, make, process, execute, apply,
  redeem, log, notify, check in, check out, checkout,
]
