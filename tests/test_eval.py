import json
import os
import subprocess

import pytest
from chats import session, write
from scripted import completion

from yester.eval.benchmark import Benchmark
from yester.eval.cases import read_cases
from yester.eval.commits import score_commits
from yester.eval.comparing import compare
from yester.eval.logs import score_logs
from yester.eval.records import QuestionRecord, append
from yester.eval.strategies import COMPUTED, STRATEGIES
from yester.eval.summary import summarise, write_files
from yester.models.chat import Chat
from yester.records.report import no_progress
from yester.records.statistics import bootstrap_mean, mcnemar
from yester.settings import load_settings

LONGMEMEVAL = {
    "question_id": "q1",
    "question_type": "single-session-user",
    "question": "How many goats did I buy?",
    "answer": 7431,
    "question_date": "2023/05/30 (Tue) 10:00",
    "haystack_dates": ["2023/05/20 (Sat) 02:21", "2023/05/21 (Sun) 09:00"],
    "haystack_session_ids": ["answer_x", "answer_x"],
    "answer_session_ids": ["answer_x"],
    "haystack_sessions": [
        [{"role": "user", "content": "Explain tides."}],
        [{"role": "user", "content": "I bought goats from Ilka yesterday.", "has_answer": True}],
    ],
}
LOCOMO = {
    "sample_id": "c",
    "qa": [
        {"question": "When?", "answer": 2023, "evidence": ["D10:1; D2:1"], "category": 2},
        {"question": "Who?", "adversarial_answer": "Ben", "evidence": ["D2:1"], "category": 5},
    ],
    "conversation": {
        "session_10": [{"speaker": "Ben", "dia_id": "D10:1", "text": "Bye."}],
        "session_10_date_time": "1:56 pm on 8 May, 2023",
        "session_2": [{"speaker": "Ada", "dia_id": "D2:1", "text": "Hi."}],
        "session_2_date_time": "9:00 am on 1 May, 2023",
        "session_11_date_time": "9:00 am on 9 May, 2023",
    },
}


def saved(path, value):
    path.write_text(json.dumps(value), encoding="utf-8")
    return path


def test_locomo_is_read(tmp_path):
    [case] = read_cases(saved(tmp_path / "locomo.json", [LOCOMO]))
    assert case.evidence_of(case.questions[0]) == ["Bye.", "Hi."]
    assert case.sessions[1]["started_at"] == "2023-05-08T13:56:00"
    assert [question.has_answer for question in case.questions] == [True, False]


def test_a_run_hides_labels_grades_and_resumes(scripted, tmp_path):
    def answer(request):
        return completion(
            json.dumps(
                {"correct": True}
                if "reference" in request.text
                else {"answer": "Some.", "enough": "Ilka" in request.text}
            )
        )

    scripted.say(answer)
    file = saved(tmp_path / "lme.json", [LONGMEMEVAL, LONGMEMEVAL | {"question_id": "q2_abs"}])
    chat, out = Chat(scripted.model()), tmp_path / "run"
    benchmark = Benchmark(file, out, load_settings(), STRATEGIES, [500], reader=chat, judge=chat)
    records = benchmark.run(no_progress)
    read = [request.text for request in scripted.requests if '"memory"' in request.text]
    assert not any(label in text for text in read for label in ("7431", "answer_x", "has_answer"))
    scored = {r.strategy: (r.arrived, r.whole, r.correct) for r in records if r.question_id == "q1"}
    assert set(scored) == set(STRATEGIES) - set(COMPUTED)
    assert (scored["sources"], scored["facts"]) == ((True, True, True), (True, False, True))
    assert not any(
        r.correct for r in records if (r.question_id, r.strategy) == ("q2_abs", "sources")
    )
    write_files(out, records, summarise(records))
    assert json.loads((out / "hypotheses-facts@500.jsonl").read_text().splitlines()[0]) == {
        "question_id": "q1",
        "hypothesis": "Some.",
    }
    results = out / "results.jsonl"
    results.write_bytes(results.read_bytes()[:-20])
    scripted.requests.clear()
    assert len(benchmark.run(no_progress)) == len(records)
    assert len(scripted.requests) == 1


