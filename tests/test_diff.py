import pytest
from chats import run, session, tell, write
from scripted import completion, event, fact, failure, rows

from yester import Memory, YesterError
from yester.ingest.extraction.builtin import BuiltinExtractor
from yester.ingest.extraction.interface import Extraction
from yester.records.rows import Rows

TEXT = "I sold the van yesterday. I met Ilka on Monday and called her today. <script>x</script>"
SOLD = event("I sold the van yesterday", "sold the van", "yesterday")
UNDATED = event("I met Ilka on Monday", "met Ilka")
INVENTED = event("I sold the van yesterday", "sold the van to Tobiah", "yesterday")


@pytest.fixture
def path(tmp_path):
    return write(tmp_path / "a.jsonl", session("s", "2024-03-07", TEXT))


def test_rows_are_aligned_and_inventions_marked(scripted, path, home):
    scripted.say(rows(SOLD, UNDATED, INVENTED, usage=(900, 100)))
    diff = Memory(timezone="UTC").diff(["builtin", f"m@{scripted.url}"], [path])
    [compared] = diff.sessions
    assert [group.kind for group in compared.groups] == ["shared", "dates", "some"]
    assert "[Tobiah]" in compared.invented[0].marked("[", "]")
    model = diff.extractors[1]
    assert (model.invented, model.rows, model.tokens) == (1, 3, 1000)
    assert "<mark>Tobiah</mark>" in diff.html()
    assert "<script>" not in diff.html()
    assert not home.exists()


def test_repeats_show_a_models_own_noise(scripted, memory):
    tell(memory, "2024-03-07", TEXT)
    scripted.say(rows(SOLD), rows(UNDATED), rows(SOLD), rows(UNDATED))
    diff = Memory(base_url=scripted.url).diff(["m", "m"], sample=5, runs=2)
    assert diff.extractors[0].self_agreement == 0
    assert "within the noise" in diff.verdicts[0]


def test_failures_are_counted_and_a_bad_key_stops(scripted, path):
    scripted.say(completion("Happy to help!"))
    model = Memory(base_url=scripted.url).diff(["builtin", "m"], [path]).extractors[1]
    assert (model.failed, model.missed, model.miss_rate) == (1, 0, None)
    scripted.say(failure(401))
    with pytest.raises(YesterError, match="API key"):
        Memory(base_url=scripted.url).diff(["builtin", "m"], [path])


def test_the_gate(scripted, path, tmp_path):
    scripted.say(rows(SOLD, INVENTED))
    command = [
        "diff",
        "builtin",
        "m",
        path,
        "--base-url",
        scripted.url,
        "--html",
        tmp_path / "r.html",
    ]
    assert [run(*command, "--fail-above", rate).returncode for rate in (0.4, 0.5)] == [1, 0]
    assert "Tobiah" in (tmp_path / "r.html").read_text()


def compared(scripted, tmp_path, texts, one, other):
    """Two models' rows for one session."""
    scripted.say(lambda request: rows(*(one if request.body["model"] == "a" else other)))
    path = write(tmp_path / "b.jsonl", session("s", "2024-03-07", *texts))
    return Memory(base_url=scripted.url).diff(["a", "b"], [path])


CANOE = "I sold my old canoe to Priya, 140 euros."


@pytest.mark.parametrize(
    ("row", "marked"),
    [
        (
            event(CANOE, "sold a stolen yacht to Gustav for 900", "last Friday"),
            "user | sold a [stolen] [yacht] to [Gustav] for [900] | happened | [last] [Friday]",
        ),
        (
            event("I sold a yacht", "sold a yacht to Priya"),
            "user | sold a [yacht] to Priya | happened, quoting [I sold a yacht]",
        ),
        (
            event(CANOE, "sold the canoe for 14 euros, not 140"),
            "user | sold the canoe for [14] euros, not 140 | happened",
        ),
        (
            event(CANOE, "sold the old canoe", status="denied"),
            "user | sold the old canoe | [denied]",
        ),
    ],
)
def test_every_unsupported_word_is_marked(scripted, tmp_path, row, marked):
    [invention] = compared(scripted, tmp_path, [CANOE], [row], []).sessions[0].invented
    assert (invention.marked("[", "]"), invention.source) == (marked, f"user: {CANOE}")


def test_saying_nothing_does_not_win(scripted, tmp_path):
    diff = compared(scripted, tmp_path, [TEXT], [SOLD, UNDATED, INVENTED], [])
    assert [(each.missed, each.miss_rate.value) for each in diff.extractors] == [(0, 0), (2, 1)]
    assert [(miss.extractor, miss.found_by) for miss in diff.sessions[0].missed] == [
        ("b", ["a"])
    ] * 2
    assert diff.silent == ["b"] and "b gave no row." in diff.verdicts[0]
    command = ["diff", "b", "builtin", tmp_path / "b.jsonl", "--base-url", scripted.url]
    done = run(*command, "--fail-above", 0.5, "--fail-missed-above", 0.5)
    assert done.returncode == 1 and "found some: b.\nMissed over 50.0%: b." in done.stdout


MOVED = "I moved to Tartu on Monday."
SWAM = ["I swam in the lake on Monday.", "Good.", "I swam in the lake on Tuesday."]


@pytest.mark.parametrize(
    ("texts", "one", "other", "missed"),
    [
        ([MOVED], [event(MOVED, "moved to Tartu")], [fact(MOVED, "home town", "Tartu")], 0),
        (
            [MOVED, "Nice.", f"Yes, {MOVED}"],
            [event(MOVED, "moved to Tartu", "on Monday")],
            [event(MOVED, "moved to Tartu", "on Monday", turn=2)],
            0,
        ),
        (
            SWAM,
            [event(SWAM[0], "swam in the lake", "on Monday")],
            [event(SWAM[2], "swam in the lake", "on Tuesday", turn=2)],
            1,
        ),
    ],
)
def test_a_row_in_another_form_or_place_is_no_miss(scripted, tmp_path, texts, one, other, missed):
    diff = compared(scripted, tmp_path, texts, one, other)
    assert [(e.rows, e.invented, e.missed) for e in diff.extractors] == [(1, 0, missed)] * 2


def test_a_builtin_row_that_the_source_does_not_support_is_no_miss(scripted, path, monkeypatch):
    found = Extraction(Rows(events=[SOLD, INVENTED], facts=[]))
    monkeypatch.setattr(BuiltinExtractor, "extract", lambda *_: found)
    diff = Memory(base_url=scripted.url).diff(["builtin", "m"], [path])
    assert [miss.text for miss in diff.sessions[0].missed] == [
        "user | sold the van | happened | yesterday"
    ]


def test_inventions_come_first_and_sessions_are_folded(scripted, tmp_path):
    sessions = [session(f"s{n}", "2024-03-07", f"{TEXT} Number {n}.") for n in range(21)]
    scripted.say(lambda request: rows(SOLD, *[INVENTED] * ("Number 20" in request.text)))
    diff = Memory(base_url=scripted.url).diff(["m", "m"], [write(tmp_path / "c.jsonl", *sessions)])
    before, *folded = diff.html().split("<details>")
    assert "<mark>Tobiah</mark>" in before and len(folded) == 21


@pytest.mark.parametrize("html", ["missing/report.html", ".", "a.jsonl"])
def test_a_report_that_cannot_be_written_is_refused_at_the_start(scripted, path, html):
    done = run("diff", "builtin", f"m@{scripted.url}", path, "--html", path.parent / html)
    assert done.returncode == 2 and "Cannot write" in done.stderr and scripted.requests == []
