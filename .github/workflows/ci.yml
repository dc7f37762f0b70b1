name: CI

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: "17 3 * * 1"

permissions:
  contents: read

jobs:
  part:
    strategy:
      fail-fast: false
      matrix:
        # The slow part "platforms" runs only once a week.
        part: >-
          ${{ fromJSON(format('["generated", "go", "lint", "race", "32bit", "cross", "coverage", "fuzz", "bench", "nginx",
          "csharp", "webgl", "typescript", "webtransport", "released", "arena"{0}]', github.event_name == 'schedule' && ', "platforms"' || '')) }}
    runs-on: ubuntu-latest
    timeout-minutes: 180
    env:
      # The weekly run fuzzes each target for much longer.
      FUZZTIME: ${{ github.event_name == 'schedule' && '500000x' || '2000x' }}
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # .ci/released builds clients from an earlier commit
      - uses: actions/setup-go@v5
        with:
          go-version: stable
          cache-dependency-path: "**/go.sum"
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - name: Allow the network namespace that the distance benchmark makes
        if: matrix.part == 'bench'
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: bash .ci/run ${{ matrix.part }}
      - name: Keep any input that a fuzz target failed on
        if: failure() && matrix.part == 'fuzz'
        uses: actions/upload-artifact@v4
        with:
          name: fuzz-findings
          path: "**/testdata/fuzz"

  other-systems:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version: stable
          cache-dependency-path: "**/go.sum"
      - run: go test ./...
