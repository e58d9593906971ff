"""The MCP tools, as an agent meets them."""

import asyncio
import os

import pytest
from chats import YESTER, stored, tell
from mcp import Client, StdioServerParameters

from yester.server.tools import mcp_server


def talk(server, conversation):
    """Run `conversation(call)`, where a call gives a tool's data, or else its text."""

    async def run():
        async with Client(server) as client:

            async def call(tool, **arguments):
                result = await client.call_tool(tool, arguments)
                return result.structured_content or result.content[0].text

            return await conversation(call)

    return asyncio.run(run())


@pytest.fixture
def server(memory):
    return mcp_server(lambda _: memory)


def test_tools_say_what_they_do_and_which_destroy(server):
    tools = {tool.name: tool for tool in asyncio.run(server.list_tools())}
    assert {n for n, t in tools.items() if t.annotations.destructive_hint} == {"correct", "forget"}
    writing = {name for name, tool in tools.items() if not tool.annotations.read_only_hint}
    assert writing == {"remember", "correct", "forget"}
    assert [t.name for t in tools.values() if "\n" in t.description or "  " in t.description] == []


def test_forget_shows_what_would_go_and_needs_its_code(memory, server):
    tell(memory, "2024-03-09", "I sold the van today.", "Ok.", "I met Ilka today.")

    async def conversation(call):
        first = await call("forget", text="van")
        assert [turn["text"] for turn in first["forgotten"]["sample"]] == stored(memory)[0][:2]
        assert not (await call("forget", text="van", confirm="yes"))["done"]
        assert not (await call("forget", text="Ilka", confirm=first["confirm"]))["done"]
        tell(memory, "2024-03-10", "I miss the van.")
        again = await call("forget", text="van", confirm=first["confirm"])
        assert (again["done"], again["forgotten"]["turns"], memory.status().turns) == (False, 3, 4)
        tell(memory, "2024-03-11", "Yes, do it.")
        assert (await call("forget", text="van", confirm=again["confirm"]))["done"]
        assert (await call("forget", text="van"))["text"] == "Nothing matches."
        assert "Name one thing" in await call("forget")

    talk(server, conversation)
    assert stored(memory) == [["I met Ilka today."], ["Yes, do it."]]


def test_correct_gives_the_row_as_it_now_is(memory, server):
    tell(memory, "2024-03-09", "I sold the van today.")

    async def conversation(call):
        row = (await call("correct", id=memory.timeline()[0].id, date="2024-02-01"))["row"]
        return row["span"]["best"], await call("correct", id=row["id"], retract=True)

    assert (talk(server, conversation), memory.timeline()) == (("2024-02-01", {"row": None}), [])


def test_recall_before_anything_is_remembered(server):
    assert talk(server, lambda call: call("recall", question="Hi")) == "Nothing is remembered yet."


def test_metadata_narrows_what_is_recalled(server):
    async def conversation(call):
        await call("remember", text="I sold the van.", metadata={"channel": "web"})
        await call("remember", text="I sold the canoe.", metadata={"channel": "phone"})
        return await call("recall", question="What did I sell?", where={"channel": "web"})

    text = talk(server, conversation)
    assert ("van" in text, "canoe" in text) == (True, False)


@pytest.mark.parametrize(("folder", "seen"), [("tern/src", ["tern"]), ("other", ["tern", "wren"])])
def test_the_project_of_the_starting_folder_is_favoured(memory, tmp_path, folder, seen):
    for project, database in (("tern", "Postgres"), ("wren", "SQLite")):
        said = [{"role": "user", "content": f"I upgraded {database} today."}]
        memory.add(said, said_at="2024-03-05", project=project)
    (tmp_path / folder).mkdir(parents=True)

    async def conversation(call):
        lists = [await call("timeline"), await call("timeline", project="wren")]
        await call("remember", text="I fixed the login bug today.")
        return [sorted(event["project"] for event in each["result"]) for each in lists]

    server = StdioServerParameters(
        command=YESTER[0], args=[*YESTER[1:], "mcp"], env=dict(os.environ), cwd=tmp_path / folder
    )
    assert talk(server, conversation) == [seen, ["wren"]]
    assert [e.project for e in memory.timeline(about="login")] == [None if seen[1:] else "tern"]


def test_an_unsure_answer_lists_candidates_whose_ids_the_operations_take(memory, server):
    tell(memory, "2024-03-01", "I adopted a dog today.")
    tell(memory, "2024-03-09", "I sold the van today.")

    async def conversation(call):
        unsure = await call("ask", question="When did I adopt a cat?")
        assert unsure["status"] == "unknown"
        [dog] = [event["id"] for event in unsure["events"] if "dog" in event["quote"]]
        answers = [
            await call("between", one=dog, other="sold the van"),
            await call("ago", event=dog, now="2024-03-04"),
            await call("order", events=["sold the van", dog]),
        ]
        return [answers[0]["value"], answers[1]["value"], answers[2]["events"][0]["id"] == dog]

    assert talk(server, conversation) == [8, 3, True]
