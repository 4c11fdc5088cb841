# Installs segscore as the README does on each system, and runs the tests that need no other tool.
name: Systems

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    steps:
      - name: Keep line endings, which the models' hashes cover
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
      - uses: astral-sh/setup-uv@v7
      - name: Install
        run: |
          uv tool install --python 3.14 .
          uv tool dir --bin >> "$GITHUB_PATH"
      - name: Score and annotate a file, from an empty cache
        run: |
          segscore score examples/kettle.de.xliff
          cp examples/kettle.de.xliff "Küche 東京.xliff"
          segscore annotate "Küche 東京.xliff" --in-place
          segscore annotate "Küche 東京.xliff" --in-place --remove
          cmp examples/kettle.de.xliff "Küche 東京.xliff"
          segscore omegat install
          segscore model clean
      - name: Test
        run: >
          uv run --with pytest --with hypothesis pytest tests/checks
          tests/project/test_platforms.py tests/scoring/test_downloads.py
          tests/cli/test_omegat_install.py
