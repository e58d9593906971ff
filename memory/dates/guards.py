"""Tests on the words round a match, for phrases that are often not dates: "may", "2019", "1/2"."""

from itertools import takewhile

from yester.dates.grammar import Site
from yester.dates.tense import tense_at
from yester.dates.tokens import DateToken
from yester.dates.words import head_words, listed

_RANGE_MARKS = frozenset({"to", "-", "through", "thru", "until", "till", "and", "or", "/", "~"})
_SENTENCE_ENDS = frozenset({"", ".", "!", "?", "\n", '"', ":"})
_CLAUSE_ENDS = frozenset({"", ".", "!", "?", ";", "\n", "but", "because", "when"})
_MODERN_YEARS = range(1900, 2060)
_SETTING_REACH = 14


def _touch(left: DateToken, right: DateToken) -> bool:
    return left.end == right.start


def is_one_word(site: Site) -> bool:
    return _touch(*site.inside[-2:])


def _cue(site: Site) -> str:
    """The word before, looking past "the"."""
    return site.before(2 if site.before().word == "the" else 1).word


def _in_series(site: Site, table: str) -> bool:
    """Whether a word of the same table is linked to it: "May to July", "Sat/Sun"."""
    sides = (site.before(), site.before(2)), (site.after(), site.after(2))
    others = head_words(table) - {site.inside[-1].word}
    return any(link.word in _RANGE_MARKS and far.word in others for link, far in sides)


def _in_a_name(site: Site) -> bool:
    """Whether it starts a title or a name: "Saturday Night Live", "June Carter"."""
    following = site.after()
    if not following.capital or following.word in listed("after_a_day"):
        return False
    abbreviated = site.inside[-1].word in listed("abbreviations")
    known = following.word in head_words("MONTH", "WEEKDAY")
    return not (known or abbreviated) and site.purpose == "dating"


def is_not_counted(site: Site) -> bool:
    """No unit follows, as in "in March 20 people came", and no more digits do."""
    last, following = site.inside[-1], site.after()
    if last.shape not in ("SMALL", "THOUSANDS", "PAIR", "TRIPLE") and last.word != "one":
        return True
    glued = _touch(last, following) and following.shape in ("WORD", "CODE")
    return not glued and following.word not in listed("measures")


def is_not_labelled(site: Site) -> bool:
    """It is not the number of a ticket or a version, or the tail of a code."""
    before = site.before()
    if before.word in (":", "=", "#", "-", ".", "/") and _touch(site.before(2), before):
        owner = site.before(2)
        if before.word != ":" and _touch(before, site.inside[0]):
            return owner.shape in ("THOUSANDS", "PAIR", "TRIPLE") or owner.word in _dated_words()
        before = owner
    return before.word not in listed("labels")


def _dated_words() -> frozenset[str]:
    return head_words("MONTH", "PART", "SEASON")


def is_month_with_day(site: Site) -> bool:
    """Not "you may first", "we march 5 miles" or "these 2 may fail"."""
    if not is_not_counted(site) or (
        site.inside[-1].word == "one" and site.before().word in ("the", "that")
    ):
        return False
    doubtful = any(t.word in listed("verbs_too") and not t.capital for t in site.inside)
    if not doubtful or any(t.shape in ("NTH", "THOUSANDS") or t.word == "of" for t in site.inside):
        return True
    if site.before().word in listed("subjects"):
        return False
    cued = site.before().word in listed("day_cues") or site.before().word in head_words("WEEKDAY")
    return cued or site.after().shape != "WORD" or site.inside[-1].shape == "SMALL"


def is_month(site: Site) -> bool:
    token, cue = site.inside[-1], _cue(site)
    if _in_series(site, "MONTH"):
        return True
    if token.word not in listed("doubtful"):
        return cue in listed("month_cues") or not _in_a_name(site)
    if site.before().word == "the" and not token.capital and token.word in listed("verbs_too"):
        return False
    if cue in listed("strong_month_cues"):
        return True
    if site.after().word == "'s" or _in_a_name(site):
        return False
    if token.word in listed("verbs_too") and not token.capital:
        return cue in listed("month_cues") and site.after().shape != "WORD"
    named = site.purpose == "listing" and token.capital and site.before().word not in _SENTENCE_ENDS
    if token.word == "jan" or cue in ("to", "and", "or", "for"):
        return named or (cue in ("of", "by", "for", "to", "from") and site.after().shape != "WORD")
    return cue in listed("month_cues") or (named and not site.after().capital)


