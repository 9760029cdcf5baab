import numpy as np

from cuecard.learning.spans import expected, likeliest, used

SLOTS = 2


def markings(words, first=0):
    if first == words:
        yield ()
        return
    yield from markings(words, first + 1)
    for last in range(first + 1, words + 1):
        yield from (((slot, first, last), *rest) for slot in range(SLOTS) for rest in markings(words, last))


def scores_of(words):
    return np.random.default_rng(words).standard_normal((words, 3, SLOTS), np.float32)


def test_the_chances_are_those_of_trying_every_marking():
    lengths, wanted = np.array([4, 1, 3]), []
    for words in lengths:
        uses = np.array([used(marking, words, SLOTS) for marking in markings(words)])
        weights = np.exp((uses * scores_of(words)).sum((1, 2, 3)))
        wanted.append(np.average(uses, 0, weights))
    found = expected(np.concatenate([*map(scores_of, lengths)]), lengths)
    assert np.allclose(found, np.concatenate(wanted), atol=1e-5)


def test_the_likeliest_markings_give_no_slot_two_values():
    scores = scores_of(4) + 1
    ranked = sorted(markings(4), key=lambda marking: -(used(marking, 4, SLOTS) * scores).sum())
    allowed = [marking for marking in ranked if len({slot for slot, *_ in marking}) == len(marking)]
    assert ranked[0] != allowed[0]
    assert [marking for _, marking in likeliest(scores, 4)[:2]] == allowed[:2]
