name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 40
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.14"]
    env:
      # The labelled data sets are not in the repository, so their tests skip here.
      MOOT_TEST_WITHOUT_DATA: "1"
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - uses: mamba-org/setup-micromamba@v2
      - name: Let the tests make namespaces
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run

  # This job has never been run. Most other tests need POSIX signals, scripts or namespaces.
  desktop:
    runs-on: ${{ matrix.os }}
    timeout-minutes: 20
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    env:
      MOOT_TEST_WITHOUT_DATA: "1"
      MOOT_TEST_COLD: "1"
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - run: python -m pip install -e ".[test]"
      - run: moot init
      - run: moot deliberate "Tabs → spaces?" --seat yes@mock --seat no@mock
      - run: >
          python -m pytest -q tests/cli_seats/test_any_agent.py tests/doors/test_doctor.py
          tests/doors/test_annotations.py tests/test_ballot.py