def is_shifted_name(site: Site) -> bool:
    """Not "this may help", "the last march" or "my last Friday there"."""
    name = site.inside[-1]
    if name.word in listed("verbs_too") and not name.capital and site.inside[0].word == "this":
        return site.after().shape != "WORD" or site.after().word in listed("subjects")
    return is_unowned(site) or (site.before().word == "the" and site.after().word != "of")


def is_unowned(site: Site) -> bool:
    """Not "my last year of school" or "the last night of the trip"."""
    return site.inside[0].word == "this" or site.before().word not in listed("owners")


def is_weekday(site: Site) -> bool:
    token, before = site.inside[0], site.before().word
    if before in ("a", "any", "one") and site.purpose == "dating":
        return False
    if token.word not in listed("doubtful"):
        return not _in_a_name(site) or site.after().word in head_words("DAY_PART")
    if before in listed("weekday_cues") and before not in ("to", "for", "-", "from", "by"):
        return True
    timed = site.after().word in head_words("DAY_PART") or site.after().shape == "CLOCK"
    if site.purpose == "dating" and token.word != "sun" and _closes_a_clause(site):
        return True
    cued = token.capital and before in listed("weekday_cues") and not site.after().capital
    return (timed and before != "the") or cued or _in_series(site, "WEEKDAY")


def _closes_a_clause(site: Site) -> bool:
    """ "It broke wed," and "moved to sat", but not "we sat." or "to wed in May"."""
    before = site.before().word
    if before in listed("subjects") or before in listed("owners") or before in ("and", "just", ""):
        return False
    is_led = site.inside[0].word != "wed" and before in listed("weekday_cues")
    return is_led or site.after().shape != "WORD"


def is_season(site: Site) -> bool:
    """ "In the fall", but not "the fall of Rome", "to fall" or "for summer reading"."""
    following = site.after()
    if site.inside[-1].word in ("fall", "spring") and _cue(site) in ("to", "of", "from", "after"):
        return _in_series(site, "SEASON")
    ends = following.shape != "WORD" or following.word in listed("after_a_day")
    return _cue(site) in listed("season_cues") and ends


def is_weekend(site: Site) -> bool:
    cue = site.before().word
    habit = cue in ("on", "at") and tense_at(site.tokens, site.start, site.end) != "past"
    return not habit and (
        site.after().shape != "WORD" or site.after().word in listed("after_a_day")
    )


def is_holiday(site: Site) -> bool:
    """ "At Christmas", but not "a Christmas tree", "Easter Island" or "merry Christmas"."""
    before, following = site.before().word, site.after()
    if site.purpose == "listing":
        return (before not in ("merry", "happy", "a") and not following.capital) or is_cued(site)
    ends = following.shape != "WORD" or following.word in listed("after_a_day")
    return before in ("on", "over") or (ends and is_cued(site))


def is_cued(site: Site) -> bool:
    cue = site.before().word
    return cue in listed("day_cues") or cue in ("at", "over", "during", "last", "next", "this")


def _is_a_setting(site: Site) -> bool:
    """ "The port is 2022" and "changed my room from 2019 to 2021", but not "rented a room from"."""
    before = [site.before(distance) for distance in range(1, _SETTING_REACH)]
    clause = list(takewhile(lambda token: token.word not in _CLAUSE_ENDS, before))
    links = list(takewhile(lambda t: t.word in listed("value_links") or t.word.isdigit(), clause))
    words = [token.word for token in clause[len(links) :]]
    linked = {token.word for token in links}
    if not words:
        return False
    if words[0] in listed("settings"):
        return True
    if words[0] in listed("numbered") and linked.isdisjoint(("from", "to")):
        return True
    named = not (listed("settings") | listed("numbered")).isdisjoint(words)
    return named and not listed("changes").isdisjoint(words) and bool(linked & {"from", "to"})


