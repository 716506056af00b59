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
          files: ["**/internal/**", "!**/internal/{cli,gen,accuracy}/**", "!$test"]
          deny:
            - pkg: rote/internal/cli
              desc: cli puts the parts together, and nothing imports it
        mcpserver:
          files: ["**/internal/**", "!**/internal/{cli,mcpserver,gen,accuracy}/**", "!$test"]
          deny:
            - pkg: rote/internal/mcpserver
              desc: only cli may import a door
        panel:
          files: ["**/internal/**", "!**/internal/{cli,panel,gen,accuracy}/**", "!$test"]
          deny:
            - pkg: rote/internal/panel
              desc: only cli may open the door at which a person approves
        jobs:
          files: ["**/internal/**", "!**/internal/{cli,mcpserver,panel,jobs,gen,accuracy}/**", "!$test"]
          deny:
            - pkg: rote/internal/jobs
              desc: a service is for the doors
        tester:
          files: ["**/internal/**", "!**/internal/{cli,mcpserver,tester,gen,accuracy}/**", "!$test"]
          deny:
            - pkg: rote/internal/tester
              desc: a service is for the doors
        workspace:
          files: ["**/internal/**", "!**/internal/{cli,mcpserver,tester,workspace,gen,accuracy}/**", "!$test"]
          deny:
            - pkg: rote/internal/workspace
              desc: the workspace is for the doors and the tester
        store:
          files: ["**/internal/**", "!**/internal/{cli,mcpserver,panel,jobs,tester,workspace,store,gen,accuracy}/**", "!$test"]
          deny:
            - pkg: rote/internal/store
              desc: the executor, the player and all beneath them know no database
        executor:
          files: ["**/internal/**", "!**/internal/{cli,mcpserver,tester,executor,gen,accuracy}/**", "!$test"]
          deny:
            - pkg: rote/internal/executor
              desc: imports run one way, and the workspace knows no browser
        player:
          files: ["**/internal/**", "!**/internal/{cli,mcpserver,panel,jobs,tester,executor,player,gen,accuracy}/**", "!$test"]
          deny:
            - pkg: rote/internal/player
              desc: imports run one way, and player is above this package
        page:
          files: ["**/internal/**", "!**/internal/{cli,mcpserver,panel,jobs,tester,executor,player,page,gen,accuracy}/**", "!$test"]
          deny:
            - pkg: rote/internal/page
              desc: imports run one way, and page is above this package
        browser:
          files: ["**/internal/**", "!**/internal/{cli,mcpserver,panel,jobs,tester,executor,player,page,browser,gen,accuracy}/**", "!$test"]
          deny:
            - pkg: rote/internal/browser
              desc: imports run one way, and browser is above this package
        cdp:
          files: ["**/internal/**", "!**/internal/{cli,mcpserver,panel,jobs,tester,executor,player,page,browser,cdp,gen,accuracy}/**", "!$test"]
          deny:
            - pkg: rote/internal/cdp
              desc: imports run one way, and cdp is above this package

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
