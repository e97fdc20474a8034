"""Serving the desk on this machine alone, and keeping the folder's views up to date meanwhile."""

import contextlib
import logging
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from waitress.server import create_server

from grader.desk.app import MAX_REQUEST, Desk
from grader.desk.local import local_app
from grader.errors import GraderError
from grader.gradebook import folder

PAUSE = 0.3  # seconds, in which further saves share one rewriting of the views


def serve(
    root: Path,
    port: int,
    announce: Callable[[str], None],
    warn: Callable[[str], None],
    earlier: Sequence[Path] = (),
) -> None:
    """Until it is interrupted."""
    folder.require_results(root)
    folder.require_sound(root)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    sys.setswitchinterval(0.0005)  # so that a request hardly waits for the views' thread
    changed = threading.Event()
    desk = Desk(root, changed.set, earlier)
    app, base = local_app(desk)
    try:
        server: Any = create_server(
            app, host="127.0.0.1", port=port, max_request_body_size=MAX_REQUEST
        )
    except OSError as error:
        raise GraderError(
            f"Port {port} cannot be used ({error.strerror}). Choose another with --port."
        ) from None
    with desk.gradebook():
        changed.set()  # an earlier desk may have been killed before it wrote them
    with keeping_views(desk, changed, warn):
        announce(f"http://127.0.0.1:{server.effective_port}{base}/")
        server.run()


@contextlib.contextmanager
def keeping_views(
    desk: Desk,
    changed: threading.Event,
    warn: Callable[[str], None],
    is_busy: Callable[[], bool] = bool,
) -> Iterator[None]:
    """They wait for as long as anything more urgent `is_busy`."""
    stopping = threading.Event()

    def keep() -> None:
        pause = PAUSE
        while changed.is_set() or not stopping.is_set():
            if changed.wait(PAUSE):
                while not stopping.wait(pause) and is_busy():
                    continue
                changed.clear()
                start = time.thread_time()
                try:
                    desk.refresh_views()
                except (GraderError, OSError) as error:
                    warn(f"The marks are saved, but the reports could not be rewritten. {error}")
                # A large class is rewritten less often, which leaves the time to the marker.
                pause = max(PAUSE, 3 * (time.thread_time() - start))

    thread = threading.Thread(target=keep, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stopping.set()
        thread.join()
