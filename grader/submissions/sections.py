"""One file that answers several exercises, which may use the same names."""

from collections.abc import Mapping, Sequence

from grader.submissions.outline import Definition

Asked = Mapping[str, Sequence[str]]


class Ambiguous(Exception):
    """The name of a function that could belong to either of two exercises."""


def lines_of_others(
    exercise: str, defined: Sequence[Definition], asked: Asked
) -> tuple[int, int] | None:
    """The lines below an exercise's section that belong to other exercises.

    `asked` has the names that each exercise of the file asks for, in the order of its stub.
    """
    owners = _owners(defined, asked)
    for name in asked[exercise]:
        versions = [index for index, one in enumerate(defined) if one.name == name]
        differ = len({defined[index].text for index in versions}) > 1
        unclear = any(index not in owners for index in versions)
        if differ and unclear and exercise not in map(owners.get, versions):
            raise Ambiguous(name)
    own = [index for index, owner in owners.items() if owner == exercise]
    later = [index for index in owners if own and index > max(own)]
    later += [
        index
        for index, one in enumerate(defined)
        if own and index > max(own) and one.name in asked[exercise]
    ]
    if not later:
        return None
    # A helper may stand below the functions that use it.
    start = max((index for index in owners if index < min(own)), default=-1) + 1
    end = max(own)
    text = " ".join(defined[index].text for index in own)
    for index in range(end + 1, min(later)):
        name = defined[index].name
        if name in text and all(one.name != name for one in defined[start : end + 1]):
            end = index
    return defined[end].last_line + 1, defined[max(later)].last_line


def _owners(defined: Sequence[Definition], asked: Asked) -> dict[int, str]:
    """Each definition's exercise, by index."""
    askers = [[one for one in asked if definition.name in asked[one]] for definition in defined]
    unique = {index: found[0] for index, found in enumerate(askers) if len(found) == 1}
    unique = {
        index: one
        for index, one in unique.items()
        if not _is_anothers_helper(index, defined, unique)
    }
    owners = dict(unique)
    for index, found in enumerate(askers):
        if len(found) > 1 and (owner := _by_neighbours(index, defined, unique, asked)):
            owners[index] = owner
    return owners


def _neighbours(index: int, unique: dict[int, str]) -> list[int]:
    above = [other for other in unique if other < index]
    below = [other for other in unique if other > index]
    return above[-1:] + below[:1]


def _is_anothers_helper(index: int, defined: Sequence[Definition], unique: dict[int, str]) -> bool:
    """A namesake that stands among the functions of other exercises, and that one of them uses."""
    name = defined[index].name
    around = {unique[other] for other in _neighbours(index, unique)}
    if unique[index] in around or sum(one.name == name for one in defined) == 1:
        return False
    return any(name in defined[other].text for other in unique if unique[other] in around)


def _by_neighbours(
    index: int, defined: Sequence[Definition], unique: dict[int, str], asked: Asked
) -> str:
    """A name that several exercises ask for goes with the neighbour that it has in a stub."""
    name = defined[index].name
    beside, in_stub_order = set(), set()
    for neighbour in _neighbours(index, unique):
        names = asked[unique[neighbour]]
        between = defined[min(neighbour, index) + 1 : max(neighbour, index)]
        if name in names and all(one.name != name for one in between):
            beside.add(unique[neighbour])
            if (names.index(defined[neighbour].name) < names.index(name)) == (neighbour < index):
                in_stub_order.add(unique[neighbour])
    claims = in_stub_order or beside
    return claims.pop() if len(claims) == 1 else ""
