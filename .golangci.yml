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
      # Imports run one way: cli, mcpserver, jobs, player, page, browser, cdp, then the ground packages.
      # Each rule is one floor: it lists the packages beneath it, which may not import it. Tests may import any.
      rules:
        beneath-cli:
          files: ["**/internal/{mcpserver,panel,jobs,player,page,browser,cdp,macro,fault,sheet,files,origin,outline,rank,teach,store,clients,demo,repair,vault,mail,llm,results,bridge,settings,schedule,webhook}/**", "!$test"]
          deny:
            - pkg: rote/internal/cli
              desc: imports run one way, and cli is above this package
        beneath-mcpserver:
          files: ["**/internal/{jobs,player,page,browser,cdp,macro,fault,sheet,files,origin,outline,rank,teach,store,clients,demo,repair,vault,mail,llm,results,bridge,settings,schedule,webhook}/**", "!$test"]
          deny:
            - pkg: rote/internal/mcpserver
              desc: imports run one way, and mcpserver is above this package
        beneath-panel:
          files: ["**/internal/{mcpserver,jobs,player,page,browser,cdp,macro,fault,sheet,files,origin,outline,rank,teach,store,clients,demo,repair,vault,mail,llm,results,bridge,settings,schedule,webhook}/**", "!$test"]
          deny:
            - pkg: rote/internal/panel
              desc: only cli may open the door at which a person approves
        beneath-jobs:
          files: ["**/internal/{player,page,browser,cdp,macro,fault,sheet,files,origin,outline,rank,teach,store,clients,demo,repair,vault,mail,llm,results,bridge,settings,schedule,webhook}/**", "!$test"]
          deny:
            - pkg: rote/internal/jobs
              desc: imports run one way, and jobs is above this package
        beneath-player:
          files: ["**/internal/{page,browser,cdp,macro,fault,sheet,files,origin,outline,rank,teach,store,clients,demo,repair,vault,mail,llm,results,bridge,settings,schedule,webhook}/**", "!$test"]
          deny:
            - pkg: rote/internal/player
              desc: imports run one way, and player is above this package
        beneath-page:
          files: ["**/internal/{browser,cdp,macro,fault,sheet,files,origin,outline,rank,teach,store,clients,demo,repair,vault,mail,llm,results,bridge,settings,schedule,webhook}/**", "!$test"]
          deny:
            - pkg: rote/internal/page
              desc: imports run one way, and page is above this package
        beneath-browser:
          files: ["**/internal/{cdp,macro,fault,sheet,files,origin,outline,rank,teach,store,clients,demo,repair,vault,mail,llm,results,bridge,settings,schedule,webhook}/**", "!$test"]
          deny:
            - pkg: rote/internal/browser
              desc: imports run one way, and browser is above this package
        beneath-cdp:
          files: ["**/internal/{macro,fault,sheet,files,origin,outline,rank,teach,store,clients,demo,repair,vault,mail,llm,results,bridge,settings,schedule,webhook}/**", "!$test"]
          deny:
            - pkg: rote/internal/cdp
              desc: imports run one way, and cdp is above this package
        no-database:
          files: ["**/internal/{player,page,browser,cdp,macro,fault,sheet,files,origin,outline,rank,teach,clients,demo,repair,vault,mail,llm,results,bridge,settings,schedule,webhook}/**", "!$test"]
          deny:
            - pkg: rote/internal/store
              desc: the player and all beneath it know no database

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
