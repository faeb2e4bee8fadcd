"""Puts the server together and runs it on standard input and output."""

import logging
import os
import signal
import sys

from cwplang.lsp.requests import REQUESTS
from cwplang.lsp.server import NOTIFICATIONS, Declined, Server

_FRAMES = 12_000


def serve(budget: float) -> bool:
    """Whether the editor said goodbye."""
    # The protocol gets standard output to itself. Whatever a solver prints goes to the editor's log.
    output = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    # pygls would answer Ctrl-C by waiting for its next line of input.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # Elaboration raises the limit while it runs, and one thread must not lower it again under another.
    sys.setrecursionlimit(max(sys.getrecursionlimit(), _FRAMES))
    log = logging.StreamHandler()
    log.addFilter(lambda record: not (record.exc_info and isinstance(record.exc_info[1], Declined)))
    logging.basicConfig(level=logging.ERROR, handlers=[log])

    server = Server(budget)
    for method, notified in NOTIFICATIONS.items():
        server.feature(method)(notified)
    for method, (requested, options) in REQUESTS.items():
        server.feature(method, options)(requested)
    server.start_io(sys.stdin.buffer, output)
    return server.was_shut_down
