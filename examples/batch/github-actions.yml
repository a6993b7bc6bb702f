# Save as .github/workflows/tfrewrite-batch.yml. Replace the address of tfrewrite's repository, and REVISION with a
# commit or a tag. ORG_TOKEN must be able to write contents and pull requests in the listed repositories; a workflow's
# own token cannot.
name: tfrewrite batch
on:
  workflow_dispatch:
  schedule:
    - cron: "0 6 * * 1"
permissions:
  contents: read
concurrency: tfrewrite-batch
jobs:
  shard:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3]
    env:
      GH_TOKEN: ${{ secrets.ORG_TOKEN }}
      SHARD: ${{ matrix.shard }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: pipx install "git+https://git.example.com/tfrewrite.git@REVISION"
      - run: gh auth setup-git
      - run: >-
          tfrewrite batch --from repos.txt --shard "$SHARD/3" --out "shard-$SHARD" --exit-zero
          --pr --refresh --limit 10
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          name: shard-${{ matrix.shard }}
          path: shard-${{ matrix.shard }}/report.json
  report:
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - run: pipx install "git+https://git.example.com/tfrewrite.git@REVISION"
      - uses: actions/download-artifact@v8
        with:
          pattern: shard-*
      - run: tfrewrite batch --merge shard-* --out report --exit-zero
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          name: report
          path: report
