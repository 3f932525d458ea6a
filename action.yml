name: wheelseal
description: Check wheels and sdists before they are uploaded
inputs:
  files:
    description: The files to check, as paths or patterns, one on each line
    default: dist/*
  options:
    description: Options of `wheelseal check`, quoted as for a shell
    default: --pypi --strict
  wheel:
    description: The path or URL of a wheel of wheelseal, instead of this action's own release
    default: ""
runs:
  using: composite
  steps:
    - name: Install wheelseal
      shell: bash
      env:
        WHEEL: ${{ inputs.wheel }}
        REPOSITORY: ${{ github.action_repository }}
      run: |
        version=$(sed -n 's/^project(wheelseal VERSION \([0-9.]*\).*/\1/p' "$GITHUB_ACTION_PATH/CMakeLists.txt")
        release=$GITHUB_SERVER_URL/$REPOSITORY/releases/download/v$version
        machine=$(uname -m)
        tags=manylinux2014_$machine.manylinux_2_17_$machine.musllinux_1_1_$machine
        python3 -I -m pip install --quiet --no-index --upgrade --target "$RUNNER_TEMP/wheelseal" -- \
          "${WHEEL:-$release/wheelseal-$version-py3-none-$tags.whl}"
    - name: Check
      shell: bash
      env:
        FILES: ${{ inputs.files }}
        OPTIONS: ${{ inputs.options }}
      # xargs and mapfile split the words and run none of them. wheelseal expands the patterns.
      run: |
        words=$(xargs --no-run-if-empty printf '%s\n' <<<"$OPTIONS")
        mapfile -t options < <(printf %s "$words")
        mapfile -t files < <(grep . <<<"$FILES")
        "$RUNNER_TEMP/wheelseal/bin/wheelseal" check --format github "${options[@]}" -- "${files[@]}"
