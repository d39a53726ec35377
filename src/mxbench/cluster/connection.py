"""A connection to a Dask scheduler: which workers it has, and a call on one of them."""

from __future__ import annotations

import contextlib
import functools
import logging
import pickle
import threading
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from typing import Any, ParamSpec, TypeVar

from ..errors import BuildError, UsageError

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

CONNECT_SECONDS = 10.0
_POLL_SECONDS, _FETCH_SECONDS = 0.5, 60.0


class WorkerLost(Exception):
    pass


class SchedulerLost(BuildError):
    pass


@contextlib.contextmanager
def connect(address: str) -> Iterator[Cluster]:
    # Given no address, Dask would start a cluster of its own.
    if not address.strip():
        raise UsageError("The scheduler's address is empty; give one such as tcp://HOST:8786")
    try:
        from distributed import Client
    except ImportError:
        raise BuildError(
            "--scheduler needs Dask. In mxbench's folder, install it with `pip install '.[dask]'`."
        ) from None
    with _without_dasks_log():
        try:
            client = Client(address.strip(), timeout=CONNECT_SECONDS, set_as_default=False)
        except (ValueError, TypeError) as error:
            raise UsageError(
                f"Can't use the scheduler's address {address!r} ({error}). "
                "Give one such as tcp://HOST:8786."
            ) from None
        except Exception as error:  # Dask's errors share no base class
            raise BuildError(f"Could not reach a Dask scheduler at {address}: {error}") from None
        try:
            yield Cluster(address, client)
        finally:
            with contextlib.suppress(OSError):
                client.close(timeout=CONNECT_SECONDS)


class Cluster:
    """Any thread may use it."""

    def __init__(self, address: str, client: Any) -> None:
        self.address = address
        self._client = client
        self._given_up = threading.Event()

    def workers(self) -> list[str]:
        try:
            return sorted(self._client.nthreads())
        except Exception:  # which one depends on how far the client has got in closing
            raise self._scheduler_lost() from None

    def call(
        self,
        worker: str,
        function: Callable[Arguments, Result],
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Result:
        """Gives the result, or raises what the function raised there."""
        from distributed import KilledWorker

        self._end_if_given_up()
        sealed = pickle.dumps(_Call(functools.partial(function, *args, **kwargs)))
        try:
            future = self._client.submit(pickle.loads, sealed, workers=[worker], pure=False)
        except Exception:
            raise self._scheduler_lost() from None
        try:
            result: Result = self._wait_for(future, worker)
        except KilledWorker:
            raise WorkerLost from None
        except CancelledError:
            raise self._scheduler_lost() from None
        finally:
            future.release()
        return result

    def listen(self, hear: Callable[[str], None]) -> str:
        """A new topic. What workers log under it goes to `hear`, in a thread of Dask's."""
        topic = f"mxbench-{uuid.uuid4().hex}"
        self._client.subscribe_topic(topic, lambda event: hear(event[1]))
        return topic

    def give_up(self) -> None:
        """End the calls of all threads."""
        self._given_up.set()

    def _wait_for(self, future: Any, worker: str) -> Any:
        # Dask would wait for ever for a lost worker to come back.
        while True:
            error = None
            with contextlib.suppress(TimeoutError):
                error = future.exception(timeout=_POLL_SECONDS)
                if future.status != "error":
                    return future.result(timeout=_FETCH_SECONDS)
            if error:
                raise error
            self._end_if_given_up()
            if worker not in self.workers():
                raise WorkerLost

    def _end_if_given_up(self) -> None:
        if self._given_up.is_set():
            raise CancelledError

    def _scheduler_lost(self) -> SchedulerLost:
        return SchedulerLost(f"Lost the Dask scheduler at {self.address}")


class _Call:
    """Unpickling makes the call. The scheduler then sees only bytes, and needs no mxbench."""

    def __init__(self, function: Callable[[], Any]) -> None:
        self._function = function

    def __reduce__(self) -> tuple[Any, ...]:
        return self._function, ()


@contextlib.contextmanager
def _without_dasks_log() -> Iterator[None]:
    """It holds a traceback for each lost connection, which we report in a line."""
    with contextlib.ExitStack() as restore:
        for logger in map(logging.getLogger, ("distributed", "distributed.client")):
            restore.callback(logger.setLevel, logger.level)
            logger.setLevel(logging.CRITICAL)
        yield
