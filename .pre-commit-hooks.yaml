- id: segscore
  name: segscore
  description: Reject translations that have a critical error or a very low score.
  entry: segscore score --format lines --fail-on-critical
  args: [--fail-under, "44", --allow-untranslated]
  language: python
  # onnxruntime has no build for 3.15 yet.
  language_version: python3.14
  files: (?i)\.(po|xlf|xlf2|xliff|sdlxliff|mqxliff|mxliff|txlf|xcstrings)$
  # One process loads the model once, and compares the files with each other.
  require_serial: true
