"""Large projects and long files."""

from agentcoder.agents.projects.tree import MOST_FILES
from tests.agents.projects.shop import CART, MENDED, REQUEST, SHOP, applied, fixer
from tests.scripted import fenced, text_of


async def test_a_long_file_in_a_project_of_thousands_is_mended_within_the_budget(run, tmp_path):
    filler = "".join(f"\n\ndef helper_{n}(x):\n    x += {n}\n    return x\n" for n in range(1000))
    texts = SHOP | {
        f"src/shop/part{n // 10}/code{n}.py": filler[:900].rpartition("\n\n")[0] for n in range(5000)
    }
    texts["src/shop/cart.py"] = CART + filler
    method = CART[CART.index("    def total") : CART.index("return")]
    model = fixer(write=[fenced(f"class Cart:\n{method}return {MENDED}", "python src/shop/cart.py")])
    result = await run(REQUEST, texts, model)

    assert (result.verdict, result.evidence.own_tests) == ("verified", 4)
    assert max(len(text_of(prompt)) for prompt in model.prompts) < 4 * 12_000
    mended = applied(result.patch, texts, tmp_path / "after")["src/shop/cart.py"]
    assert mended == CART.replace("DISCOUNTS[code]", "DISCOUNTS.get(code, 0)") + filler


async def test_a_project_beyond_the_limit_is_refused_before_any_call(run):
    model = fixer()
    result = await run(REQUEST, {f"{n}.py": "" for n in range(MOST_FILES + 1)}, model)

    assert (result.verdict, model.prompts) == ("declined", [])
    assert "up to 50,000" in result.message
