"""`python -m validation.scorecard`: the gallery through each installed peer, as Markdown."""

import sys

from refpca.oracle import run_conformance
from refpca.oracle.tasks import TASKS
from refpca.reporting.document import Document
from refpca.reporting.formatting import format_list

from .metrics import MissingToolError
from .peers import PEERS, REPLY_TIMEOUT

MAX_LISTED_FAILURES = 4  # For each task.


def score_peer(peer):
    """Return a table row: the title, "passed/answered" for each task, and the failed cases."""
    title = f"{peer.library.name} {peer.library.get_version()} {peer.variant}".strip()
    scores = dict.fromkeys(TASKS, "")
    failures = []
    for task in peer.tasks:
        command = peer.library.build_command(peer.variant)
        result = run_conformance(command, task, timeout=REPLY_TIMEOUT)
        answered = [outcome for outcome in result.outcomes if outcome.status != "skip"]
        names = [outcome.name for outcome in answered if outcome.status != "pass"]
        scores[task] = f"{len(answered) - len(names)}/{len(answered)}"
        if names:
            failures.append(f"{task}: {format_list(names, MAX_LISTED_FAILURES)}")
    return [title, *scores.values(), "; ".join(failures)]


def main():
    rows = []
    for peer in PEERS:
        try:
            rows.append(score_peer(peer))
        except MissingToolError as error:
            print(f"{peer.library.name} is skipped: it needs {error}", file=sys.stderr)
    print(Document().add_table(["Program", *TASKS, "Cases not passed"], rows).markdown())


if __name__ == "__main__":
    main()
