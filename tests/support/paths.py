"""Where the tests find the project's files."""

from pathlib import Path

ROOT = Path(__file__).parents[2]
SAMPLE_DATA = ROOT / "sample_data"
TEST_DATA = ROOT / "tests" / "data"
