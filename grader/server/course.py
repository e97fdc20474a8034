"""The course that is being served. An edit takes effect while the server runs."""

import contextlib
import logging
import os
import shutil
import threading
from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path

from grader.course import masters
from grader.errors import GraderError
from grader.gradebook.state import USUAL_OVERRIDES, LastRun
from grader.server.books import Books
from grader.server.marker import Built, Catalogue, Judged, Marker, Room, Setup
from grader.server.queue import Queue
from grader.server.sites import Sites

log = logging.getLogger(__name__)

TICK = 1  # seconds between two looks at the course's files
SITES = ".sites"


class ServedCourse:
    def __init__(
        self, setup: Setup, books: Books, queue: Queue, on_change: Callable[[], None]
    ) -> None:
        self._on_change = on_change
        self._setup, self._books, self._queue = setup, books, queue
        self._versions = count()
        self.trouble = ""  # why the course is served as it was before its last edit
        shutil.rmtree(setup.results / SITES, ignore_errors=True)
        self._files = self._stamps()
        with books.open() as gradebook:
            _, self._position = gradebook.changed_since({}, ["people"])
        self._use(Marker(setup))

    @property
    def catalogue(self) -> Catalogue:
        return self._marker.catalogue

    @property
    def is_marking(self) -> bool:
        return self._marker.is_alive

    @contextlib.contextmanager
    def followed(self) -> Iterator[None]:
        stopping = threading.Event()
        thread = threading.Thread(target=self._follow, args=(stopping,), daemon=True)
        thread.start()
        try:
            yield
        finally:
            stopping.set()
            thread.join()
            self._marker.stop()
            self.sites.remove()

    def _use(self, marker: Marker) -> None:
        self._marker = marker
        if marker.catalogue.trouble:
            log.error("No change to the overrides is in force. %s", marker.catalogue.trouble)
        self.sites = Sites(marker, self._setup.results / SITES / str(next(self._versions)))
        self._queue.use(marker)
        self._on_change()
        threading.Thread(target=self._listen, args=(marker, self.sites), daemon=True).start()

    def _listen(self, marker: Marker, sites: Sites) -> None:
        for news in marker.news():
            if isinstance(news, Judged):
                self._queue.keep(marker, news)
            elif isinstance(news, Room):
                self._queue.make_room(marker, news.jobs)
            elif isinstance(news, Built):
                sites.hear(news)
            else:
                log.error("Marking has stopped, and will be started again. %s", news)

    def _follow(self, stopping: threading.Event) -> None:
        """An edit is taken once the files have been still for a tick."""
        before = self._files
        while not stopping.wait(TICK):
            try:
                self._queue.follow_decisions()
                with self._books.open() as gradebook:
                    newcomers, self._position = gradebook.changed_since(self._position, ["people"])
                if newcomers and self.catalogue.trouble:  # a row may have been waiting for one
                    self._files = {}
                files = self._stamps()
                if files == before and (files != self._files or not self.is_marking):
                    self._files = files
                    self._load()
                before = files
            except (GraderError, OSError) as error:
                log.error("The course cannot be looked at. %s", error)
                stopping.wait(10 * TICK)

    def _load(self) -> None:
        old, sites = self._marker, self.sites
        try:
            self._use(Marker(self._setup))
        except GraderError as error:
            if self.trouble != str(error):
                log.error("The course is served as it was before. %s", error)
            self.trouble = str(error)
            return
        self.trouble = ""
        log.info("The course has been read again, and what it affects is being regraded.")
        old.stop()
        sites.remove()

    def _stamps(self) -> dict[str, tuple[int, int]]:
        """The time and the size of each file that marks or pages are made from."""
        root, results = self._setup.course, self._setup.results
        with self._books.open() as gradebook:
            sources = gradebook.state(LastRun).sources.values()
        paths = {results / USUAL_OVERRIDES, *(one.location.find(results) for one in sources)}
        paths |= {*root.glob("*.py"), *(link.master for link in masters.links(root))}
        names = [str(path) for path in paths if path]
        for part in ("exercises", "solutions"):
            names += _files_under(root / part)
        stamps = {}
        for name in names:
            with contextlib.suppress(FileNotFoundError):
                status = os.stat(name)  # noqa: PTH116 (a Path costs more than the look)
                stamps[name] = (status.st_mtime_ns, status.st_size)
        return stamps


def _files_under(root: Path) -> Iterator[str]:
    for folder, folders, files in os.walk(root):
        folders[:] = [name for name in folders if not name.startswith((".", "__"))]
        yield from (f"{folder}/{name}" for name in files if not name.startswith("."))
