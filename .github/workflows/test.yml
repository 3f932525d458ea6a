name: Test
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  debian-12:
    runs-on: ubuntu-24.04
    container: debian:12
    steps:
      - name: Install git, with which the linters list the files
        run: |
          apt-get update
          apt-get install --yes --no-install-recommends ca-certificates git
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: .ci/run
  debian-13:
    runs-on: ubuntu-24.04
    container: debian:13
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: scripts/test --core -DWHEELSEAL_WERROR=ON
