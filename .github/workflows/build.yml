# This workflow passes actionlint, but has never been run. Nor has anything of Curlsmith on macOS or Windows.
name: Check and build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  check:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-15, windows-2025]
        python: ["3.11", "3.14"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: python packaging/check --quick

  application:
    strategy:
      fail-fast: false
      matrix:
        include:
          - {os: ubuntu-24.04, program: dist/curlsmith/curlsmith}
          - {os: macos-15, program: dist/Curlsmith.app/Contents/MacOS/curlsmith}
          - {os: windows-2025, program: dist/curlsmith/curlsmith.exe}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: python packaging/build
      - name: Install what the tests need on Linux
        if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install --yes dbus desktop-file-utils gnome-keyring xdotool xvfb
      - name: Run the main job from the application
        env:
          APPLICATION_UNDER_TEST: ${{ matrix.program }}
        run: |
          python -m pip install --editable ".[dev]"
          python -m pytest -q tests/end_to_end/test_application.py
      - uses: actions/upload-artifact@v4
        with:
          name: curlsmith-${{ runner.os }}
          path: dist/curlsmith-*
          if-no-files-found: error
