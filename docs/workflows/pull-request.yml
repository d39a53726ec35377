# For a fork of MXNet: builds a pull request and its base, compares the cases that it can reach,
# posts the comparison, and fails unless every one of them is cleared. The comment's first line
# says why. Name a kernel that is always noisy with --allow-noise, and a case whose output is meant
# to change with --allow-output. It needs two repository variables:
#   MXBENCH_REPOSITORY     where your copy of mxbench is, as owner/name
#   MXBENCH_BUILD_COMMAND  leaves a wheel or an mxnet/ folder in $MXBENCH_OUTPUT
name: Benchmark gate

on: pull_request

concurrency:
  group: benchmark-${{ github.event.pull_request.number }}
  cancel-in-progress: true

permissions:
  contents: read

jobs:
  compare:
    runs-on: ubuntu-24.04
    timeout-minutes: 360
    steps:
      - uses: actions/checkout@v4
        with:
          path: mxnet
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/checkout@v4
        with:
          repository: ${{ vars.MXBENCH_REPOSITORY }}
          path: mxbench
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: pip install ./mxbench
      - name: Compare the merge with its base
        env:
          BUILD_COMMAND: ${{ vars.MXBENCH_BUILD_COMMAND }}
        run: |
          git -C mxnet switch --create proposed
          mxbench init workspace --repo mxnet --branch proposed --build-command "$BUILD_COMMAND"
          cd workspace
          # This builds both commits, so that the budget is left for measuring.
          mxbench op nd.relu 8 --pass forward --on proposed~1,proposed
          mxbench compare proposed~1 proposed --threshold 10 \
            --affected proposed~1..proposed --repo ../mxnet --budget 1800 \
            --format md --output-file ../comparison.md --fail-on-regression
      - if: ${{ !cancelled() && hashFiles('comparison.md') != '' }}
        run: cat comparison.md >> "$GITHUB_STEP_SUMMARY"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: comparison
          path: comparison.md
          if-no-files-found: ignore

  # A job of its own, so that the pull request's code never runs beside a token that can write.
  comment:
    needs: compare
    # A pull request from another fork gets no such token. Its comparison is in the run's summary.
    if: ${{ !cancelled() && github.event.pull_request.head.repo.full_name == github.repository }}
    runs-on: ubuntu-24.04
    permissions:
      pull-requests: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: comparison
      - name: Post the comparison
        env:
          GH_TOKEN: ${{ github.token }}
          PULL_REQUEST: ${{ github.event.pull_request.number }}
        # Every workflow comments under the same name, so a hidden first line marks our comment.
        run: |
          marker='<!-- mxbench comparison -->'
          issues="repos/$GITHUB_REPOSITORY/issues"
          # GitHub refuses a comment of over 65,536 characters. The run's summary has it whole.
          { echo "$marker"; LC_ALL=C awk '(size += length + 1) < 65000' comparison.md; } > comment.md
          ours=$(gh api --paginate "$issues/$PULL_REQUEST/comments" | jq --slurp --arg marker "$marker" '
            first(.[][] | select(.user.login == "github-actions[bot]" and (.body | startswith($marker))) | .id)')
          if [ -n "$ours" ]; then
            gh api --silent --method PATCH "$issues/comments/$ours" --field body=@comment.md
          else
            gh api --silent --method POST "$issues/$PULL_REQUEST/comments" --field body=@comment.md
          fi
