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

_LEARNING_RATE = 6e-5
_NEW_PARTS_LEARN_FASTER = 15
_WARM_UP_STEPS = 30
_PAIRS_IN_A_PART = 8
_PARTS_IN_A_STEP = 2
"""Each part has pairs of one length, and a thread of its own."""
_SAME_EVENT_WEIGHT = 0.3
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
    fresh = [network.matches, *network.answer.parameters()]
    pretrained = [*network.layers[FROZEN_LAYERS:].parameters(), *network.pool.parameters()]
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
        logits = network(pad_sequence([ids[at] for at in part], batch_first=True))
        each = binary_cross_entropy_with_logits(logits, answers[part], importance[part], reduction="none")
        told, same_event = each.mean(0)
        losses.append(told.item())
        return torch.autograd.grad(told + _SAME_EVENT_WEIGHT * same_event, pretrained + fresh)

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
