# Copy this file to .github/workflows/release.yml, and change the values under env and the registry's name.
#
# It checks each pull request. When a tag such as v2.2.0 is pushed, it publishes the images and opens the bundle's pull
# request on each hub. Push the operator's own image first. Run it by hand to open the pull request with OpenShift's
# catalogs, which follows a merged bundle or a withdrawal.
#
# The repository needs these secrets and variables:
#   REGISTRY_USER, REGISTRY_PASSWORD   secrets: a login that can push the bundle and catalog images
#   HUB_TOKEN                          secret: the token of an account that has a fork of each hub
#   HUB_USER, HUB_NAME, HUB_EMAIL      variables: that account's login, and the name and address that sign off commits
name: release

on:
  pull_request:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.event_name == 'pull_request' && github.ref || 'publish' }}

env:
  # Pin a version, so that digests change only when you choose.
  OLMCOMPAT: github.com/olmcompat/olmcompat/cmd/olmcompat@latest
  PACKAGE: meshlens
  CATALOG_IMAGE: registry.example.com/mesh/catalog:latest

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
      - uses: actions/setup-go@v6
        with:
          go-version: stable
          cache: false
      - run: go install "$OLMCOMPAT"
      - run: olmcompat generate --check
      - if: github.event_name == 'pull_request'
        run: olmcompat lint --against "origin/$GITHUB_BASE_REF" --format github
      - if: github.event_name != 'pull_request'
        run: olmcompat lint --format github

  images:
    if: github.event_name == 'push'
    needs: check
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version: stable
          cache: false
      - run: go install "$OLMCOMPAT"
      - uses: docker/login-action@v3
        with:
          registry: registry.example.com
          username: ${{ secrets.REGISTRY_USER }}
          password: ${{ secrets.REGISTRY_PASSWORD }}
      - run: olmcompat publish image --catalog-image "$CATALOG_IMAGE"

  hubs:
    # A run by hand skips the images.
    if: ${{ !failure() && !cancelled() && github.event_name != 'pull_request' }}
    needs: [check, images]
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        hub:
          - redhat-openshift-ecosystem/community-operators-prod
          - k8s-operatorhub/community-operators
    steps:
      - uses: actions/checkout@v5
      - uses: actions/checkout@v5
        with:
          repository: ${{ matrix.hub }}
          path: hub
          fetch-depth: 0
          filter: blob:none
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: stable
          cache: false
      - run: go install "$OLMCOMPAT"
      - if: github.event_name == 'push' && startsWith(matrix.hub, 'k8s')
        run: olmcompat publish operatorhub -o hub --operator "$GITHUB_REF_NAME"
      - if: github.event_name == 'push' && startsWith(matrix.hub, 'redhat')
        run: olmcompat publish openshift -o hub --only bundle --operator "$GITHUB_REF_NAME"
      - if: github.event_name == 'workflow_dispatch' && startsWith(matrix.hub, 'redhat')
        run: olmcompat publish openshift -o hub --only catalogs
      - name: Open the pull request
        working-directory: hub
        env:
          GH_TOKEN: ${{ secrets.HUB_TOKEN }}
          HUB: ${{ matrix.hub }}
          HUB_USER: ${{ vars.HUB_USER }}
          HUB_NAME: ${{ vars.HUB_NAME }}
          HUB_EMAIL: ${{ vars.HUB_EMAIL }}
          SUBJECT: ${{ github.event_name == 'push' && github.ref_name || 'catalogs' }}
        run: |
          git add --all
          if git diff --cached --quiet; then exit 0; fi
          branch="$PACKAGE-$SUBJECT-$GITHUB_RUN_ID"
          title="operator $PACKAGE (${SUBJECT#v})"
          git -c user.name="$HUB_NAME" -c user.email="$HUB_EMAIL" commit --signoff --message "$title"
          gh auth setup-git
          git push "https://github.com/$HUB_USER/${HUB#*/}.git" "HEAD:refs/heads/$branch"
          gh pr create --repo "$HUB" --head "$HUB_USER:$branch" --title "$title" --body "From $GITHUB_REPOSITORY@$GITHUB_SHA."
