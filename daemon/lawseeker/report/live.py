"""What the dashboard shows now. A view has a version, so that an open page costs little while nothing changes."""

import functools
import threading
import zlib
from collections.abc import Callable
from typing import NamedTuple
from urllib.parse import urlencode

import msgspec

from lawseeker.report.document import report_html
from lawseeker.report.listing import live_listing
from lawseeker.report.mirror import Mirror
from lawseeker.report.pages import render
from lawseeker_client import Client

_MIRRORS = 4  # studies whose trials stay in memory


class Place(msgspec.Struct, frozen=True, omit_defaults=True):
    """The query of a page's address."""

    study: str | None = None
    output: str | None = None
    through_next: bool = False
    state: str | None = None
    page: int = 1

    def link(self, **changes: object) -> str:
        return "?" + urlencode(msgspec.to_builtins(msgspec.structs.replace(self, **changes)))


class View(NamedTuple):
    version: str
    draw: Callable[[], str]


class Live:
    """Safe to share between threads."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._mirror = functools.lru_cache(_MIRRORS)(lambda name: (threading.Lock(), Mirror(client, name)))

    def view(self, place: Place) -> View:
        if place.study is None:
            studies = self._client.studies(archived=True)
            studies.sort(key=lambda status: (status.state == "archived", status.study.casefold()))
            return View(_version(studies), lambda: render("studies.html", studies=studies, place=Place()))
        status = self._client.study(place.study).status(wait=False)
        return View(_version(status), lambda: self._draw_study(place))

    def report(self, study: str) -> str:
        lock, mirror = self._mirror(study)
        with lock:
            return report_html(mirror.look())

    def _draw_study(self, place: Place) -> str:
        lock, mirror = self._mirror(place.study)
        with lock:
            subject = mirror.look([place.output])
            listing = live_listing(subject, place.state, place.page)
            return render("study.html", subject=subject, listing=listing, place=place)


def _version(state: object) -> str:
    return str(zlib.crc32(msgspec.msgpack.encode(state)))
