# Save as .github/workflows/fluig.yml in the repository of a Fluig project, or run: fluig init --ci github
# A pull request is tested, and gets its plan in the run's summary. A merge deploys.
# To go back, run this workflow by hand with the number of the run to undo.
#
# Set the variables FLUIG_HOST_PROD and FLUIG_USER_PROD, and the secret FLUIG_PASS_PROD.
# Use a service account: each job tries a wrong password once.
name: Fluig

on:
  pull_request:
  push:
    branches: [main]
  workflow_dispatch:
    inputs:
      run:
        description: Id of the run whose deploy to undo, from its address
        required: true

permissions:
  contents: read

# A run plans only after the one before it has deployed. Otherwise its plan would be out of date.
concurrency:
  group: fluig-${{ github.event_name == 'pull_request' && github.ref || 'prod' }}
  cancel-in-progress: false

env:
  FLUIG_HOST_PROD: ${{ vars.FLUIG_HOST_PROD }}
  FLUIG_USER_PROD: ${{ vars.FLUIG_USER_PROD }}

jobs:
  test:
    if: github.event_name != 'workflow_dispatch'
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-go@v6
        with: { go-version: stable, cache: false }
      - run: go install github.com/go-fluig/go-fluig/cli/fluig@latest
      - run: fluig check
      - run: fluig test

  plan:
    needs: test
    # Pull requests from forks and from Dependabot get no secrets.
    if: ${{ !github.event.pull_request.head.repo.fork && (github.event_name == 'push' || github.actor != 'dependabot[bot]') }}
    runs-on: ubuntu-latest # or your own runner, if Fluig is not on the internet
    steps:
      - uses: actions/checkout@v6
        with: { fetch-depth: 0 } # the history tells your changes from other people's
      - uses: actions/setup-go@v6
        with: { go-version: stable, cache: false }
      - run: go install github.com/go-fluig/go-fluig/cli/fluig@latest
      - name: Plan
        run: fluig deploy --env prod --read-only --plan-out plan.json --format markdown >> "$GITHUB_STEP_SUMMARY"
        env:
          FLUIG_PASS_PROD: ${{ secrets.FLUIG_PASS_PROD }}
      - uses: actions/upload-artifact@v6
        if: github.event_name == 'push'
        with: { name: plan, path: plan.json }

  deploy:
    if: github.event_name == 'push'
    needs: plan
    runs-on: ubuntu-latest
    environment: production # add required reviewers here: they approve the plan in this run's summary
    steps:
      - uses: actions/checkout@v6
        with: { fetch-depth: 0 }
      - uses: actions/setup-go@v6
        with: { go-version: stable, cache: false }
      - run: go install github.com/go-fluig/go-fluig/cli/fluig@latest
      - uses: actions/download-artifact@v7
        with: { name: plan }
      # This refuses if the project or the server is no longer what the reviewed plan saw.
      - name: Deploy
        run: fluig deploy --env prod --plan plan.json --yes --format text
        env:
          FLUIG_PASS_PROD: ${{ secrets.FLUIG_PASS_PROD }}
          FLUIG_STATE_DIR: ${{ runner.temp }}/fluig
      # What fluig undo needs. It holds the previous scripts, so keep the repository private.
      # Never upload the rest of the state folder: it holds the session.
      - uses: actions/upload-artifact@v6
        if: always()
        with:
          name: undo
          path: ${{ runner.temp }}/fluig/undo
          if-no-files-found: ignore

  rollback:
    if: github.event_name == 'workflow_dispatch'
    runs-on: ubuntu-latest
    environment: production
    permissions: { actions: read }
    steps:
      - uses: actions/setup-go@v6
        with: { go-version: stable, cache: false }
      - run: go install github.com/go-fluig/go-fluig/cli/fluig@latest
      - uses: actions/download-artifact@v7
        with:
          name: undo
          path: ${{ runner.temp }}/fluig/undo
          run-id: ${{ inputs.run }}
          github-token: ${{ github.token }}
      - name: Undo
        run: fluig undo "$(fluig undo --list --limit 1 --jq ".items[0].undoId")" --env prod --yes
        env:
          FLUIG_PASS_PROD: ${{ secrets.FLUIG_PASS_PROD }}
          FLUIG_STATE_DIR: ${{ runner.temp }}/fluig
