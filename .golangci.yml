version: "2"

run:
  allow-parallel-runners: true

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - misspell
    - nilerr
    - revive
    - unconvert
    - unparam
    - usestdlibvars
  exclusions:
    presets:
      - std-error-handling
  settings:
    depguard:
      # Imports run one way. Each rule lists the packages that may import one, so a new package begins on the ground.
      # Tests may import any.
      rules:
        cli:
          files: ["**/internal/**", "!**/internal/cli/**", "!$test"]
          deny:
            - pkg: rote/internal/cli$
              desc: cli puts the parts together, and nothing imports it
        server:
          files: ["**/internal/**", "!**/internal/{cli,server}/**", "!$test"]
          deny:
            - pkg: rote/internal/server
              desc: only cli may open a door
        runner:
          files: ["**/internal/**", "!**/internal/{cli,runner}/**", "!$test"]
          deny:
            - pkg: rote/internal/runner
              desc: only cli may open a door
        panel:
          files: ["**/internal/**", "!**/internal/{cli,panel}/**", "!$test"]
          deny:
            - pkg: rote/internal/panel
              desc: only cli may open the door at which a person approves
        oauth:
          files: ["**/internal/**", "!**/internal/{cli,server,oauth}/**", "!$test"]
          deny:
            - pkg: rote/internal/oauth
              desc: only a door may import it
        web:
          files: ["**/internal/**", "!**/internal/{cli,oauth,web}/**", "!$test"]
          deny:
            - pkg: rote/internal/web/
              desc: only a door may import it
        mcpserver:
          files: ["**/internal/**", "!**/internal/{cli,server,gen,mcpserver}/**", "!$test"]
          deny:
            - pkg: rote/internal/mcpserver
              desc: only a door may import it
        client:
          files: ["**/internal/**", "!**/internal/{cli,server,runner,mcpserver,client}/**", "!$test"]
          deny:
            - pkg: rote/internal/client$
              desc: a service never calls a server
        importer:
          files: ["**/internal/**", "!**/internal/{cli,web,mcpserver,importer}/**", "!$test"]
          deny:
            - pkg: rote/internal/importer
              desc: a service is for the doors
        backup:
          files: ["**/internal/**", "!**/internal/{cli,backup}/**", "!$test"]
          deny:
            - pkg: rote/internal/backup
              desc: it passes every check of a role
        jobs:
          files: ["**/internal/**", "!**/internal/{cli,web,mcpserver,panel,importer,jobs}/**", "!$test"]
          deny:
            - pkg: rote/internal/jobs
              desc: a service is for the doors
        tester:
          files: ["**/internal/**", "!**/internal/{cli,web,mcpserver,tester}/**", "!$test"]
          deny:
            - pkg: rote/internal/tester
              desc: a service is for the doors
        dispatch:
          files: ["**/internal/**", "!**/internal/{cli,server,web,runner,mcpserver,dispatch}/**", "!$test"]
          deny:
            - pkg: rote/internal/dispatch
              desc: a service is for the doors
        workspace:
          files: ["**/internal/**", "!**/internal/{cli,server,web,mcpserver,client,importer,tester,dispatch,workspace}/**", "!$test"]
          deny:
            - pkg: rote/internal/workspace
              desc: the workspace is for the doors and the services above it
        auth:
          files: ["**/internal/**", "!**/internal/{cli,server,web,oauth,dispatch,workspace,auth}/**", "!$test"]
          deny:
            - pkg: rote/internal/auth
              desc: accounts are for the doors and the services above them
        store:
          files: ["**/internal/**", "!**/internal/{cli,web,runner,importer,backup,jobs,tester,dispatch,workspace,auth,testbed,store}/**", "!$test"]
          deny:
            - pkg: rote/internal/store
              desc: the executor, the player and all beneath them know no database
        executor:
          files: ["**/internal/**", "!**/internal/{cli,runner,executor}/**", "!$test"]
          deny:
            - pkg: rote/internal/executor
              desc: imports run one way, and the workspace knows no browser
        player:
          files: ["**/internal/**", "!**/internal/{cli,web,mcpserver,panel,jobs,executor,player}/**", "!$test"]
          deny:
            - pkg: rote/internal/player
              desc: imports run one way, and player is above this package
        page:
          files: ["**/internal/**", "!**/internal/{cli,web,runner,mcpserver,panel,jobs,dispatch,executor,player,page}/**", "!$test"]
          deny:
            - pkg: rote/internal/page
              desc: imports run one way, and page is above this package
        browser:
          files: ["**/internal/**", "!**/internal/{cli,page,accuracy,browser}/**", "!$test"]
          deny:
            - pkg: rote/internal/browser
              desc: imports run one way, and browser is above this package
        cdp:
          files: ["**/internal/**", "!**/internal/{page,browser,accuracy,cdp}/**", "!$test"]
          deny:
            - pkg: rote/internal/cdp
              desc: only the floor of the browser speaks its protocol

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
