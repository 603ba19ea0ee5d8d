rules:
  - id: no-deploy
    verdict: deny
    reason: Deploys go through CI.
    commands: [make deploy]
