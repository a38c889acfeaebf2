"""Encoders by name, and the record of its encoder that a model keeps."""

import hashlib
import shutil
from pathlib import Path
from typing import NamedTuple

from newsift.encoder import hub
from newsift.encoder.extras import require_extra
from newsift.encoder.minilm import OnnxMiniLM, TorchMiniLM
from newsift.encoder.protocol import BILSTM_MANIFEST, Cached, Encoder
from newsift.encoder.transformer import Transformer
from newsift.errors import ModelError

MINILM = "minilm"
STATIC = "static"
OWN_COPY = "encoder"
"""Where in its own folder a model keeps an encoder that came from a folder, so that both move together."""

_BILSTM = "bilstm"
_LOCAL = "sentence-transformers"
_BUILT_IN = {STATIC: "", MINILM: hub.MINILM.revision}


class Identity(NamedTuple):
    name: str
    revision: str
    """A commit on the model hub, or a checksum of the files in `folder`."""
    folder: Path | None = None


def identify(wanted: str) -> Identity:
    """From `minilm`, `static`, a folder, or a name on the model hub with an optional `@REVISION`."""
    if wanted.lower() in _BUILT_IN:
        return Identity(wanted.lower(), _BUILT_IN[wanted.lower()])
    if (folder := Path(wanted).expanduser()).is_dir():
        if not any((folder / name).is_file() for name in (BILSTM_MANIFEST, "modules.json", "config.json")):
            raise ModelError(f"{folder} holds neither a BiLSTM nor a sentence-transformers model")
        return Identity(_BILSTM if (folder / BILSTM_MANIFEST).exists() else _LOCAL, _checksum(folder), folder)
    if wanted.lower() == _BILSTM:
        raise ModelError("no BiLSTM is shipped; train one with `newsift encoder train`, and name its folder")
    name, _, revision = wanted.partition("@")
    name = name if "/" in name else f"sentence-transformers/{name}"
    if name == hub.MINILM.name and revision in ("", hub.MINILM.revision):
        return identify(MINILM)
    return Identity(name, hub.download(name, revision or None).name)


def recorded(name: str, revision: str, model: Path) -> Identity:
    """The encoder that a model's manifest names. Any other is refused."""
    if name in (_BILSTM, _LOCAL):
        if not (model / OWN_COPY).is_dir():
            raise ModelError(f"{model} has lost {OWN_COPY}/, the encoder that it was trained with")
        found = Identity(name, _checksum(model / OWN_COPY), model / OWN_COPY)
    elif name in _BUILT_IN:
        found = identify(name)
    elif "/" in name and revision:
        found = Identity(name, revision)
    else:
        raise ModelError(f"{model} names the unknown encoder {name!r}")
    if found.revision != revision:
        raise ModelError(
            f"{model} was trained with another encoder (revision {revision or 'none'}) than this {name}"
            f" (revision {found.revision or 'none'}); put that one back, or train the model again"
        )
    return found


def keep_copy(identity: Identity, model: Path) -> None:
    if source := identity.folder:
        for name in _files(source):
            (model / OWN_COPY / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source / name, model / OWN_COPY / name)


def open_identified(
    identity: Identity, minilm_folder: Path | None, torch_device: str | None, remembered: float = 20_000
) -> Encoder | None:
    """It remembers that many sentences. None for static vectors, which are made from terms instead."""
    encoder: Encoder
    if identity.name == STATIC:
        return None
    if identity.name == MINILM:
        encoder = TorchMiniLM(minilm_folder, torch_device) if torch_device else OnnxMiniLM(minilm_folder)
    elif identity.name == _BILSTM and identity.folder:
        require_extra("the BiLSTM encoder", "torch")
        from newsift.encoder.bilstm import BiLstm

        encoder = BiLstm.load(identity.folder).to(torch_device or "cpu")
    else:
        require_extra(f"the encoder {identity.name}", "torch", "sentence_transformers")
        folder = identity.folder or hub.download(identity.name, identity.revision)
        encoder = Transformer(folder, torch_device or "cpu")
    return Cached(encoder, remembered)


def _files(folder: Path) -> list[str]:
    patterns = (*hub.DATA_FILES, "*.npz")
    names = (path.relative_to(folder).as_posix() for pattern in patterns for path in folder.rglob(pattern))
    return sorted(name for name in names if "/." not in f"/{name}" and (folder / name).is_file())


def _checksum(folder: Path) -> str:
    total = hashlib.sha256()
    try:
        for name in _files(folder):
            with (folder / name).open("rb") as stream:
                total.update(name.encode() + hashlib.file_digest(stream, "sha256").digest())
    except OSError as error:
        raise ModelError(f"cannot read the encoder's {error.filename}: {error.strerror}") from error
    return total.hexdigest()[:40]
