import base64
import json

import pytest

from segscore import InputError
from segscore.v1 import quality_pb2 as wire
from segscore_daemon import limits, prescan
from segscore_daemon.errors import PayloadTooLargeError

SCORE, EMBED = wire.ScoreRequest.DESCRIPTOR, wire.EmbedRequest.DESCRIPTOR


def encode_json(request, **options):
    return bytearray(json.dumps(request, ensure_ascii=False, **options).encode())


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("text", ["", 'a", "b\\', "猫], [😀" * 20])
def test_a_list_passes_at_its_limit_and_is_rejected_past_it(text, indent):
    request = {"model": "fast", "texts": [text] * limits.MAX_EMBED_TEXTS}
    prescan.check_json_request(encode_json(request, indent=indent), EMBED)
    prescan.check_protobuf_request(wire.EmbedRequest(**request).SerializeToString(), EMBED)
    request["texts"].append(text)
    with pytest.raises(PayloadTooLargeError, match="4,096 texts"):
        prescan.check_json_request(encode_json(request, indent=indent), EMBED)
    with pytest.raises(PayloadTooLargeError, match="4,096 texts"):
        prescan.check_protobuf_request(wire.EmbedRequest(**request).SerializeToString(), EMBED)


def test_the_scan_stops_at_the_first_item_past_the_limit():
    body = b'{"glossary": [ ], "typing": true, "segments": [' + b"{}," * 100_001 + b"malformed"
    with pytest.raises(PayloadTooLargeError, match="100,000 segments"):
        prescan.check_json_request(bytearray(body), SCORE)


def test_other_lists_have_a_common_limit(monkeypatch):
    monkeypatch.setattr(prescan, "MAX_LIST_ITEMS", 10)
    data = wire.ScoreRequest(glossary=[{}] * 11, attention=True).SerializeToString()
    with pytest.raises(PayloadTooLargeError, match="10 glossary terms"):
        prescan.check_protobuf_request(data, SCORE)


@pytest.mark.parametrize(
    "data",
    [b"\xff" * 20, b"\x0a", b"\x0b", b'{"texts": [,', b'{"texts" 1', b'{"a":' + b"[" * 10**6],
    ids=lambda data: repr(data[:12]),
)
def test_malformed_input_is_left_to_the_parser(data):
    assert prescan.check_protobuf_request(data[:100], EMBED) is None
    assert prescan.check_json_request(bytearray(data + b"," * 5000), EMBED) is None


def test_a_base64_document_is_measured_without_decoding(monkeypatch):
    def check_document(size):
        request = {"document": {"content": base64.b64encode(bytes(size)).decode()}}
        prescan.check_json_request(encode_json(request), wire.AnnotateDocumentRequest.DESCRIPTOR)

    for module in (limits, prescan):
        monkeypatch.setattr(module, "MAX_DOCUMENT_BYTES", 1000)
    check_document(1000)
    with pytest.raises(InputError, match="over the limit"):
        check_document(1001)
