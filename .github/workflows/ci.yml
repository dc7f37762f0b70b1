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
  check:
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
          cache: npm
          cache-dependency-path: internal/clients/typescript/package-lock.json
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - name: Install the .NET SDK and Mono
        run: bash .ci/csharp install
      - run: bash .ci/run
      - name: Keep any input that a fuzz target failed on
        if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: fuzz-findings
          path: "**/testdata/fuzz"