def test_event_dates_are_set_against_mention_dates(tmp_path):
    key = {"kind": "date", "first": "2024-03-01", "last": "2024-03-01"}
    question = {
        "id": "q",
        "type": "t",
        "text": "When did I sell the van?",
        "now": "2024-04-01T00:00",
        "key": key,
    }
    case = {
        "id": "h",
        "sessions": [session("s", "2024-03-02", "I sold the van yesterday.")],
        "questions": [question],
    }
    records = Benchmark(
        write(tmp_path / "cases.jsonl", case), tmp_path / "run", load_settings(), COMPUTED, []
    ).run(no_progress)
    assert [record.correct for record in records] == [True, False]


@pytest.mark.parametrize(
    ("fixed", "broken", "p"), [(3, 0, 0.25), (0, 0, 1), (5, 5, 1), (1, 9, 22 / 1024)]
)
def test_mcnemar(fixed, broken, p):
    assert mcnemar(fixed, broken) == p


def test_the_bootstrap_agrees_with_the_normal_interval():
    interval = bootstrap_mean([0, 1] * 200)
    assert (interval.low, interval.high) == pytest.approx((0.451, 0.549), abs=0.004)


def test_compare_keeps_unchanged_inputs_apart(tmp_path):
    for name, results, hashes in (("a", "00010", "aaaaa"), ("b", "11100", "bbbaa")):
        (tmp_path / name).mkdir()
        shared = {"type": "t", "strategy": "s", "budget": None, "repeat": 0}
        append(
            tmp_path / name,
            [
                QuestionRecord(
                    question_id=str(n), correct=results[n], input_hash=hashes[n], **shared
                )
                for n in range(5)
            ],
        )
    result = compare(str(tmp_path / "a"), f"{tmp_path / 'b'}:s")
    assert (result.changed.fixed, result.changed.p, result.identical.broken) == (3, 0.25, 1)
    assert "cannot settle" in result.verdict


def test_a_git_history_is_a_benchmark(tmp_path):
    commits = {
        "Cache the parser": (
            "Parsing the grammar again on each call was slow, so the parser is kept."
        ),
        "Drop the mail queue": "Nobody sends mail any more, and its queue only filled the disk.",
    }
    subprocess.run(["git", "init", "-q", tmp_path / "repo"], check=True)
    for day, (subject, body) in enumerate(commits.items(), 1):
        identity = [
            "-c",
            "user.name=A",
            "-c",
            "user.email=a@example.com",
            "-c",
            "commit.gpgsign=false",
        ]
        command = ["git", *identity, "commit", "-q", "--allow-empty", "-m", subject, "-m", body]
        subprocess.run(
            command,
            cwd=tmp_path / "repo",
            env=os.environ | {"GIT_AUTHOR_DATE": f"2024-03-0{day}T12:00:00Z"},
            check=True,
        )
    figures = score_commits(tmp_path / "repo", "HEAD", 10)
    assert (figures.memories, figures.in_top[1].value, figures.order_right.value) == (2, 1, 1)


def test_logs_are_replayed_with_only_what_was_known(tmp_path):
    line = "The cluster runs on zorbix with quillfs and marnet."
    later = session(
        "b", "2024-03-05", "What does the cluster run on?", "On zorbix, quillfs and marnet."
    )
    echo = session(
        "c", "2024-03-06", "Tell me of zorbix and quillfs.", "Zorbix, quillfs and marnet."
    )
    figures = score_logs(
        [write(tmp_path / "a.jsonl", later, echo, session("a", "2024-03-01", line))],
        500,
        10,
        no_progress,
    )
    assert (figures.probes, figures.arrived.value) == (1, 1)
