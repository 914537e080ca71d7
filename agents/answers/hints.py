"""In a teaching channel, an answer shows no code but the asker's own."""

import re

from agentcoder.agents.languages import fences
from agentcoder.agents.reading.conversation import Conversation, bare

_LEFT_OUT = "[…]"
_TELLING = 12  # characters; shorter code, such as `int()`, names a tool and solves nothing


def without_solution(text: str, conversation: Conversation) -> str:
    words = (*conversation.earlier, *conversation.messages)
    own = bare("".join((*words, *conversation.theirs.values(), *conversation.attached.values())))
    for block in reversed(fences.blocks(text)):
        if bare(block.code) not in own:
            text = text[: block.start] + _LEFT_OUT + text[block.end :]
    solution = bare("".join(conversation.before.files.texts.values())) if conversation.before else ""

    def kept(span: re.Match[str]) -> str:
        code = bare(span[0])
        return _LEFT_OUT if len(code) >= _TELLING and code in solution and code not in own else span[0]

    return re.sub(r"`[^`\n]+`", kept, text)
