import pytest

TRIP = {"destination": "海南", "theme": "亲子"}


@pytest.mark.parametrize(
    ("message", "commands"),
    [
        ("我的订单什么时候能收到？", "StartFlow(track_order)"),
        (
            "帮我发个海南亲子 6 天自由行",
            "StartFlow(publish) SetSlot(destination, 海南) SetSlot(theme, 亲子) SetSlot(days, 6)",
        ),
        ("转五十给李雷", "StartFlow(pay) SetSlot(payee, 李雷) SetSlot(amount, 50)"),
        ("给张三转50块", "StartFlow(pay) SetSlot(payee, 张三) SetSlot(amount, 50)"),
        ("查询订单 A12345", "StartFlow(track_order) SetSlot(order_id, A12345)"),
        ("能退款吗", "SearchAndReply() Reply(refunds)"),
        ("我要找人工客服", "HumanHandoff()"),
        ("没有了，谢谢", "ChitChat()"),
        ("不要转账", ""),
    ],
)
def test_a_request_becomes_commands(travel, message, commands):
    assert travel(message) == commands


@pytest.mark.parametrize(
    ("message", "commands"),
    [
        ("大概五天吧", "SetSlot(days, 5)"),
        ("一周", ""),
        ("不是海南，是云南", "SetSlot(destination, 云南)"),
        ("算了", "CancelFlow()"),
        ("不发了", "CancelFlow()"),
        ("跳过这步", "SkipQuestion()"),
        ("再说一遍", "RepeatLastBotMessages()"),
    ],
)
def test_an_answer_or_a_repair(travel, message, commands):
    assert travel(message, travel.at("publish", "days", TRIP)) == commands


@pytest.mark.parametrize(
    ("row", "messages"),
    [
        ("plain", "是 好的 可以的谢谢 确认 转吧 赶紧转 ok 完美 好的，没意见 嗯嗯，麻烦了"),
        (
            "open",
            "确认转账 对，给张三转50 是的，多久能到账？ 嗯…… 是这样的 大致对 好的，另外给李四转200 是的，他等着用",
        ),
        ("vetoed", "好的，不过改成65 好吗 行不行 好的，给李四 好的，明天 如果免费就转 免费的话就转"),
        ("vetoed", "好的等一下 好贵 不行 别转 好的我再想想 对了，手续费多少 对方是谁 好是好 是张三吗 确定？"),
    ],
)
def test_a_reply_to_a_confirmation(travel, row, messages):
    asking = travel.at("pay", "confirm", {"payee": "张三", "amount": 50}, said="给张三转 50 元，确认吗？")
    assert [message for message in messages.split() if travel.row(message, asking) != row] == []


def test_a_yes_with_a_change_is_only_the_change(travel):
    asking = travel.at("pay", "confirm", {"payee": "张三", "amount": 50}, said="给张三转 50 元，确认吗？")
    assert travel("好的，不过改成65", asking) == "SetSlot(amount, 65)"
