#!/bin/sh
# Cleans up after a seatrial that was killed outright. The input ends when seatrial does. $1 is its temporary folder,
# in which a file is named after each process group that is running.
# Until then, each line names something in that folder that is no longer needed.
while read -r name; do
  rm -rf "${1:?}/${name:?}"
done
for file in "$1"/running/*; do
  [ -e "$file" ] || continue
  kill -s KILL -- "-${file##*/}"
  pkill -KILL -s "${file##*/}"
done
[ ! -d "$1" ] || { chmod -R u+rwx "$1"; rm -rf "$1"; }
