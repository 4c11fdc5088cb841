import math
from dataclasses import dataclass

import pytest

from segscore import InputError, ModelError
from segscore.versioned import decode_versioned_json


@dataclass(frozen=True)
class Weights:
    seconds: tuple[float, ...]
    licence: str = ""


def decode_weights(content, **options):
    return decode_versioned_json(content, Weights, name="weights.json", max_version=2, **options)


@pytest.mark.parametrize("version", [1, 2])
def test_a_supported_version_is_decoded_as_the_schema(version):
    content = f'{{"format_version": {version}, "seconds": [1, Infinity], "unknown": 0}}'
    assert decode_weights(content) == decode_weights(content.encode()) == Weights((1.0, math.inf))


def test_the_version_is_checked_before_the_schema():
    with pytest.raises(ModelError, match=r"^weights\.json .* newer segscore .*3, .* up to 2"):
        decode_weights('{"format_version": 3}')


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"", "Expecting value"),
        (b"\xff", "utf-8"),
        (b"[]", "Expected `object`"),
        pytest.param(b"[" * 100_000, "", id="deeply nested"),
        (b'{"seconds": []}', "`format_version` must be an integer"),
        (b'{"format_version": "1", "seconds": []}', "`format_version` must be an integer"),
        (b'{"format_version": 1}', "missing required field `seconds`"),
        (b'{"format_version": 1, "seconds": ["x"]}', r"\$\.seconds\[0\]"),
    ],
)
def test_invalid_content_is_reported_as_damaged(content, reason):
    with pytest.raises(ModelError, match=rf"^weights\.json is damaged \(.*{reason}"):
        decode_weights(content)


def test_the_caller_chooses_the_version_key_error_type_and_remedy():
    options = {"version_key": "version", "error_type": InputError, "remedy": "fit it again"}
    assert decode_weights('{"version": 1, "seconds": []}', **options) == Weights(())
    with pytest.raises(InputError, match="newer segscore"):
        decode_weights('{"version": 3}', **options)
    with pytest.raises(InputError, match=r"damaged .*: fit it again$"):
        decode_weights("{", **options)
