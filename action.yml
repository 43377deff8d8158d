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

outputs:
  path:
    description: The path of the olmcompat program, for later steps.
    value: ${{ steps.build.outputs.path }}

runs:
  using: composite
  steps:
    # setup-go is not used, because it would change the Go of the job's later steps.
    - name: Build olmcompat
      id: build
      shell: bash
      run: |
        # From 1.21 on, Go downloads the version that go.mod asks for. Some runners have Go only in their tool cache.
        export GOTOOLCHAIN=local
        go=
        for candidate in go "$RUNNER_TOOL_CACHE"/go/*/*/bin/go; do
          if [[ $("$candidate" version 2>/dev/null) =~ go1\.([0-9]+) ]] && ((BASH_REMATCH[1] >= 21)); then
            go=$candidate
            break
          fi
        done
        if [ -z "$go" ]; then
          echo "::error::olmcompat is built with Go 1.21 or later, which this runner lacks. Run actions/setup-go first."
          exit 1
        fi

        # The job's other settings, such as GOFLAGS and GOOS, are meant for its own code, so only these are kept.
        kept=()
        for name in GOPROXY GONOPROXY GOSUMDB GONOSUMDB GOINSECURE GOAUTH; do
          kept+=("$name=$("$go" env "$name")")
        done
        unset "${!GO@}"
        home=$RUNNER_TEMP/olmcompat
        export "${kept[@]}" GOENV=off GOWORK=off GOTOOLCHAIN=auto CGO_ENABLED=0 GOPATH="$home/go" GOCACHE="$home/cache"

        cd "$GITHUB_ACTION_PATH"
        program=$home/bin/olmcompat$("$go" env GOEXE)
        # The runner empties its temporary folder after the job, which a read-only module cache would hinder.
        "$go" build -modcacherw -buildvcs=false -o "$program" ./cmd/olmcompat
        echo "path=$program" >>"$GITHUB_OUTPUT"

    - name: Lint
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      # Inputs reach the script as variables, so that none can become a command.
      env:
        OLMCOMPAT: ${{ steps.build.outputs.path }}
        MATRIX: ${{ inputs.matrix }}
        CATALOG: ${{ inputs.catalog }}
        AGAINST: ${{ inputs.against }}
        FAIL_ON: ${{ inputs.fail-on }}
        SARIF: ${{ inputs.sarif }}
        BASE: ${{ github.event.pull_request.base.sha }}
      run: |
        # fetch_base fetches into the repository $1, with the logins that the job's clone has.
        fetch_base() (
          origin=$(git remote get-url origin)
          count=${GIT_CONFIG_COUNT:-0}
          while IFS= read -r -d '' setting; do
            export "GIT_CONFIG_KEY_$count=${setting%%$'\n'*}" "GIT_CONFIG_VALUE_$count=${setting#*$'\n'}"
            count=$((count + 1))
          done < <(git config --local --includes --null --get-regexp '^(http\.|credential\.|core\.sshcommand$)')
          git init --quiet --bare "$1"
          GIT_CONFIG_COUNT=$count git --git-dir="$1" fetch --quiet --no-tags --depth=1 "$origin" "$BASE"
        )

        if [ -z "$AGAINST" ] && [ -n "$BASE" ]; then
          AGAINST=$BASE
          if ! git cat-file -e "$BASE" 2>/dev/null; then
            # A fetch of one commit would make the job's clone shallow, so it goes into another repository.
            fetched=$(mktemp -d "$RUNNER_TEMP/olmcompat-base.XXXXXX")
            fetch_base "$fetched"
            export GIT_ALTERNATE_OBJECT_DIRECTORIES=$fetched/objects
          fi
        fi
        export OLMCOMPAT_CACHE=${OLMCOMPAT_CACHE:-$RUNNER_TEMP/olmcompat/images}
        args=("--catalog=$CATALOG")
        [ "$AGAINST" = none ] || args+=("--against=$AGAINST")
        args+=(--)
        while IFS= read -r line; do
          [ -z "$line" ] || args+=("$line")
        done <<<"$MATRIX"

        status=0
        "$OLMCOMPAT" lint --format github "--fail-on=$FAIL_ON" "${args[@]}" || status=$?
        if [ -n "$SARIF" ]; then
          "$OLMCOMPAT" lint --format sarif --fail-on never "${args[@]}" >"$SARIF" || status=$?
        fi
        if [ -n "$AGAINST" ] && [ "$AGAINST" != none ] && [ -e "${CATALOG:-catalog}" ]; then
          "$OLMCOMPAT" diff --format markdown -- "$AGAINST" "${CATALOG:-catalog}" >>"$GITHUB_STEP_SUMMARY" || true
        fi
        exit "$status"
