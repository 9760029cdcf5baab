import pytest

from cuecard import Assistant, DefinitionError, Flow, Response, Slot

GOOD = """\
slots:
  size: {type: categorical, values: [yes, no, 007, 1.50]}
flows:
  order:
    description: Order.
    steps:
      - collect: size
responses:
  utter_ask_size: 多大？
"""


def problems(folder, **files):
    for name, text in files.items():
        (folder / name.replace("_", ".")).write_bytes(text if isinstance(text, bytes) else text.encode())
    with pytest.raises(DefinitionError) as caught:
        Assistant.load(folder)
    return caught.value.problems


@pytest.mark.parametrize(
    "saved",
    [
        GOOD.encode(),
        b"\xef\xbb\xbf" + GOOD.encode(),
        GOOD.replace("\n", "\r\n").encode(),
        GOOD.encode("utf-16"),
        f"---\n{GOOD}...\n".encode(),
    ],
)
def test_a_file_loads_the_same_however_it_was_saved(tmp_path, saved):
    (tmp_path / "a.yaml").write_bytes(saved)
    (tmp_path / "empty.yml").write_text("# nothing yet\n")
    definition = Assistant.load(tmp_path).definition
    assert definition.slots["size"].values == ["yes", "no", "007", "1.50"]
    assert definition.responses["utter_ask_size"].variations[0].text == "多大？"


def test_keys_may_be_spread_over_files_and_share_anchors(tmp_path):
    (tmp_path / "slots.yml").write_text(
        "x-number: &n {type: int, min_value: 1}\nslots:\n  a: *n\n  b: {<<: *n, min_value: 2}"
    )
    (tmp_path / "more").mkdir()
    (tmp_path / "more" / "rest.yml").write_text(GOOD, "utf-8")
    slots = Assistant.load(tmp_path).definition.slots
    assert (slots["a"].min_value, slots["b"].min_value, slots["b"].type, slots["size"].type) == (
        1,
        2,
        "int",
        "categorical",
    )


def test_all_mistakes_come_at_once_with_file_line_cause_and_fix(tmp_path):
    found = problems(
        tmp_path,
        a_yml="""\
mode: stricct
slots:
  amount: {type: flaot}
flows:
  pay:
    descripton: Pay.
    steps:
      - collect: amonut
      - action: utter_don
        next:
          - if: slots.amount > 1 and slots.amount < 5 or slots.amount = 9
            then: finish
          - else: END
  other:
    description: Other.
    steps:
      - colect: amount
responses:
  utter_done: Done.
  utter_bad: {template: "{{ oops"}
  hours: {text: Nine., exampls: [when]}
""",
    )
    by_line = {problem.line: str(problem) for problem in found}
    assert {problem.file for problem in found} == {str(tmp_path / "a.yml")}
    expected = {
        1: "'strict'",
        3: "'float'",
        6: "'description'",
        8: "no slot 'amonut'",
        9: "'utter_done'",
        11: "and (slots.amount < 5 or",
        12: "no step 'finish'",
        17: "'collect'",
        20: "not valid Jinja",
        21: "'examples'",
    }
    assert by_line.keys() == expected.keys()
    assert all(words in by_line[line] for line, words in expected.items()), by_line


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("name: a\nname: b", 2, "written twice"),
        ("flows:\n\tpay: {}", 2, "not tabs"),
        ('name: "open\nmode: strict', 1, "Close the quotes"),
        ("responses:\n  utter_a:\n    text: {name} owes", 3, "quotes"),
        ("responses:\n  utter_a:\n    template: {{ name }}", 3, "quotes"),
        ("name: a\nflowz: {}", 2, "'flows'"),
        ("timezone: Europe/Londn", 1, "Europe/London"),
        ("flows:\n  - pay", 1, "no dash"),
        ("a: &a [*a]", 1, "nests"),
        ("name: 银行".encode("gbk"), None, "UTF-8"),
    ],
)
def test_a_slip_in_the_file_is_explained(tmp_path, text, line, words):
    [problem] = problems(tmp_path, a_yml=text)
    assert (problem.line, words in str(problem)) == (line, True), problem


def test_a_name_defined_in_two_files_names_both(tmp_path):
    [problem] = problems(tmp_path, a_yml="slots:\n  x: int", b_yml="\nslots:\n  x: text")
    assert (problem.line, "a.yml:2" in problem.cause) == (3, True)


def test_a_fault_in_tools_py_gives_its_line(tmp_path):
    [problem] = problems(tmp_path, a_yml=GOOD, tools_py="\nimport no_such_module\n")
    assert (problem.line, "no_such_module" in problem.cause) == (2, True)


def test_an_unknown_source_names_the_nearest_example():
    with pytest.raises(DefinitionError, match="Did you mean 'bank'"):
        Assistant.load("bnk")


def test_the_same_objects_can_be_built_in_python_and_are_left_unchanged():
    flows = {"order": Flow(description="Order.", steps=[{"collect": "size"}])}
    assistant = Assistant(
        flows=flows, slots={"size": Slot(type="int")}, responses={"utter_ask_size": Response(text="Size?")}
    )
    assert list(assistant.definition.collects("order")) == ["size"]
    slots = {"size": {"tpye": "int"}}
    with pytest.raises(DefinitionError, match=r"slots\.size: Unknown key 'tpye'"):
        Assistant(slots=slots)
    assert slots == {"size": {"tpye": "int"}}


def test_a_responses_key_inside_a_variation_is_not_suggested_for_itself():
    with pytest.raises(DefinitionError, match="It is a key of the whole response"):
        Assistant(responses={"utter_hours": [{"text": "9 to 5.", "examples": ["when are you open"]}]})
    Assistant(responses={"utter_hours": {"variations": [{"text": "9 to 5."}], "examples": ["when"]}})
