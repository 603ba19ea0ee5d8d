#!/bin/sh
# The hookwright stub (format 1) of the pack {{name}}. Every install writes it anew.
# values: {{values}}

skip() { echo '{}'; exit 0; }
{{setup}}
agent=$1 event=$2 hook=$*
set --

run() {
case $hook in
{{cases}}
esac
}

{{finish}}
