"""One JSON object, with hours and prices as decimal text."""

import json
from typing import BinaryIO

from segscore.planning.quoting import Quote


def write(quote: Quote, out: BinaryIO) -> None:
    text = json.dumps(quote.to_dict(), ensure_ascii=False, indent=2)
    out.write(f"{text}\n".encode(errors="replace"))
