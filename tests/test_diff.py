import pytest
from chats import run, session, tell, write
from scripted import completion, event, failure, rows

from yester import Memory, YesterError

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
    assert Memory(base_url=scripted.url).diff(["builtin", "m"], [path]).extractors[1].failed == 1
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
