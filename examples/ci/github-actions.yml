# Save as .github/workflows/fluig.yml in the repository of a Fluig project.
# A pull request gets its plan in the run's summary; a merge deploys.
#
# Set the variables FLUIG_HOST_PROD and FLUIG_USER_PROD, and the secret FLUIG_PASS_PROD.
# Use a service account: each job tries a wrong password once.
name: Fluig

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

env:
  FLUIG_HOST_PROD: ${{ vars.FLUIG_HOST_PROD }}
  FLUIG_USER_PROD: ${{ vars.FLUIG_USER_PROD }}

jobs:
  plan:
    runs-on: ubuntu-latest # or your own runner, if Fluig is not on the internet
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with: { go-version: stable, cache: false }
      - run: go install github.com/go-fluig/go-fluig/cli/fluig@latest
      - run: fluig check
      - name: Plan
        if: ${{ !github.event.pull_request.head.repo.fork }} # forks get no secrets
        run: fluig deploy --env prod --read-only --plan-out plan.json --format markdown >> "$GITHUB_STEP_SUMMARY"
        env:
          FLUIG_PASS_PROD: ${{ secrets.FLUIG_PASS_PROD }}
      - uses: actions/upload-artifact@v4
        if: github.event_name == 'push'
        with: { name: plan, path: plan.json }

  deploy:
    if: github.event_name == 'push'
    needs: plan
    runs-on: ubuntu-latest
    environment: production # add required reviewers here to approve the plan
    concurrency: { group: fluig-prod, cancel-in-progress: false }
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with: { go-version: stable, cache: false }
      - run: go install github.com/go-fluig/go-fluig/cli/fluig@latest
      - uses: actions/download-artifact@v4
        with: { name: plan }
      - name: Deploy
        run: fluig deploy --env prod --plan plan.json --yes --format text
        env:
          FLUIG_PASS_PROD: ${{ secrets.FLUIG_PASS_PROD }}
          FLUIG_STATE_DIR: ${{ runner.temp }}/fluig
      # What fluig undo needs. It holds the previous scripts, so keep the repository private.
      # Never upload the rest of the state folder: it holds the session.
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: undo
          path: ${{ runner.temp }}/fluig/undo
          if-no-files-found: ignore
