"""Ctrl-C that holds. Python drops the exception if it lands in a finalizer, and runs on."""

from __future__ import annotations

import signal
import threading
from types import FrameType

_pressed = False


def remember() -> None:
    """For commands only: a program that calls the API may catch Ctrl-C and go on."""
    in_main_thread = threading.current_thread() is threading.main_thread()
    if in_main_thread and signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, _interrupt)


def stop_if_pressed() -> None:
    if _pressed:
        raise KeyboardInterrupt


def _interrupt(number: int, frame: FrameType | None) -> None:
    global _pressed
    _pressed = True
    raise KeyboardInterrupt
