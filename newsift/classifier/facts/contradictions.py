"""Where two articles cannot both be current, which tells a return to an earlier state from a late copy."""

from itertools import islice

from newsift.classifier.facts.claims import claim_at
from newsift.classifier.facts.conflicts import Difference
from newsift.classifier.facts.reading import Reading
from newsift.records import FactChange

_MOST_READ = 20


def contradictions(reading: Reading) -> list[FactChange]:
    """Against the reading's one source. A fact that the source merely adds is no contradiction."""
    ours, theirs = reading.target.sentences, reading.overlap.sources[0].sentences
    found = reading.rearranged
    if len(ours) == len(theirs) > 1 and len(reading.altered) == 1:
        (at,) = reading.altered
        if reading.likeness[at] < 0.3:  # one line, such as a status, was replaced outright
            found.append(FactChange(theirs[at], ours[at]))
    for at in islice((at for at in reading.altered if at < 2 or reading.likeness[at] >= 0.5), _MOST_READ):
        if claim := claim_at(reading, at):
            now, was, _, likeness, *_ = claim.alignment
            back = Difference(now, was)
            if (
                back.is_rearranged()
                or (likeness >= 0.5 and (back.is_conflict() or back.replaces_a_word()))
                or (at < 2 and likeness >= 0.3 and Difference(was, now).is_change_of_state())
            ):
                found.append(FactChange(claim.nearest, ours[at]))
    return found
