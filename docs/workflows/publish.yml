# For a clone of mxbench: records what is not stored yet, and publishes the site to GitHub Pages.
name: Benchmark history

on:
  schedule:
    - cron: "17 3 * * 1"
  workflow_dispatch:

concurrency: history

permissions:
  contents: read

jobs:
  record:
    runs-on: ubuntu-24.04
    timeout-minutes: 300
    permissions:
      contents: write
    env:
      # Hosted runners differ in CPU from run to run. Each kind gets a history of its own, which
      # the first run on that kind measures whole.
      MXBENCH_MACHINE: "github-{hardware}"
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: actions/cache@v4
        with:
          path: ~/.cache/mxbench/wheels
          key: mxbench-wheels-${{ hashFiles('src/mxbench/builds/releases.json') }}
      - run: pip install .
      - name: Measure
        run: |
          mxbench run ALL --tier quick
          mxbench selftest --save
          mxbench coverage master --save
      - run: asv publish
      - name: Keep the results
        run: |
          git config user.name "github-actions[bot]"
          git config user.email "41898282+github-actions[bot]@users.noreply.github.com"
          git add results html
          git diff --cached --quiet || git commit --message "Record the benchmarks"
          git pull --rebase
          git push
      - uses: actions/upload-pages-artifact@v3
        with:
          path: html

  deploy:
    needs: record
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
