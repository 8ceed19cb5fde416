"""The manual's recipes, followed as they are written in a copy of the project."""

import os
import shutil
import subprocess
import sys

from tests.support.paths import ROOT
from tests.support.recipes import listed_files
from tests.support.waiting import PATIENCE


def test_new_formats_and_an_annotator_need_only_the_files_that_the_recipes_list(tmp_path):
    project = tmp_path / "project"
    for folder in ("ordcorpus", "importers", "migrations", "queries", "docs", "tests"):
        shutil.copytree(ROOT / folder, project / folder)
    added = {name: text for name, text in listed_files().items() if is_in_project(name)}
    assert sorted(added) == [
        "importers/letter.toml",
        "importers/turns.toml",
        "ordcorpus/ingest/annotators/negation.py",
        "ordcorpus/ingest/readers/by_format/letter.py",
        "ordcorpus/ingest/readers/by_format/turns.py",
    ]
    for name, text in added.items():
        with (project / name).open("x", encoding="utf-8") as file:
            file.write(text)

    trials = ["tests/system/recipe_trials.py", "--basetemp", tmp_path / "trials"]
    done = subprocess.run(
        [sys.executable, "-X", "utf8", "-m", "pytest", "-q", "--tb=short", *trials],
        cwd=project,
        env=os.environ | {"PYTHONPATH": str(project)},
        capture_output=True,
        encoding="utf-8",
        timeout=PATIENCE,
    )
    assert done.returncode == 0, done.stdout + done.stderr


def is_in_project(name):
    return name.startswith(("ordcorpus/", "importers/"))
