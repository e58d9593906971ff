import json
import shutil
import stat
from concurrent.futures import ThreadPoolExecutor
from datetime import date

import pytest
from chats import contents, files_with, session, spans, tell, write
from scripted import Response, completion, event, fact, failure, rows

from yester import InputError, Memory, NotFoundError, StoreError, YesterError
from yester.store import Space
from yester.store.meta import write_meta

GRADUATED = session("s1", "2023-05-28", "My sister graduated yesterday.")


def with_model(scripted, name="m", **options):
    return Memory(timezone="UTC", model=name, base_url=scripted.url, **options)


def test_yesterday_is_the_day_before_it_was_said(memory, tmp_path):
    report = memory.consolidate([write(tmp_path / "a.jsonl", GRADUATED)])
    [found] = memory.timeline()
    assert (report.done, report.kept, report.ok) == (1, 1, True)
    assert (found.subject, found.span.best) == ("user's sister", date(2023, 5, 27))
    receipt = found.receipts[0]
    assert "My sister graduated yesterday."[receipt.start : receipt.end] == found.quote


def test_a_model_only_copies_the_time_words(scripted, tmp_path):
    row = event("My sister graduated yesterday", "graduated", "yesterday", subject="user's sister")
    scripted.say(rows(row, usage=(900, 40)))
    memory = with_model(scripted)
    assert memory.consolidate(write(tmp_path / "a.jsonl", GRADUATED)).tokens == 940
    assert spans(memory) == [("graduated", "2023-05-27")]


@pytest.mark.parametrize(
    ("zone", "said_at", "text", "span"),
    [
        ("UTC", "2021-06-10", "I sold the van last week.", "2021-05-31 to 2021-06-06"),
        ("America/Los_Angeles", "2026-02-02T03:00Z", "I ran this evening.", "2026-02-01"),
        ("UTC", "2026-01-03", "We launched on December 28.", "2025-12-28"),
        ("UTC", "2026-01-03", "We launch on December 28.", "2026-12-28"),
        ("UTC", "2026-06-01", "Signed on 04/03.", "2026-04-03"),
        ("Europe/London", "2026-06-01", "Signed on 04/03.", "2026-03-04"),
        ("UTC", "2026-06-01", "I sold the van.", "by 2026-06-01"),
        ("UTC", None, "The boiler broke yesterday.", "undated"),
    ],
)
def test_dates(tmp_path, zone, said_at, text, span):
    memory = Memory(timezone=zone)
    report = memory.consolidate(write(tmp_path / "a.jsonl", session("s", said_at, text)))
    [found] = memory.timeline()
    assert (str(found.span), found.date_order_assumed) == (span, "04/03" in text)
    assert report.undated == len(report.warnings) == (said_at is None)


def test_only_what_is_new_is_processed(memory, tmp_path):
    monday = session("s", "2024-04-01", "Yesterday I moved.")
    path = write(tmp_path / "a.jsonl", monday)
    memory.consolidate(path)
    assert memory.consolidate(path).model_dump(include={"skipped", "turns"}) == {
        "skipped": 1,
        "turns": 0,
    }
    monday["messages"].append(
        {"role": "user", "content": "I painted the hall today.", "timestamp": "2024-04-05T09:00"}
    )
    assert memory.consolidate(write(path, monday)).turns == 1
    assert spans(memory) == [("moved", "2024-03-31"), ("painted the hall", "2024-04-05")]
    report = memory.consolidate(write(tmp_path / "renamed.jsonl", monday, GRADUATED))
    assert (report.done, report.skipped, report.turns) == (1, 1, 1)


def test_unchanged_files_are_not_read(memory, tmp_path, monkeypatch):
    path = write(tmp_path / "a.jsonl", GRADUATED)
    memory.consolidate(path)
    monkeypatch.setattr("yester.ingest.sources.reader_of", lambda _: None)
    assert memory.consolidate(path).skipped == 1


def test_a_source_that_shrinks_takes_nothing_with_it(memory, tmp_path):
    whole = session("s", "2024-04-01", "Hello.", "Hi.", "I sold the van today.")
    path = write(tmp_path / "a.jsonl", whole)
    memory.consolidate(path)
    before = contents(memory)
    memory.consolidate(write(path, session("s", "2024-04-01", "Hello.")))
    assert contents(memory) == before


def test_sessions_of_one_name_stay_apart_and_a_fork_repeats_nothing(memory, tmp_path):
    write(tmp_path / "in/a.jsonl", GRADUATED)
    write(tmp_path / "in/b.jsonl", session("s1", "2023-06-02", "I sold the van today."))
    write(
        tmp_path / "in/c.jsonl",
        session("fork", "2023-05-28", "My sister graduated yesterday.", "Lovely!"),
    )
    assert memory.consolidate(tmp_path / "in").turns == 3
    assert [len(each.receipts) for each in memory.timeline()] == [1, 1]


