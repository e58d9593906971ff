import json
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from chats import tell
from hypothesis import given, settings
from hypothesis import strategies as st
from test_reading import FORMATS

from yester import InputError, Memory, find_dates
from yester.dates import read_phrase
from yester.formats import read_files
from yester.ingest.extraction.builtin import BuiltinExtractor
from yester.ingest.extraction.interface import Excerpt
from yester.ingest.grounding import ground
from yester.ingest.redaction import MARK, redact
from yester.models.verifier import LocalVerifier
from yester.query.asking.planning import Planner
from yester.records.transcript import Turn

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=300)
VOCABULARY = """
I we my you she it that the a an and but or so if not never was is have been did will moved sold got
plan cancelled to from on in at of for since until before after ago last next this first which what
when how many long between order days weeks months years yesterday Monday sat May 31st 29 0 9999
2/30
2024-02-29 Q5 mid late Christmas two couple Ilka van token = : , . ? - ( ) ' " now actually said who
""".split()  # noqa: SIM905
sentences = st.lists(st.sampled_from(VOCABULARY), min_size=1, max_size=16).map(" ".join) | st.text(
    max_size=40
)
moments = st.datetimes(datetime(1000, 1, 1), datetime(8999, 1, 1))
junk = st.recursive(
    st.none() | st.booleans() | st.floats() | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["type", "text", "id"]), inner)
    ),
    max_leaves=4,
)


@seeded
@given(sentences, moments)
def test_the_date_grammar(text, said_at):
    for phrase in find_dates(text, said_at=said_at):
        span = phrase.span
        assert text[phrase.start : phrase.end] == phrase.text
        assert span.best is None or span.first <= span.best <= span.last
    reading = read_phrase(text, said_on=said_at.date(), tense="past")
    assert not reading or (reading.span.days or 1) >= 1


@seeded
@given(sentences, sentences, moments)
def test_the_builtin_extractor_quotes_its_source(one, other, said_at):
    excerpt = Excerpt((Turn("t", "s", 0, "user", None, said_at, f"{one}. {other}"),))
    rows = BuiltinExtractor().extract(excerpt).rows
    assert all(row.quote in excerpt.turns[0].text for row in [*rows.events, *rows.facts])
    grounding = ground(rows, excerpt, LocalVerifier())
    assert len(grounding.kept) + len(grounding.rejected) == len(rows.events) + len(rows.facts)


@pytest.fixture(scope="module")
def told(tmp_path_factory):
    memory = Memory(tmp_path_factory.mktemp("fuzz"), timezone="UTC", model="builtin")
    tell(memory, "2024-03-02", "I sold the van yesterday. Ilka moved to Graz in May. I got a van.")
    return memory


@seeded
@given(
    st.sampled_from(
        ["", "when did", "how many", "how long", "which came first,", "what", "order of"]
    ),
    sentences,
)
def test_the_question_grammar(told, opening, rest):
    question = f"{opening} {rest}"
    try:
        answer = told.ask(question, now="2024-06-01")
    except InputError:
        assert not question.strip() or Planner(None).plan(question).operation != "other"
    else:
        assert (answer.value is not None) == (answer.status == "answered")


@seeded
@given(st.sampled_from(list(FORMATS)), st.data())
def test_the_readers(name, data):
    def damaged(value):
        if not value or not isinstance(value, dict | list) or data.draw(st.integers(0, 4)) == 0:
            return data.draw(junk)
        key = data.draw(
            st.sampled_from(list(value) if isinstance(value, dict) else range(len(value)))
        )
        copy = value.copy()
        copy[key] = damaged(value[key])
        return copy

    value = damaged(FORMATS[name])
    with TemporaryDirectory() as folder:
        path = Path(folder) / name
        path.write_text(
            "\n".join(
                map(
                    json.dumps, value if name.endswith("l") and isinstance(value, list) else [value]
                )
            )
        )
        assert list(read_files([path]))


@seeded
@given(sentences)
def test_redaction_only_replaces(text):
    assert all(piece in text for piece in redact(text).split(MARK))


def test_a_megabyte_with_no_full_stop(memory):
    text = "and then " * 115_000 + "I sold the van yesterday"
    assert tell(memory, "2024-03-02", text).done == 1
    assert memory.sql("SELECT length(text) FROM turns").rows == [[len(text)]]
