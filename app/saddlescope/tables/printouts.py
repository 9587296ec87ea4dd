"""Taking the frames and remarks off a table that a program has printed. Every line stays in its place."""

import re

from saddlescope.errors import InputError

_TYPE = r"(?:<\w{2,9}>|[iuf](?:8|16|32|64)|str|bool|cat|date)"
_DRESSING = re.compile(
    r"[\s|:+=_\u2500-\u257f-]*[=_\u2500-\u257f-]{2}[\s|:+=_\u2500-\u257f-]*"  # a rule
    rf"|(?=.*[<\d])[\s|]*{_TYPE}(?:[\s|]+{_TYPE})+[\s|]*"
    r"|\s*(?:\[[\d,]+ rows x \d+ columns\]|shape: \(.*\)|# A tibble:.*|\d+×\d+ table|\w+ =)\s*"
    r"|\s*\\(?:(?:begin|end)\{tab.*|centering|caption.*)"
)
_LONGEST_DRESSING = 400
_STATA_ROW_NUMBER = r"^ *\d+\. (?=\|)"


def _each(lines: list[str], pattern: str, replacement: str = "") -> list[str]:
    return [re.sub(pattern, replacement, line) for line in lines]


def undecorated(text: str) -> str:
    if factor := re.search(r"(?m)^ *(1\.0e[-+]\d+) \* *$", text):
        raise InputError("common_factor", factor=factor[1])
    lines = re.sub("[│┆┃]", "|", text).split("\n")
    if all(line.startswith(("##", "#>")) for line in lines if line.strip()):  # as knitr quotes R
        lines = _each(lines, "^#[#>]")
    lines = ["" if len(line) < _LONGEST_DRESSING and _DRESSING.fullmatch(line) else line for line in lines]
    lines = _each(lines, _STATA_ROW_NUMBER)
    barred = [line.strip() for line in lines if "|" in line]
    if len(barred) > 1 and all(line.startswith("|") for line in barred):
        lines = [line.strip().removeprefix("|").removesuffix("|") for line in lines]
    return "\n".join(lines)
