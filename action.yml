name: olmcompat lint
description: Find who an OLM catalog will break, before it ships.
branding:
  icon: git-branch
  color: blue

inputs:
  matrix:
    description: Matrix files or folders, one a line. With no catalog either, all of compat/.
    default: ""
  catalog:
    description: An existing catalog to lint, as a folder, file or image.
    default: ""
  against:
    description: >-
      The published catalog, as a folder, image or git REVISION[:PATH]. By default it is
      the base of the pull request. "none" turns the comparison off.
    default: ""
  fail-on:
    description: The mildest severity that fails the step (error, warning, info or never).
    default: error
  sarif:
    description: A file to write a SARIF log to as well, for code scanning.
    default: ""
  working-directory:
    description: The folder to run in.
    default: .

runs:
  using: composite
  steps:
    - uses: actions/setup-go@v5
      with:
        go-version: "1.26"
        cache: false

    - name: Build olmcompat
      shell: bash
      run: |
        CGO_ENABLED=0 GOTOOLCHAIN=auto go build -C "$GITHUB_ACTION_PATH" -o "$RUNNER_TEMP/olmcompat-bin/" ./cmd/olmcompat
        echo "$RUNNER_TEMP/olmcompat-bin" >>"$GITHUB_PATH"

    - name: Lint
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      # Inputs reach the script as variables, so that none can become a command.
      env:
        MATRIX: ${{ inputs.matrix }}
        CATALOG: ${{ inputs.catalog }}
        AGAINST: ${{ inputs.against }}
        FAIL_ON: ${{ inputs.fail-on }}
        SARIF: ${{ inputs.sarif }}
        BASE: ${{ github.event.pull_request.base.sha }}
      run: |
        if [ -z "$AGAINST" ] && [ -n "$BASE" ]; then
          git cat-file -e "$BASE" 2>/dev/null || git fetch --quiet --no-tags --depth=1 origin "$BASE"
          AGAINST=$BASE
        fi
        args=("--catalog=$CATALOG")
        [ "$AGAINST" = none ] || args+=("--against=$AGAINST")
        args+=(--)
        while IFS= read -r line; do
          [ -z "$line" ] || args+=("$line")
        done <<<"$MATRIX"

        status=0
        olmcompat lint --format github "--fail-on=$FAIL_ON" "${args[@]}" || status=$?
        if [ -n "$SARIF" ]; then
          olmcompat lint --format sarif --fail-on never "${args[@]}" >"$SARIF" || status=$?
        fi
        if [ -n "$AGAINST" ] && [ "$AGAINST" != none ] && [ -e "${CATALOG:-catalog}" ]; then
          olmcompat diff --format markdown -- "$AGAINST" "${CATALOG:-catalog}" >>"$GITHUB_STEP_SUMMARY" || true
        fi
        exit "$status"
