#!/bin/sh
# Is on PATH as kubectl, helm and each stubbed command, and passes the call to the harness (see channel.ts).
# The harness answers with shell code. So files and descriptors are read here, in the caller's own environment.
# shellcheck disable=SC2317,SC2329 # the answer calls these functions
set +aeux -C
_channel=${0%/*/*}/channel

_tell() { echo "$_slot $1" 1<>"$_channel/requests"; }

_emit() {
  command -p cat "$_channel/$_slot.$1" && return
  _status=$?
  _tell finished
  exit "$_status"
}

_fetch() {
  if [ "$1" = /dev/stdin ]; then
    command -p cat && _status='file'
  elif [ ! -e "$1" ]; then
    _status=missing
  elif [ ! -r "$1" ]; then
    _status=unreadable
  elif [ -d "$1" ]; then
    for _entry in "$1"/* "$1"/.[!.]* "$1"/..?*; do
      if [ -d "$_entry" ]; then
        printf '%s/\0' "${_entry##*/}"
      elif [ -L "$_entry" ]; then
        printf '/%s\0' "${_entry##*/}"
      elif [ -e "$_entry" ]; then
        printf '%s\0' "${_entry##*/}"
      fi
    done && _status=folder
  else
    command -p cat <"$1" && _status='file'
  fi
}

# Creating a call file claims its slot: with noclobber, only one of several overlapping calls can.
_slot=0
until {
  printf '%s\0' "${0##*/}" "$PWD" "${KUBECONFIG-}" "${HELM_NAMESPACE-}" "${HELM_KUBECONTEXT-}" "${HELM_DRIVER-}" "$@" \
    >"$_channel/$_slot.call"
} 2>/dev/null; do
  [ -p "$_channel/requests" ] || exit 125
  [ "$_slot" -lt 4096 ] || { _tell stuck; exit 125; }
  _slot=$((_slot + 1))
done
[ -p "$_channel/$_slot.wake" ] || command -p mkfifo "$_channel/$_slot.wake" || { _tell stuck; exit 125; }

_status=call
while _tell "$_status" && read -r _status <"$_channel/$_slot.wake"; do
  # shellcheck source=/dev/null
  . "$_channel/$_slot.answer"
done
exit 125
