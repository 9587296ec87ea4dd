"""Taking off what a formula wears when it is copied from LaTeX, MATLAB, Python or a book.

What goes is overwritten with spaces, so a position in the result is one in the text that was typed.
"""

import re
from typing import NamedTuple

from saddlescope.errors import InputError
from saddlescope.formula.tokens import check_length, plain, scan

_COMMENTS = r"#.*|(?:(?<=;)|^)[ \t]*(?:%|//).*|%[ \t]*[^\W\d]{3}.*|(?s:\"\"\".*?\"\"\"|'''.*?''')"
_SPACING = (
    r"\\\\|\\[()\[\],;:! ]|\$|\\(?:begin|end)\{(?:equation|align|aligned|gather|math|displaymath|split)\*?\}"
    r"|\\(?:label|tag)\{[^{}]*\}"
    r"|\\(?:(?:display|text|script)style|q?quad|left|right|[bB]igg?[lr]?|limits|nonumber)(?![A-Za-z])"
)
_FONTS = r"\\(?:math(?:rm|it|bf|sf|op)|operatorname\*?|text(?:rm|it|bf)?|boldsymbol|bm|vec)\s*\{([^{}]*)\}"
_SYMBOLS = {
    r"\\[lr]?vert(?![A-Za-z])|\\mid(?![A-Za-z])|\\\|": "|",
    r"\\\{|\\lbrace": "{",
    r"\\\}|\\rbrace": "}",
    r"\\div(?![A-Za-z])": "/",
    r"\\ast(?![A-Za-z])": "*",
    r"\\leq?(?![A-Za-z])": "≤",
    r"\\geq?(?![A-Za-z])": "≥",
    r"\\(?:coloneqq|triangleq|equiv)|<-(?=\s*function)|≔": "=",
}
_NAME = r"\\?[^\W\d]\w*(?:\{\w+\})?"
_PARAMETERS = r"\{?\s*(?P<parameters>[^(){}=]*(?:\{\w+\}[^(){}=]*)*?)\s*\}?"
_NAMED = rf"(?:(?:const |let |var )?\s*{_NAME}\s*=\s*)?"
_HEADINGS = [
    r"def\s+\w+\s*\((?P<parameters>[^()]*)\)\s*(?:->[^:]*)?:\s*(?:return\b|\w+\s*=)?",
    rf"function\s+\[?\w+\]?\s*=\s*\w+\s*\({_PARAMETERS}\)\s*\w+\s*=",
    rf"{_NAMED}function\s*\w*\s*\({_PARAMETERS}\)(?:\s*\{{\s*return\b)?",
    rf"{_NAMED}lambda\s+(?P<parameters>[\w\s,=.+-]*):",
    rf"{_NAMED}@\s*\({_PARAMETERS}\)",
    rf"{_NAMED}\({_PARAMETERS}\)\s*(?:=>|->|↦|\\mapsto)",
    rf"(?:{_NAME}\s*=\s*)?{_NAME}\s*\(\s*{_PARAMETERS}\s*\)\s*:?=(?!=)",
    rf"{_NAME}\s*\[(?P<parameters>[\w\s,]*)\]\s*:?=(?!=)",
    rf"{_NAME}\s*:?=(?!=)|return\b",
]
_AIMS = r"\s*(?:\\?min(?:_\{[^{}]*\})?\s+(?=\w+\s*\([^()]*\)\s*=)|minimi[sz]e:?\s)"
_ENDINGS = rf"(?:[\s.,;，；]|\bend\b)*(?:(?<![<>=])=\s*{_NAME}(?:\s*\([\w\s,]*\))?)?[\s.,;]*$"
_LONGEST_ENDING = 80
_CONDITION = (
    r"(?:[,;]\s*|\b(?:for|if|with|where|when|on|over|s\.\s?t\.|subject to)\s+|\s\()[^,;()]*?(?:[<>≤≥∈]|\\in\b).*"
)


class Undressed(NamedTuple):
    text: str
    heading: tuple[str, ...]
    """The parameters that a left side or a function's head names."""


def _overwritten(text: str, start: int, end: int, new: str = "") -> str:
    return text[:start] + new.rjust(end - start) + text[end:]


def _blanked(text: str, pattern: str, new: str = "") -> str:
    return re.sub(pattern, lambda match: new.rjust(len(match[0])), text, flags=re.MULTILINE)


def _without_latex(text: str) -> str:
    if "\\" in text or "$" in text:
        text = _blanked(text, "[~&]")
    text = _blanked(text, _SPACING)
    text = re.sub(f"(?<=_){_FONTS}", lambda match: "{" + match[1].rjust(len(match[0]) - 2) + "}", text)
    text = re.sub(_FONTS, lambda match: match[1].rjust(len(match[0])), text)
    text = re.sub(r"\\sqrt(?=\[)", "sqrt ", text)  # or it would be read as a name with an index
    for pattern, symbol in _SYMBOLS.items():
        text = _blanked(text, pattern, symbol)
    return text


