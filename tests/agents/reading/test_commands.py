"""Lines for a shell may be the code, or only show how other code is run."""

import pytest

from tests.agents.reading.helpers import pointing_at, read
from tests.scripted import fenced

INSTALL = "python -m venv .venv\npip install --upgrade requests\npython count.py --verbose"
COUNT = "for n in range(3):\n    print(n)\n"
SCRIPT = '#!/bin/bash\nfor f in $(ls); do\n  echo "$f"\ndone\n'


@pytest.mark.parametrize("keys", [{}, {"code": pointing_at(INSTALL) + pointing_at(COUNT)}])
async def test_commands_beside_other_code_are_not_the_subject(keys):
    spec = await read(f"{fenced(INSTALL, 'bash')}\nThis is wrong:\n{fenced(COUNT)}", "fix", **keys)
    assert spec.given.texts == {"script.py": COUNT}


async def test_a_script_is_the_subject_beside_a_longer_copy_of_the_terminal():
    terminal = "me@box:~/a$ ./list.sh\n" + "my\nfile.txt\n" * 9
    spec = await read(f"{fenced(SCRIPT, 'sh')}\nIt splits names:\n{fenced(terminal, 'bash')}", "fix")
    assert spec.given.texts == {"script.sh": SCRIPT}
    assert "file.txt" in spec.said[-1]


@pytest.mark.parametrize("shown", ["`ls | wc -w`", "\nls | wc -w\n", "\n```bash\n$ ls | wc -w\n7\n```\n"])
async def test_a_one_liner_is_taken_as_it_was_typed(shown):
    spec = await read(f"Why does {shown} miscount?", "fix", language="bash", code=pointing_at("ls | wc -w"))
    assert spec.given.texts == {"script.sh": "ls | wc -w\n"}
    assert "wc" not in spec.brief.text
