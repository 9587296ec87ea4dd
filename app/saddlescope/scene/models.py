"""Models as people write them: with a left side, with long names, and in their own column's name."""

import itertools
import re
from collections.abc import Collection, Sequence

from saddlescope.cache import cached
from saddlescope.errors import InputError
from saddlescope.formula.parser import ARITIES, function_named
from saddlescope.formula.simplify import CONSTANTS
from saddlescope.formula.tokens import GREEK, plain, plain_name, scan
from saddlescope.formula.undressing import undress

_LEFT = re.compile(
    r"(?P<left>(?:\([^()]*(?:\([^()]*\)[^()]*)*\)|\[[^\[\]]*\]|[^=~≈()\[\];:@\n])+?)(?::?=(?!=)|[~≈](?!\s*=))"
)
_CODE = re.compile(
    r"\s*(?:def|function|lambda|const|let|var)\b|.*[<>]$|\s*\w+\s*=\s*(?:lambda\b|@|function\b|\(.*\)\s*=>)"
)
_LATEX = (
    r"\\(?:displaystyle|left|right|(?:wide)?hat|bar|math[a-z]+|text[a-z]*|operatorname|[,;! \[(])|\^(?=\{?\(i\))|[${}]"
)
_PLAIN_LEFT = re.compile(r"\s*(?:\\?[^\W\d][\w\\ .]*(?:-hat|['′*^])?)?\s*(?:\(.*\)|\[.*\])?[\s&]*")
_FUNCTION_OF_Y = re.compile(r"\s*\\?(?:ln|log|lg|sqrt|exp|frac)(?:_?\d+)?(?:[yY]?\b|it\b)|.*[²³]\s*$", re.IGNORECASE)
_REMARK = re.compile(r"[#%,]|//|\b(?:where|with|for)\b|其中")
_ACCENT = re.compile(r"(?:\\(?:wide)?hat\s*\{\s*(?=\\?\w+\s*\})|(?=\w\u0302))(\\?\w+)(?:\s*\}|\u0302)|\\hat(?![a-z])")
_GLUED_EXPONENT = re.compile(r"(?<=e\^)-?[A-Za-z]\d?x(?!\w)")
_SIGMA = re.compile(r"^([\s{]*)(?:σ|\\?sigma)(?=\s*(?:\\left)?\()")
_LOG_ODDS = re.compile(r"logit|odds|1\s*-\s*\\?(?:p|pi|π|y)\b", re.IGNORECASE)
_ROW_INDEX = re.compile(r"(?<=[xX])(?:_\{?i\}?(?!\w)|ᵢ|\^\{?\(i\)\}?|\[i\])")
_ERROR_TERM = re.compile(r"\+\s*(?P<term>(?:e|\\?(?:var)?epsilon|eps|[εϵ]|error|noise|u)(?:_\{?[it]\}?|ᵢ|i)?)[\s.;$]*$")
_PARAMETER = rf"(?:{'|'.join(sorted(GREEK, key=len, reverse=True))}|[A-Za-z])(?:_?\d+)?"
_WORD_ENDINGS = ("max", "flux", "index", "mix", "prefix")
_LONGEST_RUN, _LONGEST_LEFT = 16, 80
_USUAL_LETTERS = r"(?:[abckmw]\d?)"


def _left_side(text: str, *, of_logits: bool) -> int:
    """Where the left side ends, or 0 if the text has none."""
    match = _LEFT.match(text)
    if not match or _CODE.match(text) or _CODE.match(match["left"]):
        return 0
    left = re.sub(_LATEX, "", re.sub(r"(?<!log)_\{[^{}]*\}", "", match["left"]))[:_LONGEST_LEFT]
    if (
        _PLAIN_LEFT.fullmatch(left)
        and not _REMARK.search(re.sub(r"\(.*\)", "", left))
        and not _FUNCTION_OF_Y.match(left)
    ):
        return match.end()
    if of_logits and _LOG_ODDS.search(left):
        return match.end()
    if _REMARK.search(left) or (re.fullmatch(r"\s*\w+(\([\w\s,]*\))?[\s.;]*", text[match.end() :]) and "x" in left):
        return 0  # as in `a*x + b # a = 2` and `a*x + b = y`, which the reader of formulas knows
    raise InputError("left_side", position=len(text) - len(text.lstrip()), found=match["left"].strip()[:40])


@cached(len)
def right_side(text: str, *, of_logits: bool, has_sigma: bool = False) -> str:
    """The text with its left side, hats and the index of x overwritten by spaces, so that positions hold.

    A σ that the rest is put into is the sigmoid, unless the scene `has_sigma` as a name.
    """
    text = _ROW_INDEX.sub(lambda match: " " * len(match[0]), "".join(c if c == "ᵢ" else plain(c) for c in text))
    text = _ACCENT.sub(lambda match: (match[1] or "").rjust(len(match[0])), text.replace("â", "a"))
    end = _left_side(text, of_logits=of_logits)
    opening = "{" if text[:end].count("{") > text[:end].count("}") else ""
    text = opening.ljust(end) + text[end:]
    text = _GLUED_EXPONENT.sub(r"(\g<0>)", text)  # e^b times x would be no model
    return text if has_sigma else _SIGMA.sub(r"\1sigmoid", text)