def test_the_order_of_import_does_not_matter(tmp_path):
    told = [
        session("a", "2024-01-05", "I live in Graz. I work at Norrbank. I got a bike."),
        session("b", "2024-05-09", "I moved to Porto last week. I got that bike on 3 January."),
        session("c", "2024-06-01", "I joined a choir two days before the move."),
    ]
    results = []
    for name, order in (("forwards", told), ("backwards", told[::-1])):
        memory = Memory(space=name, timezone="UTC")
        for each in order:
            memory.consolidate(write(tmp_path / f"{each['id']}.jsonl", each))
        results.append(contents(memory))
    assert results[0] == results[1]
    held = {each.value: each.superseded for each in memory.facts()}
    assert held == {"Graz": True, "Porto": False, "Norrbank": False}
    assert [each.value for each in memory.facts(about="home", as_of="2024-02-01")] == ["Graz"]


def test_a_bad_line_is_named_and_the_rest_goes_in(memory, tmp_path):
    path = tmp_path / "a.jsonl"
    path.write_text("{oops\n" + json.dumps(GRADUATED) + "\n")
    for done in (1, 0):
        report = memory.consolidate(path)
        assert (report.done, report.failed, report.ok) == (done, 1, False)
        assert "a.jsonl, line 1" in report.reasons[0].source


def test_input_with_no_transcript_is_an_error_and_makes_no_space(memory, home, tmp_path):
    (tmp_path / "notes.txt").write_text("hello")
    with pytest.raises(YesterError, match=r"notes\.txt"):
        memory.consolidate(tmp_path / "notes.txt")
    with pytest.raises(InputError, match="no file or folder"):
        memory.consolidate(tmp_path / "absent")
    with pytest.raises(NotFoundError):
        memory.ask("When did I move?")
    assert not home.exists()


def test_a_failed_session_is_tried_again_and_can_be_recalled_meanwhile(scripted, tmp_path):
    scripted.say(completion("Happy to help!"))
    memory, path = with_model(scripted), write(tmp_path / "a.jsonl", GRADUATED)
    report = memory.consolidate(path)
    assert (report.failed, report.empty, memory.status().sessions["failed"]) == (1, 0, 1)
    assert "graduated yesterday" in memory.recall("my sister").text
    scripted.say(rows(event("My sister graduated", "graduated", subject="user's sister")))
    assert memory.consolidate(path).done == 1


def test_a_model_that_finds_nothing_is_flagged(scripted, tmp_path):
    report = with_model(scripted).consolidate(write(tmp_path / "a.jsonl", GRADUATED))
    assert report.empty == 1
    assert "built-in extractor finds a dated one" in report.warnings[0]


def test_an_invented_row_is_kept_only_as_a_rejection(scripted, tmp_path):
    scripted.say(rows(fact("My sister graduated", "sister", "Beatrix")))
    memory = with_model(scripted)
    assert memory.consolidate(write(tmp_path / "a.jsonl", GRADUATED)).rejected == 1
    assert memory.facts() == []
    assert memory.activity().rejected[0].unsupported == ["Beatrix"]


def many(count):
    return [
        session(f"s{n}", "2024-03-01", f"I sold {n + 2} goats yesterday.") for n in range(count)
    ]


def test_a_bad_key_stops_the_run_at_once(scripted, tmp_path):
    scripted.say(failure(401))
    report = with_model(scripted, concurrency=1).consolidate(write(tmp_path / "a.jsonl", *many(30)))
    assert (report.pending, report.ok) == (30, False)
    assert "API key" in report.stopped
    assert len(scripted.requests) <= 2


def test_a_dry_run_and_a_token_cap(scripted, home, tmp_path):
    scripted.say(rows(usage=(1500, 100)))
    memory, path = with_model(scripted, concurrency=1), write(tmp_path / "a.jsonl", *many(5))
    estimate = memory.consolidate(path, dry_run=True)
    assert (estimate.estimated_calls, scripted.requests, home.exists()) == (5, [], False)
    capped = memory.consolidate(path, max_tokens=3600)
    assert (capped.empty, capped.pending, capped.ok) == (2, 3, True)
    assert memory.consolidate(path).empty == 3
    assert len(scripted.requests) == 5


def test_old_rows_stay_until_another_model_has_new_ones(memory, scripted):
    tell(memory, "2024-03-02", "I sold the van yesterday.")
    scripted.say(completion("no"))
    assert with_model(scripted).consolidate(again=True).failed == 1
    assert spans(memory) == [("sold the van", "2024-03-01")]
    scripted.say(rows(event("I sold the van yesterday", "sold van", "yesterday")))
    with_model(scripted).consolidate(again=True)
    assert spans(memory) == [("sold van", "2024-03-01")]
    assert memory.doctor() == []


def test_a_key_in_the_environment_is_no_request(monkeypatch, scripted):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-for-openai")
    with pytest.raises(InputError, match="without its server"):
        Memory(model="m")
    tell(with_model(scripted), "2024-03-02", "Hello.")
    assert "sk-for-openai" not in str(scripted.requests[0].headers)


def test_secrets_reach_no_file_and_no_request(scripted, home):
    tell(with_model(scripted), "2024-03-02", "I ran export SERVICE_TOKEN=zq8v1xk27plm3 today")
    assert "zq8v1xk27plm3" not in str(scripted.requests[0].body)
    assert files_with(home, "zq8v1xk27plm3") == []
    assert stat.S_IMODE((home / "spaces/default").stat().st_mode) == 0o700


