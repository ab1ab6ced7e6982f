"""The sample datasets that are bundled with the package."""

from pathlib import Path

SAMPLES = {
    "bands": "8 people rate 8 bands: the textbook example",
    "posts": "25,000 generated users and their short posts",
}


def get_sample_path(name: str) -> Path:
    package_directory = Path(__file__).parents[1]
    installed_path = package_directory / "data" / f"{name}.csv"
    return installed_path if installed_path.exists() else package_directory.parent / "data" / f"{name}.csv"
