name: moot review
description: Have a panel of models review a pull request, and fail on what it finds.

inputs:
  config:
    description: moot's config, as a path in the repository. Its folder is never read from the pull request.
    default: .github/moot/config.yaml
  gate:
    description: The rule by which the step fails, `any` or `confirmed`. With `none`, findings never fail it.
    default: confirmed
  min-severity:
    description: The least severity that fails the gate, `low`, `medium` or `high`.
    default: low
  allow-partial:
    description: With `true`, source that went unread does not fail the gate.
    default: "false"
  post:
    description: With `true`, comment on the pull request. The job needs write access to pull requests.
    default: "false"
  name:
    description: Tells this review's summary and threads from those of other jobs on the pull request.
    default: ${{ github.workflow }}/${{ github.job }}/${{ strategy.job-index }}
  fresh:
    description: With `true`, review the whole change, and not only what is new.
    default: "false"
  pr:
    description: The pull request's number. In a merge queue, it is that of the queue's entry.
    default: ${{ github.event.pull_request.number }}
  token:
    description: Reads the pull request, and posts on it.
    default: ${{ github.token }}
  install:
    description: With `false`, use the moot that is on PATH.
    default: "true"

# Inputs reach the scripts only as variables, so that none of them is read as shell.
runs:
  using: composite
  steps:
    - name: Install moot
      if: inputs.install == 'true'
      shell: bash
      # Outside the checkout, from which Python would import a `venv.py` or a `pip.py`.
      working-directory: ${{ runner.temp }}
      run: |
        python3 -m venv moot-venv
        moot-venv/bin/pip install --quiet "$GITHUB_ACTION_PATH"

    - name: Fetch the pull request, and take the config from a trusted commit
      shell: bash
      env:
        PR: ${{ inputs.pr }}
        CONFIG: ${{ inputs.config }}
        BRANCH: ${{ github.event.pull_request.base.ref }}
      run: |
        BRANCH=${BRANCH:-$GITHUB_BASE_REF}
        queued='^refs/heads/gh-readonly-queue/(.+)/pr-([0-9]+)-[0-9a-f]+$'
        if [[ $GITHUB_EVENT_NAME == merge_group ]]; then
          [[ $GITHUB_REF =~ $queued ]] || { echo "::error::This queue's entry names no pull request."; exit 2; }
          BRANCH=${BASH_REMATCH[1]} PR=${BASH_REMATCH[2]}
        fi
        if [[ ! $PR =~ ^[0-9]+$ ]]; then
          echo "::error::This event has no pull request. Give its number as the input 'pr'."
          exit 2
        fi
        # The commits may be here already. If they are not, moot says what is missing.
        git fetch --quiet --no-tags origin "refs/pull/$PR/head" || true
        if [[ -n $BRANCH ]]; then
          git fetch --quiet --no-tags origin "+refs/heads/$BRANCH:refs/remotes/origin/$BRANCH" || true
        fi
        # A config can name a command, so it must be as trusted as the workflow. Under
        # pull_request_target that is the default branch, whichever branch the author targets.
        if [[ $GITHUB_EVENT_NAME == pull_request_target || -z $BRANCH ]]; then
          base=$GITHUB_SHA branch="The workflow's branch"
        else
          base=refs/remotes/origin/$BRANCH branch="The base branch"
        fi
        if ! git cat-file -e "$base:$CONFIG"; then
          echo "::error::$branch lacks moot's config. Merge it first, and check out with 'fetch-depth: 0'."
          exit 2
        fi
        rm -rf "$RUNNER_TEMP/moot-base"
        mkdir "$RUNNER_TEMP/moot-base"
        echo "$PR" >"$RUNNER_TEMP/moot-pr"
        # Not `git archive`, which leaves out what is marked export-ignore, as .github often is.
        GIT_INDEX_FILE=$RUNNER_TEMP/moot-base/.index git --work-tree="$RUNNER_TEMP/moot-base" \
          restore --source="$base" --staged --worktree -- "$(dirname "$CONFIG")"

    - name: Review
      shell: bash
      env:
        NAME: ${{ inputs.name }}
        FRESH: ${{ inputs.fresh }}
        CONFIG: ${{ inputs.config }}
        GATE: ${{ inputs.gate }}
        MIN_SEVERITY: ${{ inputs.min-severity }}
        ALLOW_PARTIAL: ${{ inputs.allow-partial }}
        POST: ${{ inputs.post }}
        GITHUB_TOKEN: ${{ inputs.token }}
      run: |
        flags=(--pr "$(<"$RUNNER_TEMP/moot-pr")" --name "$NAME" --format github)
        flags+=(--gate "$GATE" --min-severity "$MIN_SEVERITY")
        shopt -s nocasematch
        [[ $ALLOW_PARTIAL != true ]] || flags+=(--allow-partial)
        [[ $FRESH != true ]] || flags+=(--fresh)
        [[ $POST != true ]] || flags+=(--post)
        moot=$RUNNER_TEMP/moot-venv/bin/moot
        [[ -x $moot ]] || moot=moot
        # Progress and errors may quote a model, so the runner takes no command while they are shown.
        pause=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
        echo "::stop-commands::$pause"
        code=0
        "$moot" review --config "$RUNNER_TEMP/moot-base/$CONFIG" "${flags[@]}" \
          2>&1 >"$RUNNER_TEMP/moot-annotations" || code=$?
        echo "::$pause::"
        cat "$RUNNER_TEMP/moot-annotations"
        exit "$code"
