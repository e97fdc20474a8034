"""How much one person may ask of the server."""

import threading
import time

from werkzeug.exceptions import TooManyRequests

MB = 1_000_000
MAX_UPLOAD = 30 * MB
MAX_DRAFT = MB // 2
MAX_QUERY = 2000  # characters


class Allowance:
    """So much in so many seconds, for each account. What is spent comes back evenly."""

    def __init__(self, most: float, seconds: float, words: str) -> None:
        self._most, self._rate, self._words = most, most / seconds, words
        self._left: dict[str, tuple[float, float]] = {}  # with the time at which it was so
        self._turn = threading.Lock()

    def spend(self, account: str, amount: float = 1) -> None:
        with self._turn:
            now = time.monotonic()
            left, then = self._left.get(account, (self._most, now))
            left = min(self._most, left + (now - then) * self._rate)
            if amount > left:
                wait = 1 + int((amount - left) / self._rate)
                said = f"The limit is {self._words}. Nothing was stored. Try again in {wait} s."
                raise TooManyRequests(said, retry_after=wait)
            self._left[account] = left - amount, now


class Limits:
    def __init__(self) -> None:
        self.requests = Allowance(1200, 60, "1,200 requests a minute")
        self.hand_ins = Allowance(60, 60, "60 hand-ins a minute")
        self.uploads = Allowance(300 * MB, 3600, "300 MB of uploads an hour")
        self.queries = Allowance(20, 3600, "20 requests for a second look an hour")