def is_year(site: Site) -> bool:
    if not (is_not_labelled(site) and is_not_counted(site)) or _is_a_setting(site):
        return False
    if site.inside[0].shape != "THOUSANDS":
        return site.before().word in listed("old_year_cues") or site.before().word == "of"
    year, cue, following = int(site.inside[0].word), site.before().word, site.after()
    paired = following.word in _RANGE_MARKS and site.after(2).shape == "THOUSANDS"
    if year not in _MODERN_YEARS:
        round_number = year % 100 == 0 and following.shape == "WORD"
        old = year < _MODERN_YEARS.start and not round_number
        wide = old and site.purpose == "listing" and cue in listed("year_cues") and year % 100 > 0
        return wide or (cue in listed("old_year_cues") and not round_number)
    if cue in listed("old_year_cues") or (paired and cue != "-"):
        return True
    counts = following.shape == "WORD" and following.word not in listed("after_a_day")
    if year == 2000 and counts:
        return False
    if site.purpose == "listing":
        return cue in listed("year_cues") or site.before().shape not in ("SMALL", "HUNDREDS")
    return (cue in listed("year_cues") or cue == "-") and not counts


def is_decade(site: Site) -> bool:
    """Not "in my 30s" or "a 30s timeout"."""
    if len(site.inside[-1].word) > len("90's") and site.inside[-1].shape == "DECADE":
        return True
    cue = site.before().word
    return site.inside[0].word in ("the", "'") or (
        cue in ("early", "mid", "late", "-") and "the" in (site.before(2).word, site.before(3).word)
    )


def is_cued_by_in(site: Site) -> bool:
    """ "In 15th century", but not "in 21st century life"."""
    return site.before().word in listed("old_year_cues") and is_day_ending(site)


def is_day_ending(site: Site) -> bool:
    """No noun follows, as it does in "the 9th floor"."""
    following = site.after()
    if following.word == "-":
        return site.after(2).shape != "WORD"
    return following.shape != "WORD" or following.word in listed("after_a_day")


def is_weekday_and_number(site: Site) -> bool:
    """ "On Monday 21", but not "Monday 9", which may be an hour, or "Monday 21 people came"."""
    number, following = site.inside[-1], site.after()
    ends = following.shape == "MARK" and following.word not in ("-", "/", ":", "%")
    named = site.inside[0].capital or site.inside[0].word not in listed("doubtful")
    return named and number.shape == "SMALL" and int(number.word) > 12 and ends


def is_day_of_month(site: Site) -> bool:
    """ "On the 9th", but not "on the 9th floor" or "for the first time"."""
    following, cue = site.after(), site.before().word
    if not is_day_ending(site) or following.shape == "SMALL":
        return False
    if site.inside[-1].shape != "NTH":
        return cue in ("on", "until", "till") and following.shape == "MARK"
    if site.inside[0].word != "the":
        return cue in ("on", "until", "till", "since", "by") and following.word != "and"
    return cue in listed("day_cues") or cue == "-" or following.word in _RANGE_MARKS


def is_number_date(site: Site) -> bool:
    """ "On 2/15", but not "1/2 cup", "24/7" or "rated 4/5"."""
    if not (is_not_labelled(site) and is_not_counted(site)) or site.after().word == "of":
        return False
    written, cue = site.inside[0].word, site.before().word
    left, right = written.split("/")
    if written in ("24/7", "9/11") and cue != "on":
        return False
    if cue in listed("number_date_cues") or cue in head_words("WEEKDAY"):
        return cue not in ("by", "for", "from") or int(left) >= int(right) or int(right) > 4
    fraction = int(right) in (int(left), 2, 3, 4, 5, 8, 10, 16, 32) and int(left) <= int(right)
    linked = site.before(2).shape == "PAIR" or site.after(2).shape in ("PAIR", "TRIPLE")
    padded = left[0] == "0" or right[0] == "0"
    return padded or (linked and cue in _RANGE_MARKS and int(right) > 4) or not fraction


def is_full_date(site: Site) -> bool:
    """ "3.10.12" is a version unless a word such as "on" comes first."""
    written = site.inside[0].word
    if max(map(len, written.replace("/", ".").replace("-", ".").split("."))) == 4:
        return site.before().word not in ("version", "v", "tel", "phone")
    cued = site.before().word in ("on", "dated", "born", "due") and len(written) == len("01.02.03")
    return is_not_labelled(site) and ("." not in written or cued)


def is_stamp(site: Site) -> bool:
    return is_not_labelled(site) and is_not_counted(site)


def is_year_and_month(site: Site) -> bool:
    left, dash, right = site.inside
    return _touch(left, dash) and _touch(dash, right) and is_stamp(site)


