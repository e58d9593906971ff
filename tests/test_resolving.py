import pytest
from tellings import mention, told


@pytest.mark.parametrize(
    ("said", "predicate", "phrase", "status", "span", "dated"),
    [
        (
            "2021-06-10",
            "sold the van",
            "last week",
            "happened",
            "2021-05-31 to 2021-06-06",
            "stated",
        ),
        ("01-03", "launched", "on December 28", "happened", "2023-12-28", "stated"),
        ("01-03", "launch", "on December 28", "planned", "2024-12-28", "stated"),
        ("05-10", "just got back", None, "happened", "2024-05-07 to 2024-05-10", "implied"),
        ("05-10", "was just a scratch", None, "happened", "by 2024-05-10", "implied"),
        ("05-10", "sold the van", None, "happened", "by 2024-05-10", "implied"),
        ("05-10", "sell the van", None, "planned", "from 2024-05-10", "implied"),
        ("05-10", "sold the van", "on February 30", "happened", "by 2024-05-10", "implied"),
        (None, "broke the boiler", "yesterday", "happened", "undated", "undated"),
        (None, "broke the boiler", "on 3 May 2020", "happened", "2020-05-03", "stated"),
    ],
)
def test_a_row_is_dated_by_its_words(said, predicate, phrase, status, span, dated):
    found = told(said, predicate, phrase, status)
    assert (str(found.span), found.dated) == (span, dated)


def test_a_row_says_when_the_date_order_decided():
    assert told("06-01", "signed", "on 04/03").date_order_assumed
    assert not told("06-01", "signed", "on 04/23").date_order_assumed


def test_an_assistant_does_its_work_on_the_day_that_it_reports_it():
    assert str(told("05-10", "fixed the build", subject="assistant").span) == "2024-05-10"


def test_an_identity_does_not_depend_on_the_place_in_the_excerpt():
    first = told("05-10", "sold the van")
    assert mention("05-10", first.row.model_copy(update={"turn": 7})).id == first.id
    assert told("05-10", "sold the car").id != first.id
