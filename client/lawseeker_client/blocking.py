"""The blocking client: the asynchronous one with a poll that blocks, so that its coroutines need no event loop."""

import functools
import os
from collections.abc import Callable, Coroutine, Mapping
from typing import Any, Concatenate, Self

import zmq

from lawseeker_client.client import RETRY_SECONDS, TIMEOUT, AsyncClient
from lawseeker_client.link import Sockets
from lawseeker_client.study import AsyncStudy


def _finish[Result](coroutine: Coroutine[Any, Any, Result]) -> Result:
    try:
        coroutine.send(None)
    except StopIteration as finished:
        result: Result = finished.value
        return result
    raise RuntimeError("a blocking call tried to suspend")


def _blocking[**Arguments, Result](
    method: Callable[Concatenate[Any, Arguments], Coroutine[Any, Any, Result]],
) -> Callable[Concatenate[Any, Arguments], Result]:
    @functools.wraps(method)
    def call(self: Any, /, *arguments: Arguments.args, **options: Arguments.kwargs) -> Result:
        return _finish(method(self._inner, *arguments, **options))

    return call


class _NeverSuspending(AsyncClient):
    @staticmethod
    async def _poll(sockets: Sockets, milliseconds: int) -> Sockets:
        return zmq.zmq_poll(sockets, milliseconds)


class Study:
    """Calls with `wait` first wait for the round that covers the labels told so far, unless it is False."""

    def __init__(self, inner: AsyncStudy) -> None:
        self._inner = inner
        self.name = inner.name

    def __repr__(self) -> str:
        return f"<Study {self.name!r}>"

    @property
    def definition(self) -> dict[str, Any]:
        """The variables and every option, as of the last open or update."""
        return self._inner.definition

    ask = _blocking(AsyncStudy.ask)
    ask_batch = _blocking(AsyncStudy.ask_batch)
    ask_from = _blocking(AsyncStudy.ask_from)
    offer = _blocking(AsyncStudy.offer)
    tell = _blocking(AsyncStudy.tell)
    observe = _blocking(AsyncStudy.observe)
    tell_many = _blocking(AsyncStudy.tell_many)
    amend = _blocking(AsyncStudy.amend)
    amend_tagged = _blocking(AsyncStudy.amend_tagged)
    retract = _blocking(AsyncStudy.retract)
    retract_tagged = _blocking(AsyncStudy.retract_tagged)
    fail = _blocking(AsyncStudy.fail)
    best = _blocking(AsyncStudy.best)
    models = _blocking(AsyncStudy.models)
    status = _blocking(AsyncStudy.status)
    overview = _blocking(AsyncStudy.overview)
    predict = _blocking(AsyncStudy.predict)
    optimum = _blocking(AsyncStudy.optimum)
    exports = _blocking(AsyncStudy.exports)
    trials = _blocking(AsyncStudy.trials)
    history = _blocking(AsyncStudy.history)
    update = _blocking(AsyncStudy.update)
    guess = _blocking(AsyncStudy.guess)
    pause = _blocking(AsyncStudy.pause)
    resume = _blocking(AsyncStudy.resume)
    archive = _blocking(AsyncStudy.archive)


class Client:
    """A connection to a daemon, which threads may share. `AsyncClient` describes the arguments."""

    def __init__(
        self,
        address: str | None = None,
        *,
        key_file: str | os.PathLike[str] | None = None,
        timeout: float = TIMEOUT,
        retry_seconds: float = RETRY_SECONDS,
    ) -> None:
        self._inner = _NeverSuspending(address, key_file=key_file, timeout=timeout, retry_seconds=retry_seconds)
        self.address = self._inner.address

    def create_study(self, name: str, variables: Mapping[str, Any], **options: Any) -> Study:
        """Create a study, or resume the one of that name if its definition is the same."""
        return Study(_finish(self._inner.create_study(name, variables, **options)))

    def study(self, name: str) -> Study:
        return Study(_finish(self._inner.study(name)))

    studies = _blocking(AsyncClient.studies)
    catalogue = _blocking(AsyncClient.catalogue)
    health = _blocking(AsyncClient.health)

    def close(self) -> None:
        self._inner.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
