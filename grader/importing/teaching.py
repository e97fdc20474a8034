"""The hints and the known mistakes that a master holds, as the files of an exercise."""

import re
import textwrap

from grader.importing.history import python_of
from grader.importing.master import Master, Mistake
from grader.submissions.outline import definitions


def hint_file(master: Master) -> str:
    """A list with no heading is for the first thing that its question asks for."""
    parts, last_question = [], ""
    for number, question, text in master.hints:
        answers = [cell for cell in master.cells if cell.question == question and cell.is_answer]
        code = "\n".join(python_of(cell.stub or "") for cell in answers if cell.is_code)
        asked = [one.name for one in definitions(code) if one.is_function or one.awaits_value]
        if question != last_question and not text.lstrip().startswith("##"):
            if not asked:
                raise master.error(number, f"{question} has hints, but asks for no name in code.")
            parts.append(f"## {asked[0]}")
        for name in re.findall(r"(?m)^#{2,} +`?(\w+)", text):
            if not re.search(rf"\b{name}\b", code):
                raise master.error(number, f"{question} asks for no `{name}`. Mend that heading.")
        parts += filter(None, map(_numbered, re.split(r"(?m)^(#{2,} .*)$", text)))
        last_question = question
    return "\n\n".join(parts) + "\n"


def _numbered(text: str) -> str:
    """Words that stand in no numbered list are one hint."""
    text = text.strip()
    return text if not text or text.startswith(("##", "1.")) else f"1. {text}"


def mistake_file(mistake: Mistake) -> str:
    message = textwrap.fill(mistake.message.replace('"""', "'''"), 96)
    return f'r"""{message}\n"""\n\n{mistake.source}\n'
