"""Each assignment's site, made when it is first asked for, once for each deal of its variants."""

import logging
import shutil
import threading
from concurrent.futures import Future, wait
from pathlib import Path

from werkzeug.exceptions import ServiceUnavailable

from grader.authoring.site import Assets, assets_for
from grader.digest import digest
from grader.errors import GraderError
from grader.server.marker import Built, Marker, SiteOrder

log = logging.getLogger(__name__)

PATIENCE = 20  # seconds
MOST_WAITING = 4  # requests, each of which takes up a thread
NO_EDITOR = Assets({}, [], [])


class Sites:
    """Those of one version of the course."""

    def __init__(self, marker: Marker, folder: Path) -> None:
        self._marker, self._folder = marker, folder
        self.trouble: dict[str, str] = {}  # for staff, by what it is about
        self._turn = threading.Lock()
        self._waiting = threading.Semaphore(MOST_WAITING)
        self._assets: Future[Assets] | None = None
        self._built: dict[Path, Future[str]] = {}

    def assets(self) -> "Future[Assets]":
        """The first call begins to make them, which takes minutes on a new machine."""
        with self._turn:
            if self._assets is None:
                self._assets = Future()
                threading.Thread(target=self._make, args=(self._assets,), daemon=True).start()
            return self._assets

    def folder(self, exercises: tuple[str, ...], variants: dict[str, int]) -> Path | None:
        """None while it is being made. Without Python for the browser, it has no editor."""
        assets = self.assets().result() if self._is_done(self.assets()) else NO_EDITOR
        out = self._folder / digest(exercises, variants, assets.archives)[:20]
        with self._turn:
            is_new = out not in self._built
            built = self._built.setdefault(out, Future())
        if is_new:
            self._marker.send(SiteOrder(exercises, variants, assets, out))
        if not self._is_done(built):
            return None
        if built.result():
            self.trouble[", ".join(exercises)] = f"Students cannot open this. {built.result()}"
            raise ServiceUnavailable("This assignment cannot be opened yet. Staff can see why.")
        return out

    def hear(self, built: Built) -> None:
        if built.trouble:
            log.error("An assignment cannot be shown to students. %s", built.trouble)
        self._built[built.out].set_result(built.trouble)

    def remove(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

    def _is_done(self, future: "Future[Assets] | Future[str]") -> bool:
        if not future.done() and self._waiting.acquire(blocking=False):
            wait([future], PATIENCE)  # type: ignore[misc]
            self._waiting.release()
        return future.done()

    def _make(self, future: "Future[Assets]") -> None:
        course = self._marker.catalogue.course
        try:
            future.set_result(assets_for(course, course.exercises))
        except (GraderError, OSError) as error:
            self.trouble["The editor"] = f"Students can only upload their work. {error}"
            log.warning("Students can only upload their work. %s", error)
            future.set_result(NO_EDITOR)
