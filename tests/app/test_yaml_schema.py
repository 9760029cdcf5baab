import pytest
from jsonschema import Draft202012Validator
from ruamel.yaml import YAML

from cuecard.app.projects import STARTER
from cuecard.app.yaml_schema import yaml_schema
from cuecard.assistant import EXAMPLES, examples
from cuecard.definition.languages import SHIPPED
from cuecard.definition.loader import Loading
from cuecard.definition.yaml import Sources, yaml_files

VALIDATOR = Draft202012Validator(yaml_schema())
FOLDERS = [STARTER, *(EXAMPLES / name for name in examples())]
FILES = [SHIPPED / "patterns.yml", *(file for folder in FOLDERS for file in yaml_files(folder))]


def loads(data):
    loading = Loading()
    loading.add(data, Sources())
    loading.finish()
    return not loading.problems


def test_it_is_a_schema():
    Draft202012Validator.check_schema(VALIDATOR.schema)


def test_an_interview_names_its_artifact_and_may_word_its_budget():
    VALIDATOR.validate({"interviews": {"i": {"artifact": "Form", "budget": "exactly 5 turns"}}})


@pytest.mark.parametrize("file", FILES, ids=lambda file: f"{file.parent.name}/{file.name}")
def test_every_packaged_file_is_valid(file):
    VALIDATOR.validate(YAML(typ="safe").load(file))


@pytest.mark.parametrize(
    ("text", "valid"),
    [
        (
            "slots: {a: int, b: , c: {type: categorical, values: [1, yes]}, d: {type: list, items: date}}",
            True,
        ),
        ("slots: {a: {mappings: {type: controlled, action: x}, sensitive: yes, min_value: '3'}}", True),
        ("responses: {a: Hi, b: [Hi, {text: Ho}], c: {text: Hi, examples: hi, buttons: {title: 5}}}", True),
        ("responses: {a: {variations: [{text: Hi, condition: [{name: a, value: 1}]}], tags: x}}", True),
        ("{flows: , version: 3.1, x-shared: [1], _more: 2, additional_languages: zh}", True),
        ("{glossary: {APR: The yearly rate.}, variables: {plan: Their plan., tier: }, tools: {t: }}", True),
        (
            "flows: {f: {description: d, nlu_trigger: [{intent: {name: a}}], steps: [{set_slots: {a: 1}}]}}",
            True,
        ),
        ("flows: {f: {description: d, if: false, steps: [{id: 1, noop: true, next: [{else: 1}]}]}}", True),
        ("mod: strict", False),
        ("slots: {a: integer}", False),
        ("responses: {a: {txt: Hi}}", False),
        ("flows: {f: {description: d, steps: [{colect: a}]}}", False),
        ("flows: {f: }", False),
    ],
)
def test_it_agrees_with_the_loader(text, valid):
    data = YAML(typ="safe").load(text)
    assert (VALIDATOR.is_valid(data), loads(data)) == (valid, valid)
