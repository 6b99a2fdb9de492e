"""`lawseeker dashboard` and `lawseeker report`."""

import contextlib
import os
import threading
import webbrowser
from pathlib import Path
from typing import Any

import click

from lawseeker_client.blocking import Client
from lawseeker_client.cli.options import address_option, json_option, key_file_option, wait_option, with_client
from lawseeker_client.cli.progress import COMPILING, WAITING, Progress
from lawseeker_client.cli.terminal import remark, say, show_json

_SIGNATURE = b'<meta name="generator" content="Lawseeker">'
_PATIENCE = 2.0  # seconds of silence from the daemon before the page says so


class _ReportFile(click.Path):
    """Checked before the work that leads to the report. An earlier report is the only file that it replaces."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Path:
        path = Path(os.fsdecode(super().convert(value, param, ctx)))
        if path.is_file():
            with path.open("rb") as stream:
                if (start := stream.read(1000)) and _SIGNATURE not in start:
                    self.fail(f"{path} exists and is not a report. Choose another name.", param, ctx)
        elif not (path.parent.is_dir() and os.access(path.parent, os.W_OK)):
            self.fail(f"cannot write {path}: its folder is missing or read-only", param, ctx)
        return path


REPORT_FILE = _ReportFile(dir_okay=False, writable=True)


@click.command()
@click.argument("name", metavar="STUDY")
@click.option("--output", type=REPORT_FILE, required=True, metavar="FILE.html", help="An earlier report is replaced.")
@wait_option
@with_client
@json_option
def report(client: Client, name: str, output: Path, wait: bool, as_json: bool) -> None:
    """Write a study's plots, data and settings as one HTML file.

    Example: lawseeker report kinetics --output kinetics.html
    """
    with Progress(WAITING):
        client.study(name).status(wait=wait)
    with Progress("Drawing the report", excuse=COMPILING):
        from lawseeker.report.document import write_report
        from lawseeker.report.mirror import Mirror

        write_report(output, Mirror(client, name).look())
    if as_json:
        show_json({"study": name, "file": str(output)})
    else:
        say(f"Wrote {output}.")


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="On 127.0.0.1. With 0, any that is free.")
@click.option("--open", "opens", is_flag=True, help="Open the page in your browser.")
@address_option
@key_file_option
def dashboard(port: int, opens: bool, address: str | None, key_file: str | None) -> None:
    """Watch the studies in a browser, as labels arrive.

    The page only reads. It is served to this computer alone, at an address with a secret token.

    Example: lawseeker dashboard --open
    """
    with Progress("Starting the dashboard", excuse=COMPILING):
        from lawseeker.report.dashboard import Dashboard

        client = Client(address, key_file=key_file, timeout=_PATIENCE, retry_seconds=_PATIENCE)
        try:
            server = Dashboard(client, port)
        except OSError as error:
            raise click.ClickException(f"cannot use port {port}: {os.strerror(error.errno or 0)}") from error
    say(server.url)
    remark(f"Open that address to watch the daemon at {client.address}. Ctrl-C stops the dashboard.")
    if opens:
        threading.Thread(target=webbrowser.open, args=[server.url], daemon=True).start()  # it may wait for the page
    with client, contextlib.suppress(KeyboardInterrupt):
        server.run()
