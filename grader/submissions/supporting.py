"""A student's own modules and data files, laid out as they had them."""

from collections.abc import Collection

from grader.digest import digest
from grader.submissions import names
from grader.submissions.collect import Found
from grader.submissions.submission import File


def supporting_files(
    files: list[tuple[Found, File]], answers: list[Found], exercises: Collection[str]
) -> tuple[dict[str, File], list[str]]:
    """The files under their own names, and what the student should know about them.

    One that was taken as an answer for its content is among them, since it may also be imported.
    """
    exercise_files = {f"{exercise}.py".casefold() for exercise in exercises}
    # The top holds each exercise's chosen file, and no namesake may come before it in an import.
    searched = {answer.folder[:n] for answer in answers for n in range(len(answer.folder) + 1)}
    searched.add(())
    wishes = []
    for found, file in files:
        proper = names.proper_name(found.name)
        # Code may open `data-1.csv` under that very name; it cannot import `helpers-1`.
        for name in {proper, found.name if found.role == "data" else proper}:
            is_rival = (
                name.casefold() in exercise_files
                and found.folder in searched
                and found not in answers
            )
            if not is_rival:
                wishes.append(
                    ((name != found.name, found.origin), (*usable(found.folder), name), found, file)
                )

    placed: dict[str, File] = {}
    taken: dict[str, File] = {}  # by lower-case path, as macOS and Windows compare them
    folders: set[str] = set()
    remarks = []
    for (renamed, *_), parts, found, file in sorted(wishes, key=lambda wish: wish[:2]):
        path = "/".join(parts)
        key = path.casefold()
        parents = {"/".join(parts[:n]).casefold() for n in range(1, len(parts))}
        if key in exercise_files or (key in taken and taken[key].content == file.content):
            continue
        if key in taken:
            if found.role == "code" or not renamed:
                remarks.append(f"{taken[key].origin} was used as {path}, not {file.origin}.")
        elif (
            not names.is_writable(parts)
            or key in folders
            or any(parent in taken or parent in exercise_files for parent in parents)
        ):
            remarks.append(f"{file.origin} was left out, as its name cannot be used. Rename it.")
        else:
            placed[path] = taken[key] = file
            folders |= parents
            if renamed and found.role == "code":
                remarks.append(f"{file.origin} was read as {path}.")
    return placed, remarks


def usable(folder: tuple[str, ...]) -> tuple[str, ...]:
    """The folder, under other names where its own cannot be written on every system."""
    room = 100 // max(len(folder), 1)
    return tuple(
        part
        if names.is_writable((part,)) and len(part.encode()) <= max(room, 20)
        else digest(part)[:4]
        for part in folder
    )