def is_year_then_month(site: Site) -> bool:
    """ "In 2017 April", but not "in 2017 may be" or "in 2017 June Carter"."""
    return is_stamp(site) and site.after().shape == "MARK"


def is_quarter(site: Site) -> bool:
    """Not "the third quarter of the game", or "Q1:" in a list of questions."""
    return site.after().word not in ("of", ":", ")") or site.after(2).shape == "THOUSANDS"


def is_ahead(site: Site) -> bool:
    """ "I leave in two weeks", but not "I read it in two weeks" or "twice in a week"."""
    if site.after().word == "of" or site.before().word in ("time", "times", "once", "twice"):
        return False
    return tense_at(site.tokens, site.start, site.end) == "future"


def ends_phrase(site: Site) -> bool:
    """Not "the day before" in "the day before the wedding", or "the next day of the trip"."""
    following = site.after()
    if site.inside[-1].word in ("before", "after", "prior"):
        return following.shape == "MARK" or following.word in ("and", "but", "so", "too")
    if site.inside[-1].word in ("later", "earlier") and following.word in ("this", "today"):
        return False
    return following.word not in ("of", "than", "as", "after", "before")


def is_not_a_clause(site: Site) -> bool:
    """Not "that" as a conjunction: "I hear that summer is hot"."""
    return ends_phrase(site) and site.after().word not in ("is", "are", "can", "-")


def is_event(site: Site) -> bool:
    """The words name one whole event: they stop where the phrase does, and not before."""
    words = [token.word for token in site.inside]
    if words[0] in listed("not_events") and len(words) == 1:
        return False
    if words[-1] in listed("determiners") or words[0] in listed("event_ends"):
        return False
    return not any(word in listed("event_ends") or word in listed("subjects") for word in words[1:])


def is_near_day(site: Site) -> bool:
    """Not "the last night of the trip", "USA Today" or "in today's world"."""
    if site.inside[0].word == "last":
        return is_unowned(site)
    if (
        site.inside[0].capital
        and site.before().capital
        and site.before().word in ("usa", "psychology")
    ):
        return False
    return not (site.after().word == "'s" and site.after(2).word in listed("eras"))


def is_ago(site: Site) -> bool:
    """Not "two days back to back" or "a week back home"."""
    return site.inside[-1].word == "ago" or site.after().word not in ("to", "home", "-", "from")


def is_uncounted_unit(site: Site) -> bool:
    return site.before().word not in ("light", "one")


def is_stretch(site: Site) -> bool:
    """Not "the last two days of the trip", or "it will last two weeks"."""
    if site.after().word == "of" or site.inside[-1].word in ("minute", "minutes", "min", "mins"):
        return False
    if site.inside[0].word != "last":
        return site.before().word not in listed("owners") or site.before().word == "the"
    return site.before().word in ("", "in", "over", "for", "during", "within", "from", "this", ".")


def is_unit_stretch(site: Site) -> bool:
    """ "The past week", but not "the last day" or "at the last minute"."""
    if site.inside[-1].word in ("day", "night", "hour") or not is_stretch(site):
        return False
    if site.inside[1].word in ("past", "last"):
        return True
    rolling = ("in", "for") if site.inside[1].word in ("next", "coming", "upcoming") else ()
    return site.before().word in ("over", "during", "within", *rolling)


def is_past_unit(site: Site) -> bool:
    """Chat's "for past month", but not "past week 3" or "a past year's paper"."""
    cued = site.before().word in ("in", "over", "for", "during") or opens_a_sentence(site)
    return cued and is_day_ending(site) and site.after().shape not in ("SMALL", "CLITIC")


def is_part(site: Site) -> bool:
    """Not "the end of the week of the move", or "late" in "I stayed up late Friday"."""
    generic = site.inside[-1].word in head_words("CALENDAR_UNIT")
    recurring = site.before().word in ("every", "each") or site.after().word in ("every", "each")
    return not recurring and not (generic and site.after().word in ("-", "long"))


def is_year_end(site: Site) -> bool:
    return site.before().word in ("by", "at", "before", "until", "since")


def is_weekday_counted(site: Site) -> bool:
    last_words = [token.word for token in site.inside[-3:]]
    return last_words[-1] == "ago" or last_words in (
        ["weeks", "from", "now"],
        ["week", "from", "now"],
    )


def is_not_for(site: Site) -> bool:
    return site.before().word != "for"


