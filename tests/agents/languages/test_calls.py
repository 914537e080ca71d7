"""Which literal calls a test is known to make."""

import pytest

from agentcoder.agents import languages
from agentcoder.agents.languages.calls import calls_in
from agentcoder.agents.languages.outline import interface_of
from agentcoder.agents.languages.suites import cases_in


@pytest.mark.parametrize(
    ("steps", "calls"),
    [
        ("self.xs = [1]; self.n = 2", ("pad([1], 2)",)),
        ("self.xs = [1]; self.n = 2; self.xs[0] = 5", ()),
        ("self.xs = [1]; self.n = 2; self.n = 3", ()),
    ],
)
def test_a_fixture_stands_for_its_value_only_if_nothing_sets_it_again(steps, calls):
    python = languages.of_path("pad.py")
    interface = interface_of("def pad(xs, n): ...", python)
    suite = (
        f"class TestPad(unittest.TestCase):\n    def setUp(self):\n        {steps}\n\n"
        "    def test_length(self):\n        self.assertEqual(len(pad(self.xs, self.n)), 2)\n"
    )
    [case] = cases_in(suite, interface, python)
    assert calls_in(case, interface, python) == calls


@pytest.mark.parametrize(
    "language", [one for one in languages.LANGUAGES.values() if one.tester is one], ids=lambda one: one.name
)
def test_the_shared_code_knows_each_grammars_names(language):
    """If not, add its types of node to `syntax.py`, or a test loses the helpers that it calls."""
    call = "helper 2" if language.name == "shell" else "helper(2)"
    units = language.units(language.test(["one"], f"{call};"))
    assert "helper" in {name for unit in units for name in unit.needs}
