name: Accrete check
description: Tells in a pull request what a schema change will do to the lake.
inputs:
  migrations:
    description: A folder of migrations. With none of this, run and declared, the repository is checked as an Accrete project.
    default: ''
  run:
    description: A shell command by which any tool migrates the database in DATABASE_URL or JDBC_URL.
    default: ''
  timeout:
    description: The time limit for each of the command's two runs, such as 10m.
    default: ''
  declared:
    description: A folder of CREATE TABLE files.
    default: ''
  base:
    description: The commit that the change starts from. The checkout needs fetch-depth 0.
    default: ${{ github.event.pull_request.base.sha }}
  project:
    description: A checkout of the Accrete project, so that only its tables count and its approvals are honoured.
    default: ''
  source:
    description: Which of the project's sources the SQL is for, if it has several.
    default: ''
  default-database:
    description: Where SQL that names no database runs.
    default: ''
  dialect:
    description: mysql, mariadb or postgres. Needed where no project or scratch URL says.
    default: ''
  scratch:
    description: The URL of an empty server to run the SQL on. Its password can be in ACCRETE_CHECK_PASSWORD.
    default: ''
  placeholders:
    description: The values of Flyway's placeholders, one NAME=VALUE to a line.
    default: ''
  ignore:
    description: Files among the migrations that change no table, one pattern to a line.
    default: ''
runs:
  using: composite
  steps:
    - uses: actions/setup-java@v4
      with:
        distribution: temurin
        java-version: 17
    - uses: actions/cache@v4
      with:
        path: ~/.m2/repository
        key: accrete-${{ github.action_ref }}
    - shell: bash
      # Through the environment, so that no input is read as shell code.
      env:
        BASE: ${{ inputs.base }}
        MIGRATIONS: ${{ inputs.migrations }}
        ACCRETE_RUN: ${{ inputs.run }}
        ACCRETE_TIMEOUT: ${{ inputs.timeout }}
        DECLARED: ${{ inputs.declared }}
        PROJECT: ${{ inputs.project }}
        SOURCE: ${{ inputs.source }}
        DEFAULT_DATABASE: ${{ inputs.default-database }}
        DIALECT: ${{ inputs.dialect }}
        SCRATCH: ${{ inputs.scratch }}
        PLACEHOLDERS: ${{ inputs.placeholders }}
        IGNORE: ${{ inputs.ignore }}
      run: |
        more=()
        while IFS= read -r line; do more+=(${line:+"--placeholder=$line"}); done <<< "$PLACEHOLDERS"
        while IFS= read -r line; do more+=(${line:+"--ignore=$line"}); done <<< "$IGNORE"
        "$GITHUB_ACTION_PATH/accrete" check --format github ${DIALECT:+"--dialect=$DIALECT"} \
          ${BASE:+"--base=$BASE"} ${MIGRATIONS:+"--migrations=$MIGRATIONS"} ${DECLARED:+"--declared=$DECLARED"} \
          ${ACCRETE_RUN:+"--run=$ACCRETE_RUN"} ${ACCRETE_TIMEOUT:+"--timeout=$ACCRETE_TIMEOUT"} \
          ${PROJECT:+"--project=$PROJECT"} ${DEFAULT_DATABASE:+"--default-database=$DEFAULT_DATABASE"} \
          ${SOURCE:+"--source=$SOURCE"} ${SCRATCH:+"--scratch=$SCRATCH"} "${more[@]}"
