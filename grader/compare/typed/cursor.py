"""A place in a line of tokens."""

from typing import NoReturn

from grader.compare.typed.tokens import Token, Unreadable, tokens_of

CLOSING = {"(": ")", "[": "]", "{": "}"}


class Cursor:
    def __init__(self, text: str) -> None:
        self.text, self.tokens, self.index = text, tokens_of(text), 0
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

    def doubt(self, what: str) -> NoReturn:
        self.refuse(f"This can be read in two ways: {what}. Add brackets.")
