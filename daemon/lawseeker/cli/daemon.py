"""Commands for whoever looks after the daemon."""

import time
from pathlib import Path
from typing import Any

import click

from lawseeker.server.config import Config
from lawseeker.server.keyring import Keyring
from lawseeker_client.cli.options import NEW_FILE, POSITIVE, Result, prints_result
from lawseeker_client.cli.progress import COMPILING
from lawseeker_client.cli.terminal import say, show_table
from lawseeker_client.protocol import DEFAULT_ADDRESS

_DEFAULT = Config()
_data_option = click.option(
    "--data", type=click.Path(file_okay=False, path_type=Path), default=_DEFAULT.data, help="Where studies are kept."
)


@click.command()
@_data_option
@click.option("--bind", metavar="ADDRESS", default=_DEFAULT.bind, help="Where to listen. The port * picks a free one.")
@click.option("--workers", type=click.IntRange(1), help="Processes that search.  [default: all cores but one, up to 4]")
@click.option("--scheduler", metavar="ADDRESS", help="Search on this Dask cluster.")
@click.option("--open", is_flag=True, help="Ask for no key, on loopback only. Any user of this computer can connect.")
@click.option(
    "--worker-timeout",
    type=POSITIVE,
    default=_DEFAULT.worker_timeout,
    metavar="SECONDS",
    help="Replace a worker that is this late.",
)
def serve(**options: Any) -> None:
    """Run the daemon, until Ctrl-C.

    \b
    Examples:
      lawseeker serve
      lawseeker serve --data ~/studies --bind tcp://0.0.0.0:5577 --workers 4
    """
    from lawseeker.server import daemon

    config = Config(**options)

    def announce(address: str) -> None:
        local = address.replace("0.0.0.0", "127.0.0.1")
        flag = f" --address {local}" * (local != DEFAULT_ADDRESS)
        say(f"Lawseeker is serving at {address}", bold=True)
        say(f"Its studies are in {config.data}. {COMPILING}")
        say(f"Next, in another terminal: lawseeker create first --variable x=0:10{flag}")

    daemon.serve(config, announce)


@click.command()
@click.argument("file", type=NEW_FILE)
@_data_option
@prints_result
def backup(file: Path, data: Path) -> Result:
    """Copy all studies to one file, also while the daemon runs.

    Example: lawseeker backup /mnt/archive/monday.sqlite
    """
    from lawseeker.study import database

    database.backup(data, file)
    return Result.saying({"file": str(file), "bytes": file.stat().st_size}, f"Copied the studies in {data} to {file}.")


@click.group()
def keys() -> None:
    """Let other machines use this user's daemon.

    Example: lawseeker keys add robot --address tcp://lab-server:5577
    """


@keys.command()
@click.argument("name")
@click.option("--output", type=NEW_FILE, help="The key file to write.  [default: NAME.key]")
@click.option("--address", metavar="ADDRESS", help="Where that machine finds the daemon; kept in the file.")
@prints_result
def add(name: str, output: Path | None, address: str | None) -> Result:
    """Make a key, and write the one file that its machine needs.

    Example: lawseeker keys add robot --address tcp://lab-server:5577
    """
    file = output or Path(f"{name}.key")
    Keyring().add(name, file, address)
    advice = "Move it to the other machine, keep it private, and set LAWSEEKER_KEY_FILE there to its path."
    return Result.saying({"name": name, "file": str(file)}, f"Wrote {file}. {advice}")


@keys.command("list")
@prints_result
def list_keys() -> Result:
    """List the keys that are let in.

    Example: lawseeker keys list
    """
    entries = Keyring().entries()
    rows = [
        (key.name, time.strftime("%Y-%m-%d %H:%M", time.localtime(key.added_at)), key.public_key) for key in entries
    ]
    return Result(entries, lambda: show_table(("name", "added", "public key"), rows))


@keys.command()
@click.argument("name")
@prints_result
def revoke(name: str) -> Result:
    """Shut a key out.

    Example: lawseeker keys revoke robot
    """
    Keyring().revoke(name)
    return Result.saying({"name": name}, f"Revoked the key {name}.")