def test_a_lost_index_is_an_error_until_it_is_made_again(memory, home):
    tell(memory, "2024-03-02", "I sold the van yesterday.")
    before = contents(memory)
    shutil.rmtree(home / "spaces/default/index")
    with pytest.raises(StoreError, match="yester rebuild"):
        Memory().recall("van")
    assert "rebuild" in memory.doctor()[0].remedy
    memory.rebuild()
    assert contents(memory) == before


def test_another_embedder_gets_its_own_index(memory, scripted):
    def embeddings(request):
        data = [
            {"index": i, "embedding": [1, len(t), 3]} for i, t in enumerate(request.body["input"])
        ]
        return Response(json.dumps({"data": data}).encode())

    scripted.say(embeddings)
    tell(memory, "2024-03-02", "I sold the van yesterday.")
    other = Memory(embedding_model="e", embedding_base_url=scripted.url)
    with pytest.raises(StoreError, match="another embedder"):
        other.recall("van")
    other.consolidate()
    assert "sold the van" in other.recall("van").text


def test_only_rebuild_changes_the_zone(memory):
    memory.add([{"role": "user", "content": "I ran today."}], said_at="2026-02-02T03:00Z")
    moved = Memory(timezone="America/Los_Angeles")
    with pytest.raises(InputError, match="yester rebuild --timezone"):
        tell(moved, "2026-03-01", "Hello.")
    moved.rebuild()
    assert spans(memory) == [("ran", "2026-02-01")]


def test_a_newer_store_is_refused_untouched(memory, home):
    tell(memory, "2024-03-02", "Hello.")
    with Space(home, "default").writing() as connection:
        write_meta(connection, format="99")
    before = (home / "spaces/default/record.duckdb").read_bytes()
    for use in (memory.timeline, memory.rebuild, lambda: tell(memory, "2024-03-03", "Hi.")):
        with pytest.raises(StoreError, match="Upgrade yester"):
            use()
    assert (home / "spaces/default/record.duckdb").read_bytes() == before


def test_a_migration_is_all_or_nothing(memory, monkeypatch):
    from yester.store import migrations

    def breaks(connection):
        connection.execute("DELETE FROM events")
        raise OSError("disk full")

    tell(memory, "2024-03-02", "I sold the van yesterday.")
    with monkeypatch.context() as patch:
        patch.setattr(migrations, "MIGRATIONS", [*migrations.MIGRATIONS, breaks])
        with pytest.raises(StoreError, match="disk full"):
            memory.timeline()
    assert len(memory.timeline()) == 1


def test_a_reader_sees_what_other_writers_add(memory):
    tell(memory, "2024-03-02", "Hello.")
    assert memory.ask("When did I sell the van?").status == "unknown"
    texts = ["I sold the van yesterday.", "I adopted a cat today.", "I met Ilka today."]
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda text: tell(Memory(), "2024-03-05", text), texts))
    assert memory.ask("When did I sell the van?").value.best == date(2024, 3, 4)
    assert len(memory.timeline()) == 3


def test_doctor_sees_a_jump_in_empty_sessions_and_an_overdue_run(memory, home, tmp_path):
    memory.consolidate(write(tmp_path / "a.jsonl", *many(20)))
    assert memory.doctor() == []
    memory.consolidate(
        write(tmp_path / "b.jsonl", *(session("e", "2024-04-01", f"ping {n}") for n in range(20)))
    )
    assert "Empty sessions jumped" in memory.doctor()[0].problem
    (home / "yester.toml").write_text('[sources]\nwork = ["logs"]\n')
    assert "overdue" in Memory(space="work").doctor()[0].problem


def test_doctor_sees_rows_and_vectors_that_lack_each_other(memory, home):
    tell(memory, "2024-03-02", "I sold the van yesterday.")
    with Space(home, "default").writing() as connection:
        connection.execute("UPDATE mentions SET id = 'other'; UPDATE turns SET text = ' '")
    problems = " ".join(finding.problem for finding in memory.doctor())
    assert all(words in problems for words in ("without text", "index lacks", "entries without"))


def test_doctor_seeks_a_stored_sentence_again(memory):
    tell(memory, "2024-03-02", "I sold the van yesterday.")
    with memory._space.writing() as connection:
        memory._space.index.tidy(connection)
        connection.execute("UPDATE turns SET text = 'quite different words'")
    assert "not found by its own words" in memory.doctor()[0].problem


def test_a_long_log_of_timed_messages_is_stored_once(memory, tmp_path):
    times = (f"2024-03-02T{9 + n // 60:02}:{n % 60:02}:00Z" for n in range(150))
    messages = [{"role": "user", "content": f"Try {at}?", "timestamp": at} for at in times]
    for name in ("first", "copy"):
        path = write(tmp_path / f"{name}.jsonl", {"id": name, "messages": messages})
        assert memory.consolidate(path).ok
        assert memory.sql("SELECT count(*) FROM turns").rows[0][0] == 150
