"""The clinical knowledge that is baked into a bundle, as TSV files that users can extend."""

from pathlib import Path

BUILT_IN = Path(__file__).parent


def read_rows(name: str, extra_dir: Path | None = None) -> list[dict[str, str]]:
    """The rows of a built-in table, then those of the user's table of the same name."""
    import csv

    paths = [BUILT_IN / name, *([extra_dir / name] if extra_dir else [])]
    return [
        row
        for path in paths
        if path.is_file()
        for row in csv.DictReader(
            path.read_text("utf-8-sig").splitlines(), delimiter="\t", restval=""
        )
    ]
