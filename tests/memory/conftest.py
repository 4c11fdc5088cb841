from xml.sax.saxutils import escape

import pytest

from segscore.memory import index_cache


@pytest.fixture(autouse=True)
def index_directory(tmp_path_factory, monkeypatch):
    """Moves only the indexes: SEGSCORE_CACHE would also make each test rebuild the model."""
    cache = tmp_path_factory.mktemp("cache")
    monkeypatch.setattr(index_cache, "get_cache_directory", lambda: cache)
    return cache / "memories"


@pytest.fixture
def write_tmx(tmp_path):
    def write(units, name="client.tmx", languages=("en-US", "de-DE"), *, raw=False):
        body = "".join(
            "<tu>"
            + "".join(
                f'<tuv xml:lang="{language}"><seg>{text if raw else escape(text)}</seg></tuv>'
                for language, text in zip(languages, unit, strict=True)
            )
            + "</tu>"
            for unit in units
        )
        path = tmp_path / name
        path.write_text(
            f'<tmx version="1.4"><header srclang="{languages[0]}"/><body>{body}</body></tmx>',
            "utf-8",
        )
        return path

    return write


@pytest.fixture
def write_xliff(tmp_path):
    def write(units, name="job.xlf", target_lang="de"):
        body = "".join(
            f'<trans-unit id="{number}"><source>{source}</source>'
            f"<target{''.join(f' {a}' for a in attributes)}>{target}</target></trans-unit>"
            for number, (source, target, *attributes) in enumerate(units, 1)
        )
        path = tmp_path / name
        path.write_text(
            '<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2"><file original="a" '
            f'source-language="en" target-language="{target_lang}"><body>{body}</body></file>'
            "</xliff>",
            "utf-8",
        )
        return path

    return write
