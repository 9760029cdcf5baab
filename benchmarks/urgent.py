"""Urgent conditions with no chat model: how many emergencies are missed, and how many false alarms there are.

Each message of urgent_messages.yml is the answer to "what is troubling you?", after a no to the question
about an emergency. English is played on the intake example, and Chinese on the same clinic with the examples
below. A message raises the alarm, gets the condition's question, or passes.
"""

import argparse
import json
import statistics
from collections import Counter
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field
from ruamel.yaml import YAML

from cuecard import Assistant

MESSAGES = Path(__file__).with_name("urgent_messages.yml")
OUTCOMES = {"utter_emergency": "alarm", "utter_ask_is_urgent": "asked"}
EXAMPLES = """
我胸口很痛 胸口发闷，像被压着 我喘不上气 呼吸困难 好像心脏病发作了 血止不住 流了很多血 好像中风了
嘴歪了，说话不清楚 半边身子动不了 他晕倒了，叫不醒 喉咙肿得快堵住了 她在抽搐 我吃了过量的药
"""
UNLIKE = "嗓子疼 有点咳嗽 腰疼 头疼 手上划了个小口子 鼻子不通气 在吃降压药 肚子疼 起了疹子 睡不着"


class Visit(BaseModel):
    emergency: bool = Field(description="有没有胸痛、呼吸困难、大出血或中风的迹象？")
    problem: str = Field(description="哪里不舒服？")
    since: str = Field(description="什么时候开始的？")


def clinic_in_chinese() -> Assistant:
    condition = {"field": "emergency", "utter": "utter_emergency"}
    urgent = {"emergency": condition | {"examples": EXAMPLES.split(), "unlike": UNLIKE.split()}}
    return Assistant(
        language="zh",
        interviews={"visit": {"artifact": Visit, "urgent": urgent}},
        responses={"utter_emergency": "请马上告诉前台，或拨打急救电话。"},
    )


def measure(assistant: Assistant, sets: dict[str, list[str]], *, errors: bool) -> dict[str, Any]:
    figures: dict[str, Any] = {}
    times = []
    with assistant.open() as desk:
        for label, messages in sets.items():
            outcomes = {}
            for message in messages:
                session = desk.session()
                session.send(session.start().buttons[1].payload)
                turn = session.send(message)
                outcomes[message] = OUTCOMES.get(turn.replies[-1].response or "", "passed")
                times.append(turn.ms)
            counts = Counter(outcomes.values())
            figures[label] = {outcome: counts[outcome] for outcome in ("alarm", "asked", "passed")}
            if errors:
                is_urgent = label == "urgent"
                figures[label]["errors"] = {m: o for m, o in outcomes.items() if (o == "passed") == is_urgent}
    return figures | {"turn_ms_p50": statistics.median(times)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, help="not needed")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.add_argument("--errors", action="store_true", help="also list the messages that went wrong")
    args = parser.parse_args()
    messages = YAML(typ="safe").load(MESSAGES)
    assistants = {"en": Assistant.load("intake"), "zh": clinic_in_chinese()}
    result = {name: measure(assistants[name], sets, errors=args.errors) for name, sets in messages.items()}
    print(json.dumps(result, ensure_ascii=False, indent=None if args.json else 2))


if __name__ == "__main__":
    main()
