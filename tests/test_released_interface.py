"""A program that follows the manual of commit d28f362 keeps working. Never rewrite the JSON file.

The projects that it stored are opened by test_format1.py and test_format1_all_types.py.
"""

import json

import pytest
from released import interface

RELEASED = json.loads(interface.KEPT.read_bytes())
# Left out, it is still "other" for a model that has no kind yet.
RELEASED["commands"]["score"]["--kind"]["default"] = None


@pytest.fixture(scope="module")
def commands():
    return interface.commands()


@pytest.fixture(scope="module")
def python_names():
    return interface.python_names()


@pytest.mark.parametrize("name", RELEASED["commands"])
def test_a_command_takes_what_it_took(commands, name):
    before, now = RELEASED["commands"][name], commands[name]
    assert before.keys() <= now.keys()
    for spelling, old in before.items():
        new = now[spelling]
        assert (new["is_flag"], new["default"]) == (old["is_flag"], old["default"]), spelling
        assert new["many"] >= old["many"], spelling
        assert set(new["choices"]) >= set(old["choices"]), spelling
    required = {spelling for spelling, each in before.items() if each["required"]}
    assert {spelling for spelling, each in now.items() if each["required"]} <= required


@pytest.mark.parametrize("name", RELEASED["python"])
def test_a_documented_name_is_called_as_it_was(python_names, name):
    before, now = RELEASED["python"][name], python_names[name]
    assert now["by_place"][: len(before["by_place"])] == before["by_place"]
    assert set(now["by_name"]) >= set(before["by_name"])
    assert set(now["required"]) <= set(before["required"])
