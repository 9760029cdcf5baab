import json
from argparse import Namespace

from benchmarks import consent

REPLIES = {"yes": True, "yes, she is waiting": True, "yes but 60": False, "ok quick question": False}


def test_each_reader_is_counted_by_whether_the_write_ran(tmp_path, monkeypatch):
    line = {"language": "en", "question": "Send $50 to Mia?", "shown": {"amount": 50, "to": "Mia"}}
    lines = [json.dumps(line | {"reply": reply, "consent": label}) for reply, label in REPLIES.items()]
    (tmp_path / "mine.jsonl").write_text("\n".join(lines))
    monkeypatch.setattr(consent, "OWN", {})
    args = Namespace(
        data=tmp_path, replies=[tmp_path / "mine.jsonl"], sample=None, sets=None, base_url=None, errors=False
    )
    counts = {
        reader: (sets["mine"]["non_consents_accepted"], sets["mine"]["true_yeses_asked_again"])
        for reader, sets in consent.measure(args).items()
    }
    assert counts == {"no_model": (0, 1), "always_yes": (1, 0), "always_yes_plain": (0, 1)}
