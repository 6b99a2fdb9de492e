"""The client's commands, and those that need the full install. To add one, give it a line here.

`--help` imports every command's module, so each imports the engine inside its function.
"""

from lawseeker_client.cli import SECTIONS
from lawseeker_client.cli.group import Commands

main = Commands(
    {
        "To start with": {
            "demo": "lawseeker.cli.demo:demo",
            "fit": "lawseeker.cli.fit:fit",
            "serve": "lawseeker.cli.daemon:serve",
        },
        **SECTIONS,
        "Studies": {**SECTIONS["Studies"], "catalogue": "lawseeker.cli.fit:catalogue"},
        "Results": {
            **SECTIONS["Results"],
            "report": "lawseeker.cli.pages:report",
            "dashboard": "lawseeker.cli.pages:dashboard",
        },
        "The daemon": {
            **SECTIONS["The daemon"],
            "keys": "lawseeker.cli.daemon:keys",
            "backup": "lawseeker.cli.daemon:backup",
        },
    },
    "lawseeker",
)
