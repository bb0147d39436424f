"""One spelling for each code, and keeping a code as text in a spreadsheet."""

import re
import unicodedata

from rprof.names import header_key

# The characteristics that have a closed set of codes, and each code's other spellings.
CLOSED = {
    "gender": {
        "F": ("female", "woman"),
        "M": ("male", "man"),
        "X": ("other", "o", "indeterminate", "i", "intersex", "nonbinary", "unspecified"),
        "U": ("unknown", "unk", "notstated", "notknown", "notspecified", "notrecorded", "na"),
    }
}
# A carrier with a digit in it (D7, 3K) runs into its number, so zeros count as padding only
# after a space or in a number of three digits or more.
FLIGHT = re.compile(r"(?:([A-Z]{2,3}) ?|([A-Z][1-9]|[1-9][A-Z])(?: |(?=[0-9]{3})))0*([0-9]+[A-Z]?)")
# Excel runs a cell that starts like this, unless an apostrophe comes first.
FORMULA = re.compile(r"[' \t\r\n]*[-=+@]")


def canonical(characteristic: str, text: str) -> str:
    """Upper case without padding: "qf 008" is QF8, and "Female" is F."""
    visible = re.sub("[\u200b\ufeff]", "", unicodedata.normalize("NFKC", unguarded(text)))
    code = " ".join(visible.split()).upper().rstrip(". ")
    code = ungrouped(code) if characteristic == "flt" else re.sub(r"^(\d+)[.,]0$", r"\1", code)
    for standard, spellings in CLOSED.get(characteristic, {}).items():
        if header_key(code) in spellings:
            return standard
    if characteristic == "flt" and (flight := FLIGHT.fullmatch(code)):
        return (flight[1] or flight[2]) + flight[3]
    return code


def ungrouped(text: str) -> str:
    """A flight or time that a spreadsheet took for a number: 4,152 and 4152.0 are both 4152."""
    if re.fullmatch(r"[1-9][0-9]{0,2}[,. ][0-9]{3}", text):
        return text[:-4] + text[-3:]
    return text[:-2] if re.fullmatch(r"[0-9]+[.,]0", text) else text


def with_carrier(carrier: str, number: str) -> str:
    """QF and 008 make QF8. A code that already has its carrier is left as it is."""
    bare = re.fullmatch(r"0*([0-9]+[A-Z]?(?: \(.*\))?)", number)
    return carrier + bare[1] if bare else number


def unguarded(text: str) -> str:
    return text[1:] if text.startswith("'") and FORMULA.match(text) else text
