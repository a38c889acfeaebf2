"""Where two articles cannot both be current, which tells a return to an earlier state from a late copy."""

from newsift.classifier.evidence import Overlap
from newsift.classifier.facts.conflicts import Difference
from newsift.classifier.facts.reading import Reading, Scrutiny
from newsift.records import FactChange
from newsift.text.analysis import Analysis


def contradictions(target: Analysis, source: Analysis) -> list[FactChange]:
    """A fact that one merely adds is no contradiction."""
    reading = Reading(Overlap(target, [source]))
    theirs, found = set(source.sentences), []
    for at in reading.news:
        if target.sentences[at] in theirs or not (at < 2 or reading.overlap.likeness[at].max() >= 0.6):
            continue
        if claim := reading.claim(at, Scrutiny.BODY):
            now, was = claim.alignment.sentence, claim.alignment.nearest
            if (claim.alignment.likeness >= 0.5 and Difference(now, was).is_conflict()) or (
                at < 2 and claim.alignment.likeness >= 0.3 and Difference(was, now).is_change_of_state()
            ):
                found.append(FactChange(claim.nearest, claim.change.now))
    return found
