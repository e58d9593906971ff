"""Payment card numbers, and the security code that follows one."""

import re
from collections.abc import Iterator

from yester.ingest.redaction.values import Offsets

_NUMBER = re.compile(
    r"[2-6](?<![\w./+#-].)(?<!\d{4} .)\d{3}"
    r"(?:\d{9,15}|([ .-])\d{6}\1\d{4,5}|([ .-])\d{4}\2\d{4}\2\d{4})(?![\w-]|\.\d)"
)
# Visa, Mastercard, American Express, Diners, JCB, and Discover with UnionPay, at their lengths.
_ISSUED = re.compile(
    r"4\d{12}(?:\d{3}){0,2}|(?:5[1-5]|2[2-7]|35)\d{14}|3[47]\d{13}|3[0689]\d{12}|6\d{15}(?:\d{3})?"
)
_CARD = re.compile(r"card|visa|amex|\bcc\b|\bpan\b|pay", re.IGNORECASE)
_OTHER_NUMBER = re.compile(
    r"(?:order|tracking|invoice|serial|imei|ticket|reference|ref|booking|parcel|package"
    r"|shipment|transaction|isbn|barcode|confirmation|timestamp|account|run|job|id)(?![a-z])"
    r"\W{0,3}(?:(?:number|no|id|is|was|code)\W{1,3}){0,2}$",
    re.IGNORECASE,
)
_CODE = re.compile(
    r"[,;|\s]{1,4}(?:exp\w{0,7}\.?:? )?\d\d?[/|]\d\d(?:\d\d)?[,;|\s]{1,4}"
    r"(?:code:? )?(?P<code>\d{3,4})(?![\w/-])",
    re.IGNORECASE,
)


def card_numbers(text: str) -> Iterator[Offsets]:
    for found in _NUMBER.finditer(text):
        digits = re.sub(r"\D", "", found[0])
        before = text[max(0, found.start() - 40) : found.start()]
        is_other = _OTHER_NUMBER.search(before) and not _CARD.search(before)
        if _ISSUED.fullmatch(digits) and _passes_luhn(digits) and not is_other:
            yield found.span()
            if code := _CODE.match(text, found.end()):
                yield code.span("code")


def _passes_luhn(digits: str) -> bool:
    doubled = (int(digit) * (1 + place % 2) for place, digit in enumerate(reversed(digits)))
    return sum(sum(divmod(number, 10)) for number in doubled) % 10 == 0
