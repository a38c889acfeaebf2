"""Writes a trained model beside its folder, and moves it in only when it is whole."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from newsift.classifier.model import MANIFEST, WEIGHTS
from newsift.encoder.registry import OWN_COPY
from newsift.errors import ConfigError


@contextmanager
def staged(out: Path, *, novelty_model: bool = False) -> Iterator[Path]:
    """A folder that cannot be written is refused before the training. Other files in `out` are left alone."""
    replacing = (out / MANIFEST).exists() and (out / f"{WEIGHTS}.npz").exists()
    for name in (MANIFEST, OWN_COPY) if novelty_model and not replacing else ():
        if (out / name).exists():
            raise ConfigError(f"{out / name} is in the way, and is no part of a model; choose another --out")
    made = not out.exists()
    try:
        out.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".training-", dir=out) as folder:
            yield Path(folder)
            if novelty_model and (out / OWN_COPY).exists():
                shutil.rmtree(out / OWN_COPY)
            for path in sorted(Path(folder).iterdir(), key=lambda path: path.suffix == ".json"):
                path.replace(out / path.name)
    except OSError as error:
        raise ConfigError(f"cannot write {out}: {error.strerror or error}") from error
    finally:
        if made and out.is_dir() and not any(out.iterdir()):
            out.rmdir()