def is_weeks_on(site: Site) -> bool:
    """Not "once a week on Friday" or "away for a week on Friday"."""
    rate = site.before().word in ("for", "times", "once", "twice", "day", "days", "hours", "every")
    return not rate and tense_at(site.tokens, site.start, site.end) != "past"


def is_adjacent(site: Site) -> bool:
    return site.inside[0].word == "the" or site.before().shape == "MARK"


def is_range(site: Site) -> bool:
    """Not "I moved Friday's call to Monday", or a dash that only sets a remark apart."""
    return site.before().word not in listed("moves")


def is_day_range(site: Site) -> bool:
    return (
        is_not_labelled(site) and site.inside[-1].word not in head_words("CALENDAR_UNIT")
    ) or site.inside[0].word in ("from", "between")


def is_ordinal_range(site: Site) -> bool:
    """ "Between the 21st and 23rd", but not "from 3 to 5" or "from the 2nd to the 5th floor"."""
    dated = site.inside[1].word == "the" and site.inside[-1].shape == "NTH"
    return dated and is_day_ending(site)


def is_next_days(site: Site) -> bool:
    """ "18 and 19 June" is one stretch, and "3 and 19 June" is not."""
    days = [int(t.word.rstrip("stndrh")) for t in site.inside if t.shape in ("SMALL", "NTH")]
    return is_not_labelled(site) and len(days) > 1 and days[0] + 1 == days[1]


def is_story_step(site: Site) -> bool:
    """Not "that" as a conjunction, as in "said that March sales fell" or "that may help"."""
    named = site.inside[-1].word in head_words("MONTH", "WEEKDAY", "HOLIDAY") - {
        "day",
        "night",
        "year",
    }
    if site.inside[0].word == "that" and (named or site.inside[-1].shape != "WORD"):
        return site.inside[-1].capital and site.after().shape == "MARK"
    return is_not_a_clause(site) and site.inside[-1].word not in ("may", "fall", "sun", "sat")


def is_next_day(site: Site) -> bool:
    """ "And next day we left", but not "next day delivery" or "my next day off"."""
    opens = opens_a_sentence(site) or site.before().word in ("and", "then", "but", "so")
    return is_unowned(site) and (site.after().shape == "MARK" or (opens and is_day_ending(site)))


def opens_a_sentence(site: Site) -> bool:
    """Where chat drops its "the": "day after the expo, we signed"."""
    return site.before().word in _SENTENCE_ENDS or site.before().word == ","


def ends_a_time(site: Site) -> bool:
    """Nothing follows that makes the number a count or a day: "2 or 3 weeks", "9 May"."""
    following = site.after()
    if following.word in _RANGE_MARKS:
        return site.after(2).shape != "SMALL" and site.after(2).word not in head_words("ONES")
    is_day = following.word in head_words("WEEKDAY", "NEAR_DAY") | {"sharp", "ish", "every"}
    return is_day or following.shape == "MARK" or following.word in listed("after_a_day")


def is_bare_hour(site: Site) -> bool:
    """ "At 4" and "9 this morning", but not "at 4 shops", "May 9 in the morning" or "by 2019"."""
    if site.inside[0].shape in ("HUNDREDS", "THOUSANDS") or not ends_a_time(site):
        return False
    if site.before().word in listed("hour_cues"):
        return True
    ahead = [site.after(distance).word for distance in (1, 2, 3)]
    is_placed = ahead[0] in ("this", "in", "at", "last", "tonight")
    return site.start == 0 and is_placed and not head_words("HOURS").isdisjoint(ahead)


def is_round_minutes(site: Site) -> bool:
    """ "Ten to four" is a time, where "two to four" is a range."""
    return site.inside[-1].word in ("five", "ten", "twenty")


def is_not_a_range_start(site: Site) -> bool:
    return site.before().word != "from"


def is_deadline(site: Site) -> bool:
    return site.before().word in ("by", "until", "till", "til")


def is_habit(site: Site) -> bool:
    """Not "three Sundays ago" or "the last two weekends"."""
    before = site.before()
    counted = before.shape == "SMALL" or before.word in head_words("ONES", "TEENS", "LOOSE_COUNT")
    is_bare = site.inside[0].word != "on" and site.before(2).word != "at"
    return not (counted and is_bare) and site.after().word not in head_words("AGO")
