"""Questions about decisions, and about what was done in a period."""

from chats import tell

from yester import Memory

NOW = "2024-06-12"


def test_why_gives_the_reason(memory):
    tell(memory, "2024-06-03", "We're going with Valkey for the cache because it is BSD licensed.")
    answer = memory.ask("Why did we choose Valkey?")
    assert answer.value == memory.sql(answer.sql).rows[0][0] == "it is BSD licensed"
    assert memory.ask("Why did we choose Kafka?").status == "unknown"


def test_what_did_i_do_is_the_recap(memory):
    tell(memory, "2024-06-05", "I sold the van yesterday.")
    tell(memory, "2024-05-05", "I painted the shed yesterday.")
    answer = memory.ask("What did I do last week?", now=NOW)
    assert answer.text == memory.recap("2024-06-03", "2024-06-09").text
    assert ("van" in answer.value, "shed" in answer.value) == (True, False)


def test_a_value_that_differs_by_project_needs_one_named():
    memory = Memory(timezone="UTC")
    for project, database in (("tern", "Postgres"), ("skua", "MySQL")):
        said = [{"role": "user", "content": f"Our database is {database}."}]
        memory.add(said, said_at="2024-06-03", project=project)
    assert memory.ask("What is our database?").status == "undecided"
    assert memory.ask("What is our database?", project="tern").value == "Postgres"


def test_a_question_that_is_too_long_says_so(memory):
    tell(memory, "2024-06-05", "I sold the van yesterday.")
    assert "too long" in memory.ask(f"Which came first: {'the van, ' * 150}or the shed?").text
