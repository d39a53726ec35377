# Measures what is new each night, keeps the results in this repository, and publishes the site.
# The run fails if it opened a regression.
#
# Set the repository's variable MXBENCH_PACKAGE to what pip should install as mxbench, such as
# git+https://HOST/mxbench@COMMIT, and the source of its Pages to "GitHub Actions".
name: Nightly benchmarks

on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

concurrency: nightly-benchmarks

permissions:
  contents: read

jobs:
  track:
    runs-on: ubuntu-24.04
    timeout-minutes: 350
    permissions:
      contents: write
    outputs:
      status: ${{ steps.track.outputs.status }}
    env:
      # Hosted runners differ in CPU. Each kind has a series, and all share the incidents.
      MXBENCH_MACHINE: "github-{hardware}"
      MXBENCH_BUILD_CACHE_GB: 3
    steps:
      - uses: actions/checkout@v4
        with:
          # The build command runs the tracked repository's code, which must not find the token.
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Install mxbench
        env:
          PACKAGE: ${{ vars.MXBENCH_PACKAGE }}
        run: pip install "${PACKAGE:?Set the variable MXBENCH_PACKAGE of this repository}"
      # Install here what your build command needs.
      - uses: actions/cache@v4
        with:
          path: |
            ~/.cache/mxbench/builds
            ~/.cache/mxbench/build-logs
            ~/.cache/mxbench/wheels
            .asv/agendas
            .asv/journals
          key: mxbench-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: mxbench-
      - name: Track
        id: track
        run: |
          status=0
          mxbench track --tier quick --budget 18000 --format md >> "$GITHUB_STEP_SUMMARY" || status=$?
          echo "status=$status" >> "$GITHUB_OUTPUT"
          test "$status" -le 1
      - name: Keep the results
        if: ${{ always() && steps.track.outcome != 'skipped' }}
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          gh auth setup-git
          git config user.name "github-actions[bot]"
          git config user.email "41898282+github-actions[bot]@users.noreply.github.com"
          git add --all -- . ':!html'
          git diff --cached --quiet || git commit --message "Record the benchmarks"
          git pull --rebase --autostash
          git push
      - uses: actions/upload-pages-artifact@v3
        with:
          path: html

  deploy:
    needs: track
    runs-on: ubuntu-24.04
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v4

  regressions:
    needs: track
    if: ${{ needs.track.outputs.status == '1' }}
    runs-on: ubuntu-24.04
    steps:
      - run: |
          echo "::error::A regression was opened. The summary of this run lists it."
          exit 1
