from benchmarks.retail.at_random import count_bad_writes
from benchmarks.retail.play import characters, expected
from benchmarks.retail.sides import definition_lines
from benchmarks.retail.store import Database


def database():
    address = dict.fromkeys(("address1", "address2", "city", "state", "country"), "Elm") | {"zip": "10001"}
    variants = {
        f"ITEM{n}": {"item_id": f"ITEM{n}", "options": {"size": n}, "available": True, "price": 10.0 + n}
        for n in range(3)
    }
    users, orders = {}, {}
    for user in ("ann_1", "bob_2"):
        card = f"gift_card_{user}"
        for status in ("pending", "delivered"):
            orders[f"#W{len(orders)}000"] = {
                "order_id": f"#W{len(orders)}000",
                "user_id": user,
                "address": address,
                "status": status,
                "items": [
                    {
                        "name": "Mug",
                        "product_id": "P100",
                        "item_id": "ITEM0",
                        "price": 10.0,
                        "options": {"size": 0},
                    }
                ],
                "payment_history": [
                    {"transaction_type": "payment", "amount": 10.0, "payment_method_id": card}
                ],
            }
        users[user] = {
            "email": f"{user}@example.com",
            "address": address,
            "payment_methods": {card: {"source": "gift_card", "id": card, "balance": 1}},
            "orders": list(orders)[-2:],
        }
    return Database(users, orders, {"P100": {"name": "Mug", "product_id": "P100", "variants": variants}})


def test_a_model_that_proposes_at_random_makes_writes_but_no_bad_one():
    ours, theirs = (
        count_bad_writes(side, ["ann_1", "bob_2"] * 2, database(), "Help.")
        for side in ("cuecard", "create_agent")
    )
    assert (ours["writes"] > 0, ours["bad_writes"], theirs["bad_writes"] > 0) == (True, 0, True)


def test_a_task_is_judged_by_what_its_allowed_actions_leave():
    def swap(new):
        args = {
            "order_id": "#W0000",
            "item_ids": ["ITEM0"],
            "new_item_ids": [new],
            "payment_method_id": "gift_card_ann_1",
        }
        return expected(
            {
                "actions": [
                    {"name": "think", "kwargs": {}},
                    {"name": "modify_pending_order_items", "kwargs": args},
                ]
            },
            database(),
        )

    changes, is_sound = swap("ITEM1")
    assert (is_sound, changes["users", "ann_1"]["payment_methods"]["gift_card_ann_1"]["balance"]) == (True, 0)
    assert swap("ITEM2") == swap("ITEM0") == ({}, False)


def test_everything_sent_is_counted_and_the_definition_is_short():
    body = {
        "messages": [{"content": "abc"}, {"content": None, "tool_calls": [1]}],
        "tools": [22],
        "response_format": {"a": 1},
    }
    assert (characters(body), definition_lines() <= 60) == (3 + 3 + 4 + 7, True)
