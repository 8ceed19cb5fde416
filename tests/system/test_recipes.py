"""The manual's recipes, followed as they are written in a copy of the project."""

import os
import re
import shutil
import subprocess
import sys

from tests.support.paths import ROOT
from tests.support.recipes import listed_commands, listed_files
from tests.support.waiting import PATIENCE


def test_new_formats_and_an_annotator_need_only_the_files_that_the_recipes_list(tmp_path):
    project = copy_project(tmp_path)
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
    run_module(project, "pytest", "-q", "--tb=short", *trials)


def test_a_new_analysis_needs_only_the_steps_that_its_recipe_lists(tmp_path):
    project, page = copy_project(tmp_path), ["new-analysis.md"]
    for title, text in listed_files(page).items():
        name, _, place = title.partition(", ")
        path = project / name
        assert path.exists() == bool(place), title
        before = path.read_text("utf-8") if place else ""
        if place.startswith("in "):
            opening = re.search(rf"(?m)^ *{place.removeprefix('in ')}\b.*= {{\n", before)
            path.write_text(before[: opening.end()] + text + before[opening.end() :], "utf-8")
        else:
            path.write_text(f"{before}\n{text}".lstrip(), "utf-8")

    # These are `make methods` and the quick parts of `make check`.
    run_module(project, "ordcorpus.api.generate")
    run_module(project, "ruff", "check", "ordcorpus/analyses/lexical", "tests/analyses/lexical")
    for words in listed_commands(page):
        run_module(project, "ordcorpus", *words)
    assert (project / "endings.png").stat().st_size > 1000
    [words] = listed_commands(page, "pytest")
    report = run_module(project, "pytest", *words, "-v", "--basetemp", tmp_path / "trials")
    for test in ("Methods.endings", "each_ending[duckdb]", "one_table[endings]", "and_option"):
        assert f"{test} PASSED" in report


def copy_project(tmp_path):
    project = tmp_path / "project"
    data = ("importers", "migrations", "queries", "sample_data", "docs")
    for folder in ("ordcorpus", "tests", "benchmarks", *data):
        shutil.copytree(ROOT / folder, project / folder)
    for name in ("pyproject.toml", "conftest.py"):
        shutil.copy(ROOT / name, project)
    return project


def run_module(project, *words):
    done = subprocess.run(
        [sys.executable, "-X", "utf8", "-m", *words],
        cwd=project,
        env=os.environ | {"PYTHONPATH": str(project)},
        capture_output=True,
        encoding="utf-8",
        timeout=PATIENCE,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def is_in_project(name):
    return name.startswith(("ordcorpus/", "importers/"))
