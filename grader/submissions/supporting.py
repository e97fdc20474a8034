"""Where a student's own modules and data files go, so that their imports work."""

from collections.abc import Collection

from grader.submissions import names
from grader.submissions.collect import Found
from grader.submissions.submission import File


def supporting_files(
    files: list[tuple[Found, File]], answers: list[Found], exercises: Collection[str]
) -> tuple[dict[str, File], list[str]]:
    """The files under their own names, and what the student should know about them.

    One that was taken as an answer for its content is among them, since it may also be imported.
    """
    # Answers move to the top, so whatever stood beside or above them moves there too.
    tops = {answer.folder[:n] for answer in answers for n in range(len(answer.folder) + 1)} | {()}
    reserved = {f"{exercise}.py".casefold() for exercise in exercises}
    wishes = []
    for found, file in files:
        cut = max(n for n in range(len(found.folder) + 1) if found.folder[:n] in tops)
        proper = names.proper_name(found.name)
        # Code may open `data-1.csv` under that very name; it cannot import `helpers-1`.
        for name in {proper, found.name if found.role == "data" else proper}:
            rank = (name != found.name, -cut, found.origin)
            wishes.append((rank, (*found.folder[cut:], name), found, file))

    placed: dict[str, File] = {}
    taken: dict[str, File] = {}  # by lower-case path, as macOS and Windows compare them
    folders: set[str] = set()
    remarks = []
    for (renamed, *_), parts, found, file in sorted(wishes, key=lambda wish: wish[:2]):
        path = "/".join(parts)
        key = path.casefold()
        parents = {"/".join(parts[:n]).casefold() for n in range(1, len(parts))}
        if key in reserved or (key in taken and taken[key].content == file.content):
            continue
        if key in taken:
            if found.role == "code" or not renamed:
                remarks.append(f"{taken[key].origin} was used as {path}, not {file.origin}.")
        elif (
            not names.is_writable(parts)
            or key in folders
            or any(parent in taken or parent in reserved for parent in parents)
        ):
            remarks.append(f"{file.origin} was left out, as its name cannot be used. Rename it.")
        else:
            placed[path] = taken[key] = file
            folders |= parents
            if renamed and found.role == "code":
                remarks.append(f"{file.origin} was read as {path}.")
    return placed, remarks
