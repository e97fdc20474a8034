"""What a test cannot see, since it runs outside the student's process and gets copies.

The solution still passes such a test, so trying it shows nothing. A wrong answer would pass too.
"""

import re

_SIGNS = {
    r"\.(?:errstate|seterr)\(.*raise": (
        "How it sets numpy to treat errors does not reach the student's code."
    ),
    r"\bsetrecursionlimit\(": "Its recursion limit does not reach the student's code.",
    r"\bshares?_memory\(|\bmay_share_memory\(|\.base is\b|\bowndata\b|\bid\(.*[!=]= *id\(": (
        "It gets copies, so it cannot tell whether two values share their memory."
    ),
}
_DISTINCT = re.compile(r"\b(\w+) is not (?!None|True|False|Ellipsis|NotImplemented)([A-Za-z_]\w*)")


def blind_spot(test: str) -> str:
    """A sentence on the first that this source has, or nothing."""
    for sign, sentence in _SIGNS.items():
        if re.search(sign, test):
            return sentence
    # An argument and what the call returned can be told apart. Two of the notebook's names cannot.
    code = re.sub(r"""(["']).*?\1|#.*""", "", test)
    for names in _DISTINCT.findall(code):
        if not any(re.search(rf"\b{name}\b[\w, ]*=(?!=)", code) for name in names):
            return f"It gets copies, so it cannot tell whether `{names[0]}` is `{names[1]}`."
    return ""
