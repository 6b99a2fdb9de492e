import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from lawseeker.cli import main


class Cli:
    """Runs commands, and checks their exit code."""

    def __call__(self, *words, code=0, typed=None):
        """In this process, which saves an interpreter's start for each of many calls."""
        result = CliRunner().invoke(main, list(map(str, words)), input=typed, catch_exceptions=False)
        assert result.exit_code == code, result.output
        return result

    def json(self, *words):
        return json.loads(self(*words, "--json").stdout)

    def line(self, *words):
        return [sys.executable, "-m", "lawseeker", *map(str, words)]

    def process(self, *words, code=0):
        result = subprocess.run(self.line(*words), capture_output=True, text=True, timeout=280)
        assert result.returncode == code, result.stderr
        return result


@pytest.fixture
def cli():
    return Cli()


@pytest.fixture
def make_study(client, name):
    """Makes a study whose rounds are as short as can be, for tests that need no right formula."""

    def make(variables=None, suffix="", **options):
        variables = variables or {"T": {"low": 300, "high": 400, "unit": "K"}, "c": (0.1, 2)}
        return client.create_study(name + suffix, variables, **{"round_seconds": 0.02, "idle_seconds": 0} | options)

    return make
