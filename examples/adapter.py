"""A minimal adapter, without TLS: python adapter.py SOURCE TARGET SOURCE_LANG TARGET_LANG"""

import json
import os
import sys
from http.client import HTTPConnection, HTTPException

if len(sys.argv) != 5:
    sys.exit(__doc__)
segment = dict(zip(("source", "target", "source_lang", "target_lang"), sys.argv[1:], strict=True))
headers = {"Authorization": f"Bearer {os.environ.get('SEGSCORE_TOKEN', '')}"}
try:
    # http.client uses no proxy and follows no redirect, so the text goes only to the daemon.
    daemon = HTTPConnection(os.environ.get("SEGSCORE_HTTP", "127.0.0.1:8551"), timeout=10)
    body = json.dumps({"segments": [segment]})
    daemon.request("POST", "/segscore.v1.Quality/Score", body, headers)
    response = json.load(daemon.getresponse())
except OSError, HTTPException, ValueError:
    sys.exit("No score: the daemon does not answer.")
if "results" not in response:
    sys.exit(f"No score: {response['message']}")

(result,) = response["results"]
print(result.get("skipped") or f"{int(result['score'])}/100, {result['grade']}")
for highlight in result["highlights"]:
    words = result[highlight["side"]][highlight["start"] : highlight["end"]]
    print(f"{highlight['severity']} {highlight['category']} “{words}”: {highlight['message']}")
