#!/usr/bin/env bash
# Makes a small Flux repository in a new folder. On its branch `tidy`, a new version of the chart renames a claim.
set -euo pipefail

folder=${1:?usage: pull-request.sh FOLDER}
mkdir "$folder"
cp -R "$(dirname "$0")/repository/." "$folder"
cd "$folder"

commit() {
  git add .
  git -c user.name=example -c user.email=example@example.com commit --quiet --no-gpg-sign --no-verify --message "$1"
}

git init --quiet --initial-branch main
commit 'Add the shop'

git switch --quiet --create tidy
printf 'apiVersion: v2\nname: shop\nversion: 2.0.0\n' >charts/shop/Chart.yaml
printf 'claimName: shop-data\nsize: 1Gi\n' >charts/shop/values.yaml
commit 'Give the claim a clearer name'
