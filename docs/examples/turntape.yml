# Copy this to .github/workflows/turntape.yml, and list the CLIs that you drive under `matrix`.
name: turntape

on:
  push:
  pull_request:
  schedule:
    - cron: "17 5 * * 1-5"
  workflow_dispatch:

permissions:
  contents: read

env:
  # What pip installs: it must bring turntape. Name your own requirements here, or turntape's git URL.
  INSTALL: -r requirements-dev.txt

jobs:
  replay:
    if: github.event_name != 'schedule'
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: xargs python -m pip install <<< "$INSTALL"
      - run: turntape verify
      - run: turntape replay

  drift:
    if: github.event_name == 'schedule' || github.event_name == 'workflow_dispatch'
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        cli: [claude, codex, copilot, gemini]
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - uses: actions/setup-node@v4
        with:
          node-version: "22"
      - run: xargs python -m pip install <<< "$INSTALL"
      - name: Allow the loopback-only network namespace
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - name: Compare the newest pin with the latest release
        env:
          CLI: ${{ matrix.cli }}
          TURNTAPE_REQUIRE_NAMESPACE: "1"
        run: turntape drift "$CLI" latest --fail-on removed --markdown >> "$GITHUB_STEP_SUMMARY"
