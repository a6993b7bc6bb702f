#!/bin/sh
# Pull requests on Bitbucket and Gitea, through https://github.com/lindell/multi-gitter. It proposes a change only if
# the command exits 0, hence --exit-zero. Whatever --platform says, it sends the first token that is set of GITHUB_TOKEN,
# GITLAB_TOKEN, GITEA_TOKEN and BITBUCKET_SERVER_TOKEN. So each command hides the others, and stops if its own is not set.
propose() {
  multi-gitter run "tfrewrite fix --exit-zero" --branch tfrewrite/fixes \
    --commit-message "Repair the Kubernetes provider configuration" "$@"
}

(
  unset GITHUB_TOKEN GITLAB_TOKEN GITEA_TOKEN
  export BITBUCKET_SERVER_TOKEN="${BITBUCKET_SERVER_TOKEN:?}"
  propose --platform bitbucket_server --base-url https://bitbucket.example.com --username robot --org ACME
)
(
  unset GITHUB_TOKEN GITLAB_TOKEN BITBUCKET_SERVER_TOKEN
  export GITEA_TOKEN="${GITEA_TOKEN:?}"
  propose --platform gitea --base-url https://gitea.example.com --org acme
)
