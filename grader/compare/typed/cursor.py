"""A place in a line of tokens."""

from itertools import pairwise
from typing import NoReturn

from grader.compare.typed.tokens import ACCENTS, Token, Unreadable, tokens_of

CLOSING = {"(": ")", "[": "]", "{": "}"}


def _without_idle_braces(tokens: list[Token]) -> list[Token]:
    """`{x}_{i}` is `x_{i}`, unless the braces are those of a command or of a power."""
    opened, idle = [], set()
    for place, (token, after) in enumerate(pairwise(tokens)):
        if token.text == "{":
            opened.append(place)
        elif token.text == "}" and opened:
            start = opened.pop()
            is_argument = tokens[start - 1].text in ("^", "_", *ACCENTS) and start > 0
            if after.text == "_" and not is_argument and tokens[start + 1].kind != "sign":
                is_name = all(one.text not in "+-*/^" for one in tokens[start:place])
                idle |= {start, place} if is_name else set()
    return [token for place, token in enumerate(tokens) if place not in idle]


class Cursor:
    def __init__(self, text: str) -> None:
        self.text, self.tokens, self.index = text, _without_idle_braces(tokens_of(text)), 0
        self.is_latex = "\\" in text or "$" in text

    def peek(self, ahead: int = 0) -> Token:
        return self.tokens[min(self.index + ahead, len(self.tokens) - 1)]

    def at(self, *signs: str) -> bool:
        return self.peek().kind in ("sign", "command") and self.peek().text in signs

    def take(self) -> Token:
        token = self.peek()
        self.index += token.kind != "end"
        return token

    def skip(self, *signs: str) -> bool:
        return self.at(*signs) and bool(self.take())

    def skip_all(self, *texts: str) -> bool:
        """If the next tokens are these."""
        if all(self.peek(ahead).text == text for ahead, text in enumerate(texts)):
            self.index += len(texts)
            return True
        return False

    def expect(self, sign: str) -> None:
        if not self.skip(sign):
            self.refuse(f"A `{sign}` is missing.")

    def split(self, *parts: str) -> None:
        """The next token becomes several."""
        token = self.peek()
        self.tokens[self.index : self.index + 1] = [
            token._replace(
                text=part,
                is_spaced=token.is_spaced and not number,
                place=token.place + len("".join(parts[:number])),
            )
            for number, part in enumerate(parts)
            if part
        ]

    def bars_ahead(self) -> int:
        """Before the bracket that it is in closes."""
        depth = count = 0
        for token in self.tokens[self.index :]:
            depth += (token.text in CLOSING) - (token.text in CLOSING.values())
            if depth < 0:
                break
            count += depth == 0 and token.text == "|"
        return count

    def refuse(self, reason: str, token: Token | None = None) -> NoReturn:
        raise Unreadable(reason, self.text, (token or self.peek()).place)

    def doubt(self, what: str, token: Token | None = None) -> NoReturn:
        self.refuse(f"This can be read in two ways: {what}. Add brackets.", token)
