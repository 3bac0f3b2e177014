"""Small, complete programs for a scripted model to deliver. No real run made them."""

from pathlib import Path


def delivery(name):
    """The files in the folder of that name, as text."""
    folder = Path(__file__).parent / name
    return {path.name: path.read_text(encoding="utf-8") for path in sorted(folder.iterdir()) if path.is_file()}
