"""Python with its colours, under the class names that the site's editor uses too."""

from markupsafe import Markup

_CLASSES = {
    "Token.Keyword.Constant": "number",
    "Token.Keyword": "keyword",
    "Token.Operator.Word": "keyword",
    "Token.Literal.Number": "number",
    "Token.Literal.String": "string",
    "Token.Comment": "comment",
    "Token.Name.Function": "definition",
    "Token.Name.Class": "definition",
}
MAX_CODE = 20_000  # characters, past which it stays plain


def coloured(code: str, language: str = "python") -> Markup:
    """No span crosses the end of a line, so the result can be split into lines."""
    if language != "python" or len(code) > MAX_CODE:
        return Markup.escape(code)
    from pygments.lexers.python import PythonLexer  # slow to import

    pieces = []
    for _, token, text in PythonLexer().get_tokens_unprocessed(code):
        name = next((name for kind, name in _CLASSES.items() if str(token).startswith(kind)), "")
        span = Markup('<span class="tok-{}">{}</span>')
        lines = (span.format(name, line) if name and line else line for line in text.split("\n"))
        pieces.append(Markup("\n").join(lines))
    return Markup().join(pieces)
