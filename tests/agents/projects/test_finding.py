"""Finding the files, showing them within the budget, and telling what broke. No sandbox is needed."""

import ast
import random

import pytest

from agentcoder.agents.budget import Budget
from agentcoder.agents.languages import LANGUAGES
from agentcoder.agents.projects.excerpts import excerpts
from agentcoder.agents.projects.finding import MOST_LOOKS, Finder
from agentcoder.agents.projects.layout import Layout, SuiteRun
from agentcoder.agents.projects.own_tests import OwnTests
from agentcoder.agents.projects.python.modules import Modules
from agentcoder.agents.request import Options
from agentcoder.agents.roles.asking import Asker
from tests.agents.projects.shop import REQUEST, SHOP, picks
from tests.scripted import ScriptedModel


async def found(said, *replies):
    model = ScriptedModel(find=replies or [""])
    return (await Finder(Asker(model, Budget(Options()), 0), SHOP, said).find()).wanted, model


@pytest.mark.parametrize("said", [REQUEST, REQUEST.replace("/", "\\"), "total() fails on an unknown code"])
@pytest.mark.parametrize("reply", ["", "I cannot tell.", picks(("../../etc/passwd",))])
async def test_without_a_usable_reply_the_best_ranked_file_is_taken(said, reply):
    assert (await found(said, reply))[0] == {"src/shop/cart.py": {"Cart.total"}}


async def test_a_model_that_only_looks_is_stopped():
    wanted, model = await found("Anything", '{"search": ["Cart"], "show": [{"path": "rates.py"}]}')
    assert (list(wanted), len(model.prompts)) == (["src/shop/rates.py"], MOST_LOOKS + 1)


def module(rng):
    def function(name, margin=""):
        lines = [f"def {name}(x):", *(f"    x += {rng.random()}" for _ in range(rng.choice([1, 5, 40])))]
        return "".join(f"{margin}{line}\n" for line in ["@cache"] * rng.randint(0, 1) + lines) + "\n"

    functions, parts = {}, ["from functools import cache\n\n"]
    for n in range(rng.randint(1, 60)):
        owner = rng.choice(["", f"C{n}."])
        names = [f"f{n}_{m}" for m in range(rng.randint(1, 4))]
        own = {owner + name: function(name, "    " * bool(owner)) for name in names}
        parts += [f"# Part {n}\n", *[f'class C{n}:\n    """Doc."""\n\n'] * bool(owner), *own.values()]
        functions |= own
    return "".join(parts), functions


@pytest.mark.parametrize("seed", range(10))
def test_excerpts_parse_fit_and_hold_what_is_wanted(seed):
    rng = random.Random(seed)
    modules = {f"m{n}.py": module(rng) for n in range(rng.randint(1, 3))}
    wanted = {path: {rng.choice(list(functions))} for path, (_, functions) in modules.items()}
    shown = excerpts({path: text for path, (text, _) in modules.items()}, wanted, 2000)

    assert sum(map(len, shown.values())) <= 8000
    for path, (_, functions) in modules.items():
        ast.parse(shown[path])
        assert all(functions[name].rstrip() in shown[path] for name in wanted[path])


def test_of_a_function_beyond_the_budget_the_start_is_shown():
    text = "def long(x):\n" + "".join(f"    x += {n}\n" for n in range(2000))
    [shown] = excerpts({"m.py": text}, {"m.py": {"long"}}, 500).values()
    assert len(shown) <= 2000
    assert ast.parse(shown).body[0].body[10]


@pytest.mark.parametrize(
    ("path", "user", "name"),
    [
        ("src/shop/cart.py", "import shop", "shop.cart"),
        ("src/shop/cart.py", "import src.shop", "src.shop.cart"),
        ("backend/shop/cart.py", "from shop import cart", "shop.cart"),
        ("company/shop/cart.py", "from company.shop import cart", "company.shop.cart"),
    ],
)
def test_a_module_is_named_as_the_project_imports_it(path, user, name):
    texts = {path: "", path.replace("cart", "__init__"): "", "tests/test_it.py": user}
    assert Modules(texts).name_of(path) == name


class Scripted(Layout):
    """Gives the names that pass in each run of the original, and of the edit. The last is repeated."""

    def __init__(self, before, after):
        super().__init__({}, LANGUAGES["python"])
        self.runs = before, after

    async def run_tests(self, bench, changed, seconds):
        runs = self.runs[bool(changed)]
        passing = runs.pop(0) if runs[1:] else runs[0]
        return SuiteRun(frozenset(passing), dict.fromkeys({"a", "b"} - {*passing}, "it failed"))


@pytest.mark.parametrize(
    ("before", "after", "broken", "doubted"),
    [
        (["ab"], ["a"], ["b"], False),
        (["a"], ["a"], [], False),
        (["ab", "ab", "a"], ["a"], [], False),
        (["ab"], ["a", "ab"], [], True),
    ],
)
async def test_only_a_steady_test_is_held_against_an_edit(before, after, broken, doubted):
    kept = await OwnTests(None, Scripted(before, after)).after({"m.py": "edited"})
    assert (list(kept.broken), bool(kept.not_run)) == (broken, doubted)
