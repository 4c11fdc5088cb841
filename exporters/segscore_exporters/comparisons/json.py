"""One JSON object, with the names of the `Comparison` message."""

import json
from typing import BinaryIO

from segscore.comparing import Comparison
from segscore.results import as_dict


def write(comparison: Comparison, out: BinaryIO) -> None:
    out.write(json.dumps(as_dict(comparison), ensure_ascii=False).encode(errors="replace") + b"\n")
