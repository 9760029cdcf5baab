import pytest

from cuecard import Assistant, DefinitionError, tool

RULES = "# Règles\n\nNo refunds after {{ 30 }} days."


def project(folder, data, name="policy.md"):
    (folder / "assistant.yml").write_text(f"policy: {name}\n", "utf-8")
    if data is not None:
        (folder / name).write_bytes(data)
    return folder


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_policy_file_reads_the_same_however_it_was_saved(tmp_path, encoding, newline):
    data = f"{RULES}\n\n".replace("\n", newline).encode(encoding)
    assert Assistant.load(project(tmp_path, data, "Our Rules.TXT")).definition.policy.text == RULES


def test_a_policy_may_be_a_path_or_text(tmp_path):
    (path := tmp_path / "rules").write_text(RULES, "utf-8")
    assert (
        Assistant(policy=path).definition.policy.text
        == Assistant(policy=RULES).definition.policy.text
        == RULES
    )


@pytest.mark.parametrize(
    ("data", "cause"),
    [(None, "cannot be read"), (b" \n", "is empty"), (RULES.encode("cp1252"), "not UTF-8"), (RULES.encode("utf-16-le"), "not UTF-8"), (b"x" * 200_001, "over 200,000")],
    ids=lambda value: value if isinstance(value, str) else "",
)  # fmt: skip
def test_a_policy_that_cannot_be_read_is_named_with_its_line(tmp_path, data, cause):
    with pytest.raises(DefinitionError, match=f"assistant.yml:1: error: The policy policy.md .*{cause}"):
        Assistant.load(project(tmp_path, data))


@tool(read_only=True)
def find(email: str): ...


@tool(read_only=True)
def order(order_id: str): ...


def cancel(order_id: str): ...


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"sign_in": "fnd"}, "Did you mean 'find'"),
        ({"sign_in": "cancel"}, "Declare it `read_only`"),
        ({"sign_in": {"tools": "find", "first": True}}, "`first` needs a `policy`"),
        ({"sign_in": {"reads": "order"}}, "Nothing supplies the argument 'order_id'"),
        (
            {"sign_in": {"reads": {"tool": "order", "each": "account.orders"}}},
            "'account' is not among the reads",
        ),
        ({"sign_in": {"flows": "pay"}}, "no flow 'pay'"),
        ({"policy": {"text": "Help.", "tools": "ordr"}}, "Did you mean 'order'"),
        ({"policy": {"tools": "order"}}, "A policy is text or a file"),
        ({"tools": {"cancel": {"preview": "find"}}}, "Nothing supplies the argument 'email'"),
        ({"tools": {"cancel": {"ids": ["order"]}}}, "`ids` names 'order'"),
    ],
)
def test_a_mistake_is_named(keys, cause):
    with pytest.raises(DefinitionError, match=cause):
        Assistant(keys, tools=[find, order, cancel])
