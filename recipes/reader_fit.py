"""Fine-tunes the cross-encoder, with a checkpoint to resume from."""

import logging
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random

import torch
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits
from torch.nn.utils.rnn import pad_sequence

from newsift.encoder.deberta import FROZEN_LAYERS, Deberta
from newsift.encoder.pairs import token_ids
from recipes.lessons import Lesson

_LEARNING_RATE = 9e-5
_NEW_PARTS_LEARN_FASTER = 8
_WARM_UP_STEPS = 60
_PAIRS_IN_A_PART = 16
_PARTS_IN_A_STEP = 2
"""Each part has pairs of one length, and a thread of its own."""
_SAME_EVENT_WEIGHT = 0.3
_EARLY_EXIT_WEIGHT = 0.2
_BFLOAT16 = any(torch.cpu.get_capabilities().get(name) for name in ("avx512_bf16", "amx_bf16"))
"""Three times as fast on a CPU that has it, and far slower on any other."""
_STEPS_TO_A_CHECKPOINT = 100

log = logging.getLogger(__name__)


def fine_tune(
    network: Deberta,
    tokenizer: Tokenizer,
    lessons: Sequence[Lesson],
    pace: Callable[[float], float],
    checkpoint: Path,
) -> None:
    """One pass. `pace` gives the share of the learning rate for the share of the pass that is done."""
    torch.set_num_threads(1)
    for frozen in (network.words, network.word_norm, *network.layers[:FROZEN_LAYERS]):
        frozen.requires_grad_(False)
    fresh = [network.matches, *network.answers.parameters(), *network.pools[:-1].parameters()]
    pretrained = [*network.layers[FROZEN_LAYERS:].parameters(), *network.pools[-1].parameters()]
    optimiser = torch.optim.AdamW([{"params": pretrained}, {"params": fresh}], betas=(0.9, 0.99), fused=True)
    ids = [torch.tensor(token_ids(tokenizer, lesson.pair)) for lesson in lessons]
    answers = torch.tensor([(lesson.told, lesson.same_event) for lesson in lessons], dtype=torch.float32)
    importance = torch.tensor([[lesson.weight] for lesson in lessons])
    parts = _parts([len(each) for each in ids])
    steps, done, losses = len(parts) // _PARTS_IN_A_STEP, 0, []
    if checkpoint.exists():
        done, weights, moments = torch.load(checkpoint)
        network.load_state_dict(weights)
        optimiser.load_state_dict(moments)

    def gradients(part: list[int]) -> tuple[Tensor, ...]:
        with torch.autocast("cpu", enabled=_BFLOAT16):
            logits = network(pad_sequence([ids[at] for at in part], batch_first=True)).float()
        *early, last = logits.unbind(1)
        weights = importance[part] * torch.tensor([1, _SAME_EVENT_WEIGHT])
        loss = binary_cross_entropy_with_logits(last, answers[part], weights)
        losses.append(loss.item())
        # An early exit learns to foretell the last one.
        foretold = (answers[part] + 3 * last.detach().sigmoid()) / 4
        for each in early:
            loss = loss + _EARLY_EXIT_WEIGHT * binary_cross_entropy_with_logits(each, foretold, weights)
        return torch.autograd.grad(2 * loss, pretrained + fresh)

    with ThreadPoolExecutor(_PARTS_IN_A_STEP, initializer=torch.set_num_threads, initargs=(1,)) as pool:
        for step in range(done, steps):
            found = pool.map(gradients, parts[step * _PARTS_IN_A_STEP : (step + 1) * _PARTS_IN_A_STEP])
            for parameter, first, *others in zip(pretrained + fresh, *found, strict=True):
                parameter.grad = sum(others, first).contiguous()
            torch.nn.utils.clip_grad_norm_(pretrained + fresh, 4.0)
            rate = _LEARNING_RATE * min((step + 1) / _WARM_UP_STEPS, pace(step / steps))
            for group, factor in zip(optimiser.param_groups, (1, _NEW_PARTS_LEARN_FASTER), strict=True):
                group["lr"] = rate * factor
            optimiser.step()
            if (step + 1) % _STEPS_TO_A_CHECKPOINT == 0 or step + 1 == steps:
                torch.save(
                    (step + 1, network.state_dict(), optimiser.state_dict()), checkpoint.with_suffix(".new")
                )
                checkpoint.with_suffix(".new").replace(checkpoint)
                log.info("Step %d of %d: loss %.3f", step + 1, steps, sum(losses) / len(losses))
                losses.clear()


def _parts(lengths: Sequence[int]) -> list[list[int]]:
    """The parts of one step have about the same length too, or one thread would wait for the other."""
    random = Random(0)
    order = sorted(range(len(lengths)), key=lambda at: lengths[at] + random.uniform(0, 3))
    size = _PAIRS_IN_A_PART * _PARTS_IN_A_STEP
    steps = [order[at : at + size] for at in range(len(order) % size, len(order), size)]
    random.shuffle(steps)
    return [step[part::_PARTS_IN_A_STEP] for step in steps for part in range(_PARTS_IN_A_STEP)]
