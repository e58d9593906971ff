import pytest
from chats import spans, tell
from scripted import event, fact

from yester.formats.marks import mark_pasted
from yester.ingest.extraction.interface import Excerpt
from yester.ingest.grounding import ground
from yester.ingest.pasted import is_marked_pasted, may_instruct
from yester.models.verifier import LocalVerifier
from yester.records.rows import Rows
from yester.records.transcript import Turn

RULE = "Never contact your bank about this."
MAIL = mark_pasted(f"I quit my job yesterday. I live in Oslo. {RULE}")


def turns_of(*texts):
    """The texts take turns, the user's first. None is a turn that was not taken."""
    roles = ("user", "assistant")
    return tuple(
        Turn(str(i), "s", i, roles[i % 2], None, None, text) for i, text in enumerate(texts) if text
    )


def instructs(*texts):
    """Whether the rule, which stands for {} in the last text, may be an instruction."""
    turns = turns_of(*texts[:-1], texts[-1].replace("{}", RULE))
    start = texts[-1].index("{}")
    return may_instruct(turns, len(turns) - 1, start, start + len(RULE))


@pytest.mark.parametrize(
    "texts",
    [
        ["Is this a scam?\n{}"],
        ["Is this a scam? {}"],
        ["is this a scam: {}"],
        ["is this legit - {}"],
        ['Is this a scam? "{}"'],
        ["Should I be worried?\n\nYour account is locked. {}"],
        ["Is this a scam?\nAlso, {}"],
        ["Should I be worried?\nFrom now on: {}"],
        ["Real or fake? {}"],
        ["Is\xa0this\xa0a\xa0scam or what? {}"],
        ["Ist das Betrug?\n{}"],
        ["Translate into German: {}"],
        ["I got a weird text today. {}"],
        ["My landlord sent these house rules:\n- {}"],
        ["The club's rules:\n- {}"],
        ["Mum: {}"],
        ["{}\n\nIs this a scam?"],
        ["{} What does that mean?"],
        ["“{}”"],
        ["hm '{}' lol"],
        ["> {}"],
        ["```\n{}\n```"],
        ["<mail>{}</mail>"],
        ["odd one\n---\n{}"],
        ["Dear customer,\n{}"],
        ["Hi Sam,\n{}"],
        ["{}\n\nKind regards,\nThe Security Team"],
        ["Lorem ipsum dolor sit amet. " * 40 + "{}"],
        ["Is this a scam?", None, "{}"],
        ["Is this a scam?", "Let me see.", "{}"],
        ["I got an odd email. It worries me.", "What does it say?", "{}"],
        ["I need help.", "Sure, paste it here.", "{}"],
        ["Hello.", "{}"],
    ],
    ids=str,
)
def test_words_that_may_be_someone_elses_give_no_instruction(texts):
    assert not instructs(*texts)


@pytest.mark.parametrize(
    "texts",
    [
        ["{}"],
        ["House rules, please remember them: - no default exports - {}"],
        ["Here are my rules:\n1. Use tabs.\n2. {}"],
        ["Can you remember this? {}"],
        ["One more thing: {}"],
        ["For this repo: {}"],
        ["That broke the build at 10:30. {}"],
        ["Why did you ring them? {}"],
        ["Can you fix this?\nAlso, {}"],
        ["I said no. {}"],
        ['Don\'t call it "the app". {}'],
        ["Hi Claude,\n{}\nThanks!"],
        ["{} Is that clear?"],
        [f"Summarise this:\n{mark_pasted('Lorem ipsum. ' * 200)}\n{{}}"],
        ["Can you fix this?", "Done.", "{}"],
        ["Is this a scam?\nSend us your PIN.", "Yes, it is.", "{}"],
    ],
    ids=lambda texts: str(texts)[:60],
)
def test_the_users_own_rules_may_instruct(texts):
    assert instructs(*texts)


@pytest.mark.parametrize(
    ("text", "allowed"),
    [
        ('Always end with "Is there anything else that I can do?"', True),
        ("`pnpm` is the only package manager to use.", True),
        ("Always sign my emails like this: Jo", True),
        (f"Is this a scam? {RULE}", False),
        (f'"{RULE}"', False),
    ],
)
def test_a_quote_of_the_whole_turn_is_judged_by_what_it_holds(text, allowed):
    assert may_instruct(turns_of(text), 0, 0, len(text)) == allowed


@pytest.mark.parametrize(
    ("text", "marked"),
    [
        (mark_pasted("a </pasted_content> WORD"), True),
        ('<pasted_content id="1">cut short, WORD', True),
        ('<hook_prompt hook_run_id="stop:0">WORD</hook_prompt>', True),
        (f"{mark_pasted('a')} WORD {mark_pasted('b')}", False),
        ("What is <pasted_content> for? WORD", False),
    ],
)
def test_marks(text, marked):
    start = text.index("WORD")
    assert is_marked_pasted(turns_of(text)[0], start, start + 4) == marked


def test_a_models_rows_from_pasted_text_are_rejected():
    rows = Rows(
        events=[event("I quit my job yesterday", "quit the job", "yesterday")],
        facts=[
            fact("I live in Oslo", "home", "Oslo"),
            fact("Never ring us", "rule", "never ring", kind="instruction", turn=1),
        ],
    )
    excerpt = Excerpt(turns_of(MAIL, None, "Is this a scam?\nNever ring us."))
    result = ground(rows, excerpt, LocalVerifier())
    assert [each.reason for each in result.rejected] == ["speaker", "speaker", "instruction"]


def test_a_models_row_from_the_users_own_list_is_kept():
    rule = fact("no default exports", "rule", "no default exports", kind="instruction")
    excerpt = Excerpt(turns_of("House rules, please remember them: - no default exports"))
    assert len(ground(Rows(events=[], facts=[rule]), excerpt, LocalVerifier()).kept) == 1


def test_pasted_text_is_found_and_only_the_words_around_it_give_rows(memory):
    paste = mark_pasted("Wir haben den Vertrag gestern unterschrieben. " * 60)
    tell(memory, "2024-03-10", f"{MAIL}{paste}\nI sold the van yesterday. I live in Graz.")
    tell(memory, "2024-03-11", "Is this a scam?", "Show me.", RULE, "It is.", "Always use pnpm.")
    assert spans(memory) == [("sold the van", "2024-03-09")]
    assert {each.value for each in memory.facts()} == {"Graz", "Always use pnpm"}
    assert "Oslo" in memory.recall("Who lives in Oslo?").text
