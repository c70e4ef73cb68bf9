# Save as .gitlab-ci.yml in the repository of a Fluig project, or run: fluig init --ci gitlab
# A merge request is tested. A merge is planned, and deploys when you have read the plan and start the deploy job.
#
# Set the CI/CD variables FLUIG_HOST_PROD, FLUIG_USER_PROD and FLUIG_PASS_PROD (masked and protected).
# Use a service account: each job tries a wrong password once.
stages: [test, plan, deploy, rollback]

workflow:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH

variables:
  GIT_DEPTH: "0" # the history tells your changes from other people's
  FLUIG_STATE_DIR: $CI_PROJECT_DIR/.fluig-state

default:
  image: golang:1.26
  before_script:
    - go install github.com/go-fluig/go-fluig/cli/fluig@latest

test:
  stage: test
  rules:
    - if: $CI_PIPELINE_SOURCE != "parent_pipeline"
  script:
    - fluig check
    - fluig test --junit report.xml
  artifacts:
    when: always
    reports: { junit: report.xml }

# The plan and the deploy run in a child pipeline, so that one lock covers both.
# Otherwise a second merge would plan before the first has deployed.
release:
  stage: deploy
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH && $CI_PIPELINE_SOURCE != "parent_pipeline"
  resource_group: fluig-prod
  trigger:
    include: .gitlab-ci.yml
    strategy: depend

plan:
  stage: plan
  rules:
    - if: $CI_PIPELINE_SOURCE == "parent_pipeline"
    # A merge request sees no protected variable, and then gets no plan.
    - if: $CI_PIPELINE_SOURCE == "merge_request_event" && $FLUIG_HOST_PROD && $FLUIG_USER_PROD && $FLUIG_PASS_PROD
  script:
    - fluig deploy --env prod --read-only --plan-out plan.json --format markdown > plan.md
    - cat plan.md
  artifacts:
    expose_as: Deploy plan
    paths: [plan.md, plan.json]

deploy:
  stage: deploy
  rules:
    - if: $CI_PIPELINE_SOURCE == "parent_pipeline"
      when: manual # remove this line to deploy every merge at once
      allow_failure: false
  environment: production
  script:
    # This refuses if the project or the server is no longer what the reviewed plan saw.
    - fluig deploy --env prod --plan plan.json --yes --format text
  # What fluig undo needs. Never keep the rest of the state folder: it holds the session.
  artifacts:
    when: always
    access: developer
    paths: [.fluig-state/undo]

rollback:
  stage: rollback
  rules:
    - if: $CI_PIPELINE_SOURCE == "parent_pipeline"
      when: manual
      allow_failure: true
  needs: [deploy]
  environment: production
  script:
    - fluig undo "$(fluig undo --list --limit 1 --jq ".items[0].undoId")" --env prod --yes
