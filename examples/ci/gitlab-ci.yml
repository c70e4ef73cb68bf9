# Save as .gitlab-ci.yml in the repository of a Fluig project.
# A merge request gets its plan as an artifact; a merge deploys.
#
# Set the CI/CD variables FLUIG_HOST_PROD, FLUIG_USER_PROD and FLUIG_PASS_PROD (masked).
# Use a service account: each job tries a wrong password once.
stages: [plan, deploy]

workflow:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH

default:
  image: golang:1.26
  before_script:
    - go install github.com/go-fluig/go-fluig/cli/fluig@latest

plan:
  stage: plan
  script:
    - fluig check
    - fluig deploy --env prod --read-only --plan-out plan.json --format markdown > plan.md
    - cat plan.md
  artifacts:
    expose_as: Deploy plan
    paths: [plan.md, plan.json]

deploy:
  stage: deploy
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  environment: production
  resource_group: fluig-prod # one deploy at a time
  variables:
    FLUIG_STATE_DIR: $CI_PROJECT_DIR/.fluig-state
  script:
    - fluig deploy --env prod --plan plan.json --yes --format text
  # What fluig undo needs. Never keep the rest of the state folder: it holds the session.
  artifacts:
    when: always
    access: developer
    paths: [.fluig-state/undo]
