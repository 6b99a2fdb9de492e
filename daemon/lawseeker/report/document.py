"""The report: one HTML file with no script, which needs nothing beside it."""

import base64
import hashlib
import io
import json
from datetime import datetime
from pathlib import Path

from markupsafe import Markup

from lawseeker.report.listing import report_listing
from lawseeker.report.pages import render, static_text
from lawseeker.report.subject import Subject
from lawseeker_client.files.writer import write_separated


def report_html(subject: Subject) -> str:
    style, data = static_text("style.css"), io.StringIO()
    write_separated(data, subject.rows())
    return render(
        "report.html",
        subject=subject,
        listing=report_listing(subject),
        style=Markup(style),
        style_hash=_base64(hashlib.sha256(style.encode()).digest()),
        data=Markup(_base64(data.getvalue().encode("utf-8-sig"))),
        settings=_base64(json.dumps(subject.settings, indent=2).encode()),
        written=f"{datetime.now().astimezone():%Y-%m-%d %H:%M (UTC%z)}",
    )


def write_report(path: Path, subject: Subject) -> None:
    path.write_text(report_html(subject), "utf-8", newline="\n")


def _base64(content: bytes) -> str:
    return base64.b64encode(content).decode()
