import csv
import io

import pytest
from chats import contents, files_with, session, spans, tell, unpacked, write
from scripted import event, rows

from yester import InputError, Memory, NotFoundError
from yester.upkeep.spreadsheets import write_csv

WORD = "zanthorbia"
SESSIONS = [
    session("old", "2024-01-10", "I live in Graz. I bought a kayak yesterday."),
    session(
        "secret", "2024-04-20", "Hello again.", "Hi.", "I moved to Zanthorbia on April 15.", "Nice."
    ),
    session("new", "2024-05-01", "I adopted a cat today."),
]


@pytest.mark.parametrize(
    "what", [{"text": "ZANTHORBIA"}, {"session": "secret"}, {"before": "2024-04-21"}, {"all": True}]
)
def test_what_is_forgotten_is_in_no_file_and_does_not_return(memory, home, tmp_path, what):
    path = write(tmp_path / "a.jsonl", *SESSIONS)
    memory.consolidate(path)
    memory.write_brief(home / "brief")
    assert len(files_with(home, WORD)) > 3
    assert memory.forget(**what, dry_run=True).turns > 0
    assert WORD in unpacked(memory)
    memory.forget(**what)
    assert files_with(home, WORD[:-2]) == []
    for step in (
        lambda: memory.consolidate(write(tmp_path / "copy.jsonl", *SESSIONS)),
        memory.rebuild,
    ):
        step()
        assert files_with(home, WORD[:-2]) == []
        assert WORD not in unpacked(memory) + memory.recall(WORD).text.lower()
    assert memory.doctor() == []
    assert len(memory.timeline(about="cat")) == ("all" not in what)


def test_a_superseded_fact_returns_and_the_session_can_grow(memory, tmp_path):
    memory.consolidate(write(tmp_path / "a.jsonl", *SESSIONS))
    memory.forget(text=WORD)
    assert [(fact.value, fact.superseded) for fact in memory.facts()] == [("Graz", False)]
    grown = SESSIONS[1] | {
        "messages": [*SESSIONS[1]["messages"], {"role": "user", "content": "I met Ilka today."}]
    }
    assert memory.consolidate(write(tmp_path / "a.jsonl", grown)).turns == 1
    assert spans(memory, about="Ilka") == [("met Ilka", "2024-04-20")]


def test_words_that_other_rows_borrowed_go_too(scripted, home):
    borrowed = event("I sold it today", "sold the Zanthorbia", "today", turn=2)
    scripted.say(rows(borrowed, event("no such quote about Zanthorbia", "x")))
    memory = Memory(timezone="UTC", model="m", base_url=scripted.url)
    tell(memory, "2024-03-01", "Do you know my Zanthorbia?", "No.", "I sold it today.")
    assert spans(memory) == [("sold the Zanthorbia", "2024-03-01")]
    memory.forget(text=WORD)
    assert (files_with(home, WORD), WORD in unpacked(memory)) == ([], False)


def test_forget_takes_exactly_one_thing(memory):
    tell(memory, "2024-03-01", "I paid 50% (a lot).")
    for what in ({}, {"text": " "}, {"text": "a", "all": True}):
        with pytest.raises(InputError):
            memory.forget(**what)
    with pytest.raises(NotFoundError):
        memory.forget(session="absent")
    assert memory.forget(text=".*").turns == 0
    assert memory.forget(text="50%  (A").turns == 1


def test_corrections_survive_imports_other_extractors_and_rebuild(memory, scripted):
    tell(memory, "2024-03-10", "I sold the van yesterday. I bought a boat today. I met Ilka today.")
    by_words = {each.predicate: each.id for each in memory.timeline()}
    assert str(memory.correct(by_words["sold the van"], date="2024-02-01").span) == "2024-02-01"
    assert memory.correct(by_words["bought a boat"], status="cancelled").status == "cancelled"
    assert memory.correct(by_words["met Ilka"], retract=True) is None
    found = [("sold the van", "yesterday"), ("bought a boat", "today"), ("met Ilka", "today")]
    scripted.say(rows(*(event(f"{words} {when}", words, when) for words, when in found)))
    other = Memory(model="m", base_url=scripted.url)
    for step in (
        memory.rebuild,
        lambda: other.consolidate(again=True),
        lambda: tell(memory, "2024-03-12", "I sold the van on March 9."),
    ):
        step()
        assert [(str(e.span), e.status) for e in memory.timeline()] == [
            ("2024-02-01", "happened"),
            ("2024-03-10", "cancelled"),
        ]
    assert memory.doctor() == []


def test_export_and_import_give_the_same_space(memory, tmp_path):
    source = write(
        tmp_path / "a.jsonl", *SESSIONS, session("undated", None, "I sold the van. 東京\u2028😀")
    )
    memory.consolidate(source)
    memory.correct(memory.timeline(about="kayak")[0].id, date="May 2023")
    memory.forget(session="secret")
    with (tmp_path / "export.jsonl").open("w", encoding="utf-8") as out:
        memory.export(out)
    copy = Memory(space="copy")
    copy.import_(tmp_path / "export.jsonl")
    assert contents(copy) == contents(memory)
    assert copy.consolidate(source).turns == 0
    with pytest.raises(InputError, match="exists already"):
        copy.import_(tmp_path / "export.jsonl")
    lines = (tmp_path / "export.jsonl").read_bytes().splitlines(keepends=True)
    for damaged in (lines[:-2], [lines[0], b'{"turns": {"id": 1}}\n'], [source.read_bytes()]):
        (tmp_path / "damaged.jsonl").write_bytes(b"".join(damaged))
        with pytest.raises(InputError):
            Memory(space="damaged").import_(tmp_path / "damaged.jsonl")
        assert not Memory(space="damaged").exists


def test_csv_holds_no_formula(memory):
    memory.add(
        [{"role": "user", "name": "=cmd()", "content": "I sold the van today."}],
        said_at="2024-03-01",
    )
    out = io.StringIO()
    write_csv(memory.timeline(), out)
    assert next(csv.DictReader(io.StringIO(out.getvalue())))["subject"] == "'=cmd()"


def test_sql_reads_the_views_and_nothing_else(memory, tmp_path):
    tell(memory, "2024-03-10", "I sold the van yesterday.")
    assert memory.sql("SELECT predicate, day(best_day) FROM events").rows == [["sold the van", 9]]
    private = write(tmp_path / "private.jsonl", SESSIONS[0])
    for query in (
        f"FROM read_text('{private}')",
        f"FROM '{private}'",
        f"COPY events TO '{tmp_path}/out.csv'",
        "DELETE FROM events",
        "SELECT 1; SELECT 2",
        "SET enable_external_access = true",
        "FROM meta",
        "FROM glob('/*')",
    ):
        with pytest.raises(InputError):
            memory.sql(query)


def test_a_corrected_event_outlives_an_extractor_that_misses_it(memory, scripted):
    tell(memory, "2024-03-10", "I sold the van yesterday. I bought a boat today.")
    memory.correct(memory.timeline(about="van")[0].id, date="2024-02-01")
    scripted.say(rows())
    Memory(model="m", base_url=scripted.url).consolidate(again=True)
    assert spans(memory) == [("I sold the van yesterday", "2024-02-01")]
    memory.rebuild()
    assert spans(memory) == [("I sold the van yesterday", "2024-02-01")]
