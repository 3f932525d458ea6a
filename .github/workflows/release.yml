# Builds and checks the static wheels. On a tag, it publishes them as a release of the repository.
name: Release
on:
  push:
    tags: ["v*"]
  workflow_dispatch:
permissions:
  contents: read
jobs:
  build:
    runs-on: ubuntu-24.04
    container: debian:12
    steps:
      - name: Install Python
        run: |
          apt-get update
          apt-get install --yes --no-install-recommends python3
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: scripts/release
      - run: scripts/release-test tests/install/slow_static.py
      - uses: actions/upload-artifact@v4
        with:
          name: dist
          path: dist
  gate:
    needs: build
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v5
        with:
          name: dist
          path: dist
      - name: Choose the wheel that checks both
        id: own
        run: echo "wheel=$(echo dist/*_x86_64.whl)" >>"$GITHUB_OUTPUT"
      - uses: ./
        with:
          wheel: ${{ steps.own.outputs.wheel }}
          files: dist/*.whl
          options: --pypi --strict
  publish:
    if: github.ref_type == 'tag'
    needs: gate
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          name: dist
          path: dist
      - name: Require the tag to be the version, by which the action finds its release
        run: ls dist/wheelseal-"${GITHUB_REF_NAME#v}"-*.whl
      - name: Publish the wheels, and the sources that the LGPL requires
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes dist/*
