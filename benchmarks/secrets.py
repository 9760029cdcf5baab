"""How often ordinary messages are taken for secrets, and what looking for them costs."""

import random
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.harness import records, run, share
from cuecard.language.secrets import SecretFinder

SAMPLES = 2000


def messages(data: Path) -> Iterator[str]:
    for dialogue in records(data, "*dialogues*.jsonl"):
        yield from (turn["utterance"] for turn in dialogue["turns"])
    for turn in records(data, "replies_turns*.jsonl"):
        yield from (text for _, text in turn["history"])
    for files, key in (("*questions*", "question"), ("slots_*", "text"), ("retail_tasks*", "instruction")):
        yield from (record[key] for record in records(data, f"{files}.jsonl"))


def by_chance(finder: SecretFinder, frame: str, digits: int) -> float | None:
    """The share of random numbers of this length that are hidden."""
    numbers = random.Random(digits).sample(range(10 ** (digits - 1), min(10**digits, 2**63)), SAMPLES)
    return share(sum(bool(finder.find(frame.format(number))) for number in numbers), SAMPLES)


def measure(data: Path) -> dict[str, Any]:
    finder, texts = SecretFinder(), list(dict.fromkeys(messages(data)))
    hidden = [(text, found) for text in texts if (found := finder.find(text))]
    bare = [(text, codes) for text in texts if (codes := finder.bare_codes(text))]
    started = time.process_time()
    for text in texts:
        finder.find(text)
    seconds = time.process_time() - started
    return {
        "messages": len(texts),
        "with_digits": sum(any(map(str.isdigit, text)) for text in texts),
        "with_a_find": len(hidden),
        "finds": [{"message": text[:200], "hidden": [s.text for s in found]} for text, found in hidden[:40]],
        # Only an assistant with a sensitive slot hides these, and only if nothing else takes them.
        "with_a_bare_code": len(bare),
        "only_a_bare_code": [text for text, codes in bare if text.strip(" .!。") in codes],
        "ms_per_message": round(1000 * seconds / max(len(texts), 1), 4),
        "random_numbers_hidden": {
            name: {digits: by_chance(finder, frame, digits) for digits in (6, 11, 13, 16, 18, 19)}
            for name, frame in (("bare", "where is {}"), ("called_an_order", "where is order {}"))
        },
    }


if __name__ == "__main__":
    run(measure, __doc__)
