"""Word search in Chinese and Japanese."""

import pytest
from chats import tell

CHINESE = [
    "今天天气很好，我们去公园散步。",
    "我在学习做意大利面。",
    "明天要开会，有点紧张。",
    "这本书写得真好。",
]
JAPANESE = [
    "今日は会議が多くて疲れた。",
    "週末は京都へ行くつもりです。",
    "新しい本を読み始めました。",
]


@pytest.mark.parametrize(
    ("others", "sought", "question"),
    [
        (CHINESE, "医生说我对花生过敏，以后要注意。", "我对什么过敏？"),
        (CHINESE, "邻居送了我一只猫。", "猫"),
        (JAPANESE, "実はそばアレルギーがあるんです。", "アレルギーは？"),
    ],
)
@pytest.mark.parametrize("is_reply", [False, True])
def test_the_turn_with_the_word_is_recalled(memory, others, sought, question, is_reply):
    for day, text in enumerate([*others, sought, *others], 1):
        tell(memory, f"2024-03-{day:02}", *(["嗯"] * is_reply), text)
    role = "assistant" if is_reply else "user"
    found = [each.text for each in memory.search(question, limit=20) if each.role == role]
    assert found[:1] == [sought]
