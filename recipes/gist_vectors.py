"""Distils a multilingual sentence encoder into one static vector for each common word piece."""

import json
import zlib
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
import scipy.linalg
import wordfreq
from huggingface_hub import hf_hub_download

from newsift.encoder import gist
from newsift.encoder.protocol import unit_rows
from newsift.text.profile import PROFILES
from newsift.text.terms import Floats
from recipes.corpora import Record, fold_of, records
from recipes.word_meanings import TEACHER

_PIECES = 64_000
_WORDS_PER_LANGUAGE = 25_000
_EMPHASIS = {"en": 12, **dict.fromkeys(["de", "es", "fr", "ru", "zh", "ja"], 4)}
_THAI = range(0x0E00, 0x0E80)
_START, _END = 0, 2
_COMMON = 1e-3
"""A piece this frequent in some language counts half."""
_SHRINKAGE = 2.0
_EVENNESS = 0.2
_LEVELS_PER_DEVIATION = 3.5
"""So few that the file packs each number into four bits."""


def build(data: Path) -> None:
    pieces, ids, use = choose_pieces()
    distil(pieces, use, teach(ids), data)


def learned_translations(data: Path) -> list[Record]:
    """Half of NTREX's articles. The others are left out of all training."""
    return [record for record in records(data, "ntrex") if fold_of(record["event"], 2) == 0]


def choose_pieces() -> tuple[list[tuple[str, float]], list[int], Floats]:
    """In lower case, each with its score; the teacher's id of each; and each language's use of each."""
    vocabulary = json.loads(Path(hf_hub_download(TEACHER, "tokenizer.json")).read_bytes())["model"]["vocab"]
    likeliest: dict[str, tuple[float, int]] = {}
    for number, (piece, score) in enumerate(vocabulary):
        if any(map(str.isalpha, piece)) and "<" not in piece:
            likeliest[piece.lower()] = max(likeliest.get(piece.lower(), (-99, 0)), (score, number))
    pieces = [(piece, score) for piece, (score, _) in likeliest.items()]
    languages = [code for code, each in PROFILES.items() if each.word_data]
    emphasis = np.array([_EMPHASIS.get(code, 1) for code in languages])
    use = emphasis @ _use(pieces, languages)
    # No frequency list has Thai, so the teacher's own scores stand in.
    use += [np.exp(score) * 60 * (ord(piece[-1]) in _THAI) for piece, score in pieces]
    pieces = [pieces[at] for at in np.sort(np.argsort(-use, kind="stable")[:_PIECES])]
    return pieces, [likeliest[piece][1] for piece, _ in pieces], _use(pieces, languages)


def _use(pieces: list[tuple[str, float]], languages: list[str]) -> Floats:
    tokenizer = gist.tokenizer_of(pieces)
    use = np.zeros((len(languages), len(pieces) + 1), np.float32)
    for row, language in zip(use, languages, strict=True):
        words = Counter(wordfreq.get_frequency_dict(language, "small")).most_common(_WORDS_PER_LANGUAGE)
        # Without spaces, most words do not start with the mark for one.
        glue = "。" if PROFILES[language].segmenter else ""
        for (_, frequency), cut in zip(
            words, tokenizer.encode_batch([glue + w for w, _ in words]), strict=True
        ):
            np.add.at(row, cut.ids, frequency)
    return use[:, :-1]


def teach(ids: list[int]) -> tuple[Floats, Floats]:
    """What the teacher makes of each piece alone, and its own table's row."""
    import torch
    from transformers import AutoModel

    teacher = AutoModel.from_pretrained(TEACHER).eval()
    inputs = torch.tensor([[_START, each, _END] for each in ids])
    with torch.inference_mode():
        read = torch.cat([teacher(batch).last_hidden_state.mean(1) for batch in inputs.split(256)])
        return read.numpy(), teacher.embeddings.word_embeddings.weight[ids].numpy()


def distil(pieces: list[tuple[str, float]], use: Floats, taught: tuple[Floats, Floats], data: Path) -> None:
    use = use / use.sum(1, keepdims=True)
    weights = _COMMON / (_COMMON + use.max(0))
    table = np.hstack([each / np.linalg.norm(each, axis=1).mean() for each in taught])
    # Much of a vector only tells its language.
    means = (use * weights) @ table / (use * weights).sum(1, keepdims=True)
    unlisted = use.sum(0) == 0
    table -= (use / np.maximum(use.sum(0), 1e-12)).T @ means
    table[unlisted] -= table[unlisted].mean(0)
    table *= (weights / np.linalg.norm(table, axis=1) ** 0.5)[:, None]
    table = np.vstack([table, np.zeros_like(table[:1])])

    # The directions in which words differ most, and translations of one sentence least.
    spread = (table[:-1].T * use.mean(0)) @ table[:-1]
    noise = _translation_noise(table, pieces, data)
    noise = noise / np.trace(noise) + _SHRINKAGE * np.eye(len(noise)) / len(noise)
    strengths, axes = scipy.linalg.eigh(spread / np.trace(spread), noise)
    vectors = table @ (axes / np.abs(strengths) ** _EVENNESS)[:, -gist.WIDTH :]
    scales = np.sqrt((vectors**2).mean(1)) / _LEVELS_PER_DEVIATION
    np.savez_compressed(
        gist.FILE,
        pieces=np.frombuffer("\n".join(piece for piece, _ in pieces).encode(), np.uint8),
        scores=np.array([score for _, score in pieces], np.float16),
        vectors=packed((vectors / np.maximum(scales, 1e-9)[:, None]).round()),
        scales=(scales / scales.mean()).astype(np.float16),
    )


def packed(levels: Floats) -> np.ndarray:
    """Such numbers have no runs that repeat, and looking for some makes the file an eighth larger."""
    packer = zlib.compressobj(strategy=zlib.Z_HUFFMAN_ONLY)
    return np.frombuffer(packer.compress(levels.astype(np.int8).tobytes()) + packer.flush(), np.uint8)


def _translation_noise(table: Floats, pieces: list[tuple[str, float]], data: Path) -> Floats:
    tokenizer = gist.tokenizer_of(pieces)
    lines = defaultdict(list)
    for record in learned_translations(data):
        for line in [record["title"], *record["text"].split("\n")] * (record["language"] in PROFILES):
            lines[record["language"]].append(table[gist.pieces_in(line, tokenizer)].sum(0))
    vectors = np.stack([unit_rows(np.array(each)) for each in lines.values()])
    differences = (vectors - vectors.mean(0)).reshape(-1, table.shape[1])
    return differences.T @ differences
