#!/bin/sh
# Cleans up after a seatrial that was killed outright. Each line of input lists the process groups now running,
# and the input ends when seatrial does. $1 is its temporary folder.
groups=
while read -r line; do groups=$line; done
for group in $groups; do
  kill -s KILL -- "-$group"
  pkill -KILL -s "$group"
done
[ ! -d "$1" ] || { chmod -R u+rwx "$1"; rm -rf "$1"; }