def _without_outer_braces(text: str) -> str:
    """Wikipedia wraps the whole, left side and all."""
    inner = text.strip()
    depths = [0]
    for character in inner:
        depths.append(depths[-1] + (character == "{") - (character == "}"))
    if not inner.startswith("{") or depths[-1] or 0 in depths[1:-1]:
        return text
    first, last = text.index("{"), text.rindex("}")
    return _overwritten(_overwritten(text, first, first + 1), last, last + 1)


def _parameter_names(parameters: str) -> tuple[str, ...] | None:
    """None unless each is one name. One with a default is left out."""
    names = []
    for part in filter(str.strip, parameters.split(",")):
        tokens = scan(part.partition(":")[0].strip().rstrip("_"))
        if "=" not in part:
            if len(tokens) != 1 or tokens[0].kind != "WORD":
                return None
            names.append(tokens[0].text.lower() if tokens[0].text in "XY" else tokens[0].text)
    return tuple(names)


def _without_heading(text: str) -> Undressed:
    for pattern in _HEADINGS:
        match = re.match(rf"\s*(?:{pattern})", text)
        names = _parameter_names(match.groupdict().get("parameters") or "") if match else None
        if match and names is not None:
            if default := re.search(r"\w+\s*=[^,]*", match.groupdict().get("parameters") or ""):
                raise InputError(
                    "given_value", position=match.start("parameters") + default.start(), found=default[0][:40]
                )
            text = _overwritten(text, 0, match.end())
            opened = match[0].count("{") > match[0].count("}")
            return Undressed(_blanked(text, r"\}(?=\s*\Z)") if opened else text, names)
    return Undressed(text, ())


def _with_coordinates(text: str) -> str:
    """x(1) and x(:,2) are coordinates, where x is never anything else and they can't be meant as products."""
    indexed = (
        r"(?<![A-Za-z_\\])([A-Za-z]|theta|params?|beta|xx)\s?(?:\((?::\s*,\s*)?([12])\)|\[(?::|\.\.\.)\s*,\s*(\d)\])"
    )
    uses = list(re.finditer(indexed, text))
    for name in {use[1] for use in uses}:
        own = [use for use in uses if use[1] == name]
        bare = len(re.findall(rf"(?<![A-Za-z_\\]){name}(?![A-Za-z0-9_])", text)) > len(own)
        alone = len({use[2] or use[3] for use in own}) == 1 and re.search(r"(?<![A-Za-z])[xy](?![A-Za-z(\[])", text)
        for use in [] if bare or alone else own:
            text = _overwritten(text, use.start(), use.end(), f"{name}{use[2] or use[3]} ")
    return text


def _refuse_the_rest(text: str) -> None:
    """Name what can't be taken off without changing the meaning."""
    depth_at = [0]
    for character in text:
        depth_at.append(depth_at[-1] + (character in "([{") - (character in ")]}"))
    for match in re.finditer(f"(?=({_CONDITION}))", text):
        operand_before = re.search(r"[\w)\]}|²³]\s*$", text[: match.start()]) is not None
        call = re.search(r"(?:where|if)\s*$", text[: match.start()], re.IGNORECASE) is not None
        bracketed_factor = match[1].lstrip().startswith("(") and not re.fullmatch(r"\s\([^()]*\)\s*", match[1])
        if not depth_at[match.start()] and operand_before and not call and not bracketed_factor:
            condition = match[1].strip(" ,;")
            raise InputError("condition", position=text.index(condition, match.start()), found=condition[:40])
    if value := re.search(r"(?:\b(?:where|with|for)\s+|其中\s*)(\w+\s*=(?!=)[^,;]*)", text):
        raise InputError("given_value", position=value.start(1), found=value[1].strip()[:40])
    if statement := re.search(r"[;\n]\s*(return\b|\w+\s*=(?!=))", text.strip(" \n;")):
        raise InputError("statements", position=text.index(statement[0]) + statement.start(1) - statement.start())


def undress(typed: str) -> Undressed:
    check_length(typed)
    text = _without_latex(_blanked("".join(map(plain, typed)), _COMMENTS))
    text = _blanked(text, r"\.\.\.(?=[ \t]*$)|\\(?=[ \t]*$)")  # a line that goes on
    text = _without_outer_braces(text)
    if aim := re.match(_AIMS, text, re.IGNORECASE):
        text = _overwritten(text, 0, aim.end())
    text, heading = _without_heading(text)
    tail = max(0, len(text.rstrip()) - _LONGEST_ENDING)
    ending = re.compile(_ENDINGS).search(text.rstrip(), tail)
    text = _overwritten(text, ending.start(), len(text)) if ending else text
    _refuse_the_rest(text)
    return Undressed(_with_coordinates(text), heading)
