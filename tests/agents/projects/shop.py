"""A small project with one bug, and the replies that mend it."""

import json
import subprocess

from tests.scripted import ScriptedModel, fenced, reading

CART = '''\
from .rates import DISCOUNTS


class Cart:
    def __init__(self, prices):
        self.prices = prices

    def total(self, code=None):
        """The sum of the prices, less the code's discount."""
        return round(sum(self.prices) * (1 - DISCOUNTS[code]), 2)
'''
OWN_TESTS = """\
import pytest

from shop import Cart


def test_plain(cart):
    assert cart.total() == 30


@pytest.mark.parametrize("code, total", [("HALF", 15), ("TEN", 27)])
def test_codes(cart, code, total):
    assert cart.total(code) == total


def test_cents():
    assert Cart([0.333]).total() == 0.33


def test_long_broken():
    assert Cart([]).total() == 1
"""
SHOP = {
    "pyproject.toml": '[project]\nname = "shop"\nversion = "1.2"\n\n'
    '[tool.pytest.ini_options]\ntestpaths = ["tests"]\naddopts = "-x --cov=shop"\n',
    "README.md": "A shop.\n",
    "src/shop/__init__.py": "from importlib.metadata import version\n\nfrom .cart import Cart\n\n"
    '__version__ = version("shop")\n',
    "src/shop/cart.py": CART,
    "src/shop/rates.py": "import json\nfrom pathlib import Path\n\n"
    'DISCOUNTS = {None: 0} | json.loads((Path(__file__).parent / "codes.json").read_text())\n',
    "src/shop/codes.json": '{"HALF": 0.5, "TEN": 0.1}\n',
    "tests/conftest.py": "import pytest\n\nfrom shop import Cart\n\n\n"
    "@pytest.fixture\ndef cart():\n    return Cart([10, 20])\n",
    "tests/test_cart.py": OWN_TESTS,
}
REQUEST = """An unknown code should give no discount, but:
Traceback (most recent call last):
  File "/srv/app/src/shop/cart.py", line 10, in total
    return round(sum(self.prices) * (1 - DISCOUNTS[code]), 2)
KeyError: 'NOPE'"""
INTERFACE = "class Cart:\n    def __init__(self, prices): ...\n    def total(self, code=None): ..."
TESTS = fenced("""
def test_unknown_code():
    assert Cart([10, 20]).total("NOPE") == 30

def test_no_code():
    assert Cart([5]).total() == 5
""")


def edit(old, new, path="src/shop/cart.py"):
    return f"```python {path}\n<<<<<<< SEARCH\n{old}\n=======\n{new}\n>>>>>>> REPLACE\n```"


def total(expression, was="round(sum(self.prices) * (1 - DISCOUNTS[code]), 2)"):
    return edit(f"        return {was}", f"        return {expression}")


MENDED = "round(sum(self.prices) * (1 - DISCOUNTS.get(code, 0)), 2)"
UNROUNDED = "sum(self.prices) * (1 - DISCOUNTS.get(code, 0))"


def picks(*files, **keys):
    """A reply to `find`. Each file is a path and its definitions."""
    return json.dumps({"files": [{"path": path, "definitions": names} for path, *names in files], **keys})


def fixer(**script):
    usual = {
        "find": [picks(("src/shop/cart.py", "Cart.total"))],
        "read": [reading("fix", interface=INTERFACE)],
        "write": [total(MENDED)],
        "design": [TESTS],
    }
    return ScriptedModel(**usual | script)


def applied(patch, texts, folder):
    """The project's files after `git apply`."""
    for path, text in texts.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(text.encode())
    subprocess.run(["git", "apply"], input=patch.encode(), cwd=folder, check=True)
    files = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes().decode() for path in files}