def refuse_error_term(text: str, taken: Collection[str], axes: Collection[str]) -> None:
    """In `y = b0 + b1*x + e` the last term is the noise: no number, and no third parameter."""
    match = _ERROR_TERM.search(text)
    if not match or plain_name(match["term"].lstrip("\\")) in (*taken, *axes):
        return
    if match["term"] not in ("eps", "u", "ei") or len(parameters(text, taken)) > 2:
        raise InputError("error_term", position=match.start("term"), found=match["term"])


def as_it_was_read(text: str, loss: str) -> str:
    """A stored model in a spelling that means what it did, where its own would now be questioned."""
    try:
        right_side(text, of_logits=loss == "cross_entropy")
    except InputError:
        text = _LEFT.sub("", text, count=1).strip()
    return re.sub(r"(\+\s*)e(?=[\s.;$]*$)", r"\1exp(1)", text)


def _words(text: str) -> list[tuple[str, str]]:
    """Each word that isn't a function or a known number, and the token after it."""
    tokens = scan(undress(text).text)
    followers = [token.text for token in tokens[1:]] + [""]
    words = [(token.text, after) for token, after in zip(tokens, followers, strict=False) if token.kind == "WORD"]
    return [(word, after) for word, after in words if not function_named(word, ARITIES) and word not in CONSTANTS]


def _beside_x(word: str) -> list[str] | None:
    """The parameters in a word such as b1x, which may be none. None if it doesn't hold x."""
    if len(word) > 3 and word.lower().endswith(_WORD_ENDINGS):
        return None
    parts = re.fullmatch(rf"({_PARAMETER})??({_PARAMETER})??[xX]1?({_USUAL_LETTERS})?", word)
    return [part for part in parts.groups() if part] if parts else None


def _beside_a_function(word: str, after: str) -> list[str] | None:
    """The parameters in a word such as aexp before a bracket, or asinwx. None if it holds no function."""
    for start, stop in itertools.combinations(range(min(len(word), _LONGEST_RUN) + 1), 2):
        before, name, rest = word[:start], word[start:stop], word[stop:]
        called = function_named(name, ARITIES) and (rest or after in ("(", "{"))
        if called or (name == "e" and not rest and after in ("^", "**")):
            factors = re.fullmatch(rf"({_PARAMETER})?({_PARAMETER})?", before)
            inside = _beside_x(rest) if rest else []
            if factors and inside is not None:
                return [*filter(None, factors.groups()), *inside]
    return None


def parameters(text: str, taken: Collection[str]) -> list[str]:
    """The names in a model, in the order of their first use. `taken` are the constants and the input's names."""
    names: list[str] = []
    words = _words(text)
    has_bare_x = any(word in ("x", "X") for word, _ in words)
    for word, after in words:
        if (glued := re.fullmatch(rf"({_PARAMETER})(x\d+)", word)) and glued[2] in taken:
            word = glued[1]
        if word not in taken:
            is_a_name = has_bare_x and re.fullmatch("[a-z]{2}x", word) and not re.fullmatch(f"{_USUAL_LETTERS}+x", word)
            readings = (_beside_a_function(word, after), None if is_a_name else _beside_x(word), [word])
            names += next(reading for reading in readings if reading is not None)
    names = [name for name in dict.fromkeys(names) if name not in taken and name not in CONSTANTS]
    # ab^x has two parameters, but Vmax*x/(km+x) doesn't have three.
    letters = [
        re.findall(_USUAL_LETTERS, name) if re.fullmatch(f"{_USUAL_LETTERS}+", name) else [name] for name in names
    ]
    split = [name for name in dict.fromkeys(itertools.chain(*letters)) if name not in taken]
    return split if len(split) <= 2 and names != ["km"] else names


@cached(lambda names: 100 * len(names))
def _possible_inputs(text: str, column: str | None) -> list[str]:
    words = _words(right_side(text, of_logits=True))
    if any(_beside_x(word) is not None for word, _ in words):
        return []
    left = re.match(r"[^=()]*\(\s*(\w+)\s*\)\s*=", text)
    stems = [re.split(r"\W", plain_name(name))[0].lower() for name in (column or "", left[1] if left else "")]
    return [word for stem in stems for word, _ in words if word.lower() == stem]


def own_input(text: str, column: str | None, named: Collection[str]) -> str | None:
    """What a model without an x calls its input: its column's name, or the one in a left side such as N(t)."""
    return next((word for word in _possible_inputs(text, column) if word not in named), None)


def feature_names(text: str, count: int, columns: Sequence[str], named: Collection[str]) -> dict[str, int]:
    """With several features: x1, x2 and so on, and those of the columns' names that the model uses."""
    words = {word.lower(): word for word, _ in _words(right_side(text, of_logits=True)) if word not in named}
    own = {
        words[name]: i for i, name in enumerate(plain_name(name).lower() for name in columns[:count]) if name in words
    }
    return own | {f"x{i + 1}": i for i in range(count)}


def refuse_unknown_features(text: str, known: Collection[str], count: int) -> None:
    for token in scan(text):
        if re.fullmatch(r"[xX]\d*", token.text) and token.text not in known:
            raise InputError("no_such_feature", position=token.position, name=token.text[:40], count=count)


def refuse_incomplete(parameters: list[str], *, has_input: bool) -> None:
    """A model without x may only be one constant, whose fit is a mean or a median."""
    if not parameters:
        raise InputError("model_without_parameter")
    if not has_input and (len(parameters) > 1 or re.fullmatch("[A-Z]{2}", parameters[0])):
        raise InputError("model_without_x", names=", ".join(parameters)[:60])
