"""Work in a second process, which starts with all that this one has read."""

from __future__ import annotations

import contextlib
import multiprocessing
import signal
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from ..errors import MxbenchError

Result = TypeVar("Result")


@contextlib.contextmanager
def meanwhile(work: Callable[[], Result]) -> Iterator[Callable[[], Result]]:
    """Does the work in a second process. What it gives waits for the result, or the error."""
    receiver, sender = multiprocessing.Pipe(duplex=False)

    def send() -> None:
        receiver.close()
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # The first process ends this one.
        with contextlib.suppress(BrokenPipeError):
            try:
                sender.send(work())
            except (MxbenchError, OSError) as error:
                sender.send(error)

    def wait() -> Any:
        try:
            result = receiver.recv()
        except EOFError:
            raise MxbenchError("The process that writes the site ended early.") from None
        if isinstance(result, Exception):
            raise result
        return result

    process = multiprocessing.get_context("fork").Process(target=send)
    process.start()
    sender.close()
    try:
        yield wait
    finally:
        process.kill()
        process.join()
