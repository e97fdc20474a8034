"""Starting the server, its log, and its end."""

import contextlib
import logging
import re
import socket
import sys
import threading
import time
from collections.abc import Callable, Iterator
from typing import Any
from urllib.parse import urlsplit

from flask import Flask
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.server import create_server

from grader.desk.app import Desk
from grader.desk.server import keeping_views
from grader.errors import GraderError
from grader.gradebook import folder
from grader.reports.plain import loggable
from grader.server.app import application
from grader.server.books import Books
from grader.server.course import ServedCourse
from grader.server.limits import MAX_UPLOAD
from grader.server.lti.sending import Sender
from grader.server.marker import Setup
from grader.server.queue import Queue
from grader.server.state import Server
from grader.server.store import Store
from grader.server.students import RECEIVED

log = logging.getLogger(__name__)

THREADS = 24
CONNECTIONS = 900  # Linux lets a process have 1,024 files open, unless it is told otherwise


def serve(setup: Setup, host: str, port: int, url: str, announce: Callable[[str], None]) -> None:
    """Until it is interrupted."""
    _start_log()
    sys.setswitchinterval(0.001)  # so that a request hardly waits for the views' thread
    with _listening(host, port) as listener:
        url = url or f"http://127.0.0.1:{listener.getsockname()[1]}"
        with running(setup, url) as app:
            server: Any = create_server(
                app,
                sockets=[listener],
                threads=THREADS,
                connection_limit=CONNECTIONS,
                backlog=2048,
                asyncore_use_poll=True,
                max_request_body_size=2 * MAX_UPLOAD,  # up to here, the refusal is in our words
                url_scheme=urlsplit(url).scheme,  # or a redirect would send a link over HTTP
                url_prefix=urlsplit(url).path,
                ident="statgrade",
            )
            server.channel_class = _Channel
            announce(url)
            server.run()


@contextlib.contextmanager
def running(setup: Setup, url: str) -> Iterator[Flask]:
    """The application, with all that works behind it."""
    root, changed = setup.results, threading.Event()
    with folder.server_lock(root):
        books, store, desk = Books(root), Store(root), Desk(root, changed.set)
        queue = Queue(books, desk.note_change)
        course = ServedCourse(setup, books, queue, desk.note_change)
        with course.followed(), keeping_views(desk, changed, log.error, lambda: len(queue) > 0):
            server = Server(url, books, store, queue, course, desk.note_change)
            sender = Sender(server)
            with sender.sending():
                yield application(server, desk, sender)


def _listening(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except OSError as error:
        raise GraderError(
            f"Port {port} cannot be used ({error.strerror}). Choose another with --port."
        ) from None


class _Parser(HTTPRequestParser):
    """A hand-in's time is that of its last byte, however long it then waits for a thread."""

    def received(self, data: bytes) -> int:
        consumed = super().received(data)
        headers: Any = self.headers
        headers[RECEIVED.upper().replace("-", "_")] = repr(time.time())
        return consumed


class _Channel(HTTPChannel):
    parser_class = _Parser


class _Discreet(logging.Formatter):
    """A library's message may quote an address."""

    def format(self, record: logging.LogRecord) -> str:
        return loggable(re.sub(r"/u/[\w-]{20,}", "/u/KEY", super().format(record)))


def _start_log() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Discreet("%(asctime)s %(message)s", "%Y-%m-%d %H:%M:%S"))
    logging.basicConfig(level=logging.WARNING, handlers=[handler])
    logging.getLogger("grader").setLevel(logging.INFO)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
