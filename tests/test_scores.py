"""Scores on the project's own cases must not fall. The margins allow for other processors."""

from collections import Counter
from pathlib import Path

import pytest

from yester import Memory
from yester.eval.cases import read_cases
from yester.eval.grounding import FAITHFUL, score_grounding
from yester.eval.keys import agrees, is_declined
from yester.models.verifier import LocalVerifier

CASES = Path(__file__).parents[1] / "eval" / "histories"


@pytest.mark.parametrize(
    ("name", "least_right", "most_wrong"), [("b", 66, 5), ("c", 130, 13), ("d", 108, 23)]
)
def test_answers(tmp_path, name, least_right, most_wrong):
    verdicts = Counter()
    for case in read_cases(CASES / f"histories-{name}.jsonl"):
        memory = Memory(space=case.id, timezone=case.timezone)
        case.write_transcript(tmp_path / f"{case.id}.jsonl")
        memory.consolidate(tmp_path / f"{case.id}.jsonl")
        for question in case.questions:
            answer = memory.ask(question.text, now=question.now)
            is_right = agrees(answer, question.key)
            verdicts["right" if is_right else "declined" if is_declined(answer) else "wrong"] += 1
    assert verdicts["right"] >= least_right and verdicts["wrong"] <= most_wrong, verdicts


def test_grounding():
    score = score_grounding(CASES / "rows-a.jsonl", LocalVerifier())
    fair_rejected = score.rejected[FAITHFUL]
    assert fair_rejected <= 8 and score.rejected.total() - fair_rejected >= 175, str(score)
