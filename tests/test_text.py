import re

from helpers import ROOT
from saddlescope.text import catalog


def source(folder, pattern):
    return "\n".join(file.read_text("utf-8") for file in (ROOT / folder).rglob(pattern))


def test_both_languages_have_every_entry_with_the_same_blanks():
    english, chinese = (
        {key: set(re.findall(r"\{(\w+)\}", text)) for key, text in catalog(lang).items()} for lang in ("en", "zh")
    )
    assert english == chinese
    untranslated = [key for key, text in catalog("zh").items() if len(text) > 12 and not re.search("[一-鿿]", text)]
    assert not untranslated


def test_every_entry_that_the_code_names_exists():
    python, script = source("app", "*.py"), source("static", "*.js")
    keys = {f"error.{code}" for code in re.findall(r'(?:InputError|unknown)\(\s*"(\w+)"', python)}
    keys |= {f"error.{code}_near" for code in re.findall(r'unknown\(\s*"(\w+)"', python)}
    keys |= set(re.findall(r'Message\(\s*"([\w.]+)"', python))
    keys |= {key if "." in key else f"page.{key}" for key in re.findall(r'\bt\(\s*"([\w.]+)"', script)}
    assert len(keys) > 200
    assert not keys - catalog("en").keys()
