"""Every fault that the tests can inject, where `make test`, whose build it needs, tries a few."""

import os
import subprocess
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from bench.command import ROOT, Bench
from bench.table import table


def rows_of(report: Path) -> Iterator[list[object]]:
    """A test that injects faults records how many."""
    for case in ElementTree.parse(report).iter("testcase"):
        count = case.find(".//property[@name='faults']")
        if count is not None:
            failed = case.find("failure") is not None or case.find("error") is not None
            yield [f"`{case.get('name')}`", count.get("value"), "**failed**" if failed else "all survived"]


def tables(bench: Bench) -> Iterator[str]:
    reports = bench.work / "command.xml", bench.work / "cache.xml"
    commands = (
        [
            ROOT / ".venv/bin/pytest",
            "--quiet",
            "--override-ini=junit_family=xunit1",
            "tests/cli/test_faults.py",
            f"--junitxml={reports[0]}",
        ],
        [
            ROOT / "build/release/tests/encoder_tests",
            "--gtest_filter=Caching.*",
            f"--gtest_output=xml:{reports[1]}",
        ],
    )
    for command in commands:
        subprocess.run(
            list(map(str, command)), cwd=ROOT, env=os.environ | {"FIELDMARK_ALL_FAULTS": "1"}, check=False
        )
    yield table(
        "Faults", ("Test", "Faults", "Outcome"), [row for report in reports for row in rows_of(report)]
    )
