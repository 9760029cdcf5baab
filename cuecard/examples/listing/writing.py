"""Writing one part of a listing: with the chat model if there is one, and otherwise from templates."""

import json
import re
from dataclasses import asdict, dataclass, replace
from typing import Any

from cuecard import Result, ToolContext
from cuecard.language.chat import whole_text

BRIEFS = {
    "标题": "一个不超过 30 字的标题",
    "描述": "一段不超过 120 字的商品描述",
    "行程": "逐日行程，每天一行，以“第 N 天：”开头",
    "价格": "建议售价，形如“2999 元/人”",
}
PROMPT = """\
你在帮旅游商家写商品页。请写{brief}。只输出内容本身，不要解释，不要承诺商品信息里没有的服务。
商品信息：{trip}
商家以往的选择，仅供把握风格：{preferences}
上一版：{previous}
{task}
商家对这一版的要求：{instruction}"""
ANOTHER = "新的一版要有所不同。"
AMEND = "商品信息有改动（原值、新值）：{}。只改上一版里与此有关的地方，其余措辞保持原样。"
SHORTER = "短"
LIMIT = "没有配置模型，我只能按“平实”“活泼”“高端”“短一点”换模板。"

SLOGANS = {
    "平实": ["行程宽松，省心出发", "经典路线一次走完", "不赶路，慢慢玩"],
    "活泼": ["说走就走，快乐加倍！", "好玩到不想回家！", "把假期过成大片！"],
    "高端": ["私享慢旅，从容尽兴", "臻选路线，细节见心", "把时间留给风景"],
}
ACTIVITIES = {
    "亲子": ["亲子乐园", "自然课堂", "手作体验", "博物馆寻宝"],
    "蜜月": ["双人旅拍", "日落晚餐", "老街漫步", "温泉时光"],
    "美食": ["早市寻味", "老字号巡礼", "家常菜课堂", "夜市小吃"],
    "摄影": ["日出机位", "老街扫街", "山水长焦", "蓝调夜景"],
    "户外": ["轻徒步", "郊野骑行", "营地观星", "登高看日出"],
    "人文": ["博物馆导览", "古迹寻访", "非遗体验", "老城漫步"],
}
DAILY_PRICES = {"自由行": 520, "跟团游": 450}


@dataclass(frozen=True)
class Trip:
    destination: str
    theme: str
    days: int
    kind: str
    tone: str = "照常"

    @property
    def name(self) -> str:
        return f"{self.destination}{self.theme} {self.days} 天{self.kind}"


def write(
    part: str,
    trip: Trip,
    instruction: str | None,
    previous: str | None,
    context: ToolContext,
    changes: dict[str, list[Any]] | None = None,
) -> Result:
    """`changes` has the old and the new value of whatever was corrected since `previous` was written."""
    if context.model is not None:
        prompt = PROMPT.format(
            brief=BRIEFS[part],
            trip=json.dumps(asdict(trip), ensure_ascii=False),
            preferences=json.dumps(dict(context.preferences), ensure_ascii=False),
            previous=previous or "无",
            task=AMEND.format(json.dumps(changes, ensure_ascii=False)) if changes else ANOTHER,
            instruction=instruction or "无",
        )
        return Result(whole_text(context.model.invoke(prompt)) or None)
    if changes and previous:
        return Result(_amended(part, trip, previous, changes))
    asked = next((tone for tone in SLOGANS if tone in (instruction or "")), None)
    is_short = SHORTER in (instruction or "")
    tone = next(t for t in (asked, trip.tone, context.preferences.get("tone"), "平实") if t in SLOGANS)
    versions = [
        _from_template(part, trip, "" if is_short else s, turn) for turn, s in enumerate(SLOGANS[tone])
    ]
    following = versions.index(previous) + 1 if previous in versions else 0
    return Result(
        versions[following % len(versions)], say=LIMIT if instruction and not (asked or is_short) else ()
    )


def _amended(part: str, trip: Trip, previous: str, changes: dict[str, list[Any]]) -> str:
    """The same template for the corrected trip or, in the merchant's own text, the new values for the old."""
    before = replace(trip, **{name: old for name, (old, _) in changes.items() if hasattr(trip, name)})
    for slogans in (*SLOGANS.values(), ["", "", ""]):
        for turn, slogan in enumerate(slogans):
            if _from_template(part, before, slogan, turn) == previous:
                is_retoned = "tone" in changes and trip.tone in SLOGANS
                return _from_template(part, trip, SLOGANS[trip.tone][turn] if is_retoned else slogan, turn)
    for name, (old, new) in changes.items():
        pattern = rf"(?<![\d第])(?<!第 ){old}(?= ?[天日])" if name == "days" else re.escape(str(old))
        previous = str(new).join(re.split(pattern, previous))
    return previous


def _from_template(part: str, trip: Trip, slogan: str, turn: int) -> str:
    things = ACTIVITIES[trip.theme][turn:] + ACTIVITIES[trip.theme][:turn]
    if part == "标题":
        return f"{trip.name}｜{slogan}" if slogan else trip.name
    if part == "描述":
        return f"用 {trip.days} 天玩转{trip.destination}，{'、'.join(things[:3])}都已安排好。{slogan}"
    if part == "价格":
        return f"{(DAILY_PRICES[trip.kind] + 40 * turn) * trip.days - 1} 元/人"
    days = [things[day % len(things)] for day in range(trip.days)]
    days[0] = f"抵达{trip.destination}，{days[0]}"
    days[-1] += "，返程"
    return "\n".join(f"第 {number} 天：{plan}" for number, plan in enumerate(days, 1))
