"""The sections that query: searches, first pages and counts."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from statistics import median

from benchmarks.measuring import print_table
from benchmarks.peers import targets
from benchmarks.peers.comparing import Outcome, Pairing, compare
from benchmarks.peers.jobs import Task
from benchmarks.peers.ours import Ours
from benchmarks.peers.targets import Verdict
from benchmarks.peers.timing import EngineError, Worker
from benchmarks.peers.workspace import Workspace, say, warm
from ordcorpus.errors import OrdcorpusError

_WORST_SHOWN = 5

Judge = Callable[[Sequence[Pairing]], Iterator[Verdict]]


@dataclass
class Querying:
    workspace: Workspace
    limit: float
    every_row: bool
    faults: list[str] = field(default_factory=list)
    """Disagreements, and tasks on which an engine failed."""

    def section(self, title: str, tasks: Sequence[Task], judge: Judge) -> Iterator[Verdict]:
        faults_before, outcomes = len(self.faults), []

        def rows() -> Iterator[str]:
            for outcome in self._outcomes(tasks):
                outcomes.append(outcome)
                yield self._row(outcome)

        if self.every_row:
            print_table(self._heading(title), rows())
        else:
            say(f"Timing {len(tasks)} {title}")
            outcomes += self._outcomes(tasks)
        print_table(f"{title} | tasks | median ms | faster peer's | ratio", _groups(outcomes))
        compared = [(pairing, outcome) for outcome in outcomes if (pairing := outcome.fastest())]
        if not compared:
            return
        worst = sorted(compared, key=lambda both: both[0].ratio)[:_WORST_SHOWN]
        print_table(self._heading(f"worst {title}"), (self._row(outcome) for _, outcome in worst))
        checked, faults = (
            sum(outcome.checked for outcome in outcomes),
            len(self.faults) - faults_before,
        )
        measured = f"{checked} of {len(tasks)} checked; faults: {faults}"
        yield Verdict(f"answers of {title}", measured, "all agree", not faults)
        yield from judge([pairing for pairing, _ in compared])

    def _outcomes(self, tasks: Sequence[Task]) -> Iterator[Outcome]:
        workspace = self.workspace
        folders = {peer: workspace.their_corpus(peer) for peer in workspace.peers}
        for folder in (workspace.our_corpus(), *folders.values()):
            warm(folder)
        ours = Ours(workspace.corpus)
        peers = {peer.name: Worker(peer, folder) for peer, folder in folders.items()}
        with ExitStack() as stack:
            for worker in peers.values():
                stack.callback(worker.stop)
            for task in tasks:
                try:
                    outcome = compare(task, ours, peers, workspace.kept, self.limit)
                except (EngineError, OrdcorpusError) as error:
                    self.faults.append(f"{task.name}: {str(error).splitlines()[0]}")
                else:
                    self.faults += dict.fromkeys(outcome.disagreements())
                    yield outcome

    def _heading(self, title: str) -> str:
        peers = "".join(f" | {peer.name}" for peer in self.workspace.peers)
        return f"{title} | answer | ms | first run{peers} | ratio"

    def _row(self, outcome: Outcome) -> str:
        def theirs(pairing: Pairing | None) -> str:
            if pairing is None:
                return ""
            same_work = pairing.ours is outcome.ours
            return str(pairing.theirs) + (
                "" if same_work else f" (ours, all spans: {pairing.ours})"
            )

        best = outcome.fastest()
        return " | ".join(
            [
                outcome.task.name.replace("|", r"\|"),
                f"{outcome.ours.answer}".partition(", checksum")[0],
                str(outcome.ours),
                f"{1000 * outcome.ours.first_seconds:,.1f}",
                *(theirs(outcome.fastest(peer.name)) for peer in self.workspace.peers),
                targets.times_faster([best]) if best else "",
            ]
        )


def _groups(outcomes: Sequence[Outcome]) -> Iterator[str]:
    for group in dict.fromkeys(outcome.task.group for outcome in outcomes):
        in_group = [outcome for outcome in outcomes if outcome.task.group == group]
        ours = f"{group} | {len(in_group)} | {1000 * median(o.ours.seconds for o in in_group):,.2f}"
        if pairings := [pairing for outcome in in_group if (pairing := outcome.fastest())]:
            theirs = 1000 * median(pairing.theirs.seconds for pairing in pairings)
            yield f"{ours} | {theirs:,.2f} | {targets.times_faster(pairings)}"
        else:
            yield f"{ours} | | "
