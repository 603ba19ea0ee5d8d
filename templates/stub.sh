#!/bin/sh
# The hookwright stub (format 1) of the pack {{name}}. Every install writes it anew.
# values: {{values}}
{{repository}}
agent=$1 event=$2 hook=$* hook_home=~
set --

skip() { echo '{}'; exit 0; }
{{setup}}
run() {
case $hook in
{{cases}}
esac
}

{{finish}}
