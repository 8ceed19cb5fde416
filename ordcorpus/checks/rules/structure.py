"""Rules on a document's make-up: its tiers, and the two files of a pair."""

from collections.abc import Iterator

from ordcorpus.checks.differences import differences, edges_apart, paired
from ordcorpus.checks.findings import Problem, duration, quoted
from ordcorpus.checks.rules.look_alikes import skeleton
from ordcorpus.checks.transcript import CheckedTranscript
from ordcorpus.errors import listing
from ordcorpus.ingest.speech.tiers.choice import TierChoice
from ordcorpus.model.document import Tier


def missing_tiers(transcript: CheckedTranscript) -> Iterator[Problem]:
    """Besides the required ones, a document needs one of the tiers that are named as speech."""
    has = listing(f'"{choice.tier.name}"' for choice in transcript.choices) or "no tiers"
    required, speech = transcript.settings.required_tiers, transcript.importer.tiers.speech
    missing = [name for name in required if not transcript.named(name)]
    if speech and not any(map(transcript.named, speech)) and not set(speech) & set(missing):
        missing.append(" or ".join(speech))
    for name in missing:
        yield Problem("missing-tier", Tier(name), f'there is no tier "{name}"; the file has {has}')


def doubled_names(transcript: CheckedTranscript) -> Iterator[Problem]:
    """Praat allows them, but no query can tell such tiers apart."""
    seen = set()
    for choice in transcript.choices:
        key = choice.file, choice.tier.name
        if key in seen and choice.tier.span:
            yield Problem("tier-name", choice.tier, f'two tiers are named "{choice.tier.name}"')
        seen.add(key)


def partner_mismatches(transcript: CheckedTranscript) -> Iterator[Problem]:
    """Compare a TextGrid's tiers with those in ELAN that have their names or their speech."""
    labelled = [choice for choice in transcript.choices if choice.timeline.annotations]
    in_elan = {skeleton(choice.tier.name): choice for choice in labelled if choice.file == 0}
    for choice in labelled:
        other = in_elan.get(skeleton(choice.tier.name)) or choice.original
        if not (choice.file and other and other.file == 0):
            continue
        is_comparable = other.holds_single_words == choice.holds_single_words
        is_namesake = skeleton(other.tier.name) == skeleton(choice.tier.name)
        # Subdivisions without times are compared with their phrase instead.
        if (is_namesake or is_comparable) and other.tier.kind != "symbolic_subdivision":
            yield from _mismatches(transcript, choice, other)


def _mismatches(
    transcript: CheckedTranscript, choice: TierChoice, other: TierChoice
) -> Iterator[Problem]:
    where = transcript.name_from(other, choice)
    pairs = paired(choice.tier, other.tier, transcript.tolerance)
    for kind, ours, theirs in differences(pairs, transcript.tolerance):
        if ours and theirs:
            message = f"{quoted(ours.value)} is {quoted(theirs.value)} on {where}"
            if kind == "boundary":
                apart = duration(edges_apart(ours, theirs))
                message = f"an edge of {quoted(ours.value)} is {apart} from its place on {where}"
        elif choice.role == "words":
            # Each file may divide other phrases, and a word that is left out breaks the spelling.
            continue
        elif ours:
            message = f"{quoted(ours.value)} is not on {where}"
        elif theirs:
            message = f"{quoted(theirs.value)} is only on {where}"
        yield Problem("partner-mismatch", choice.tier, message, ours or theirs)
