#!/bin/sh
# uninstalled
echo '{}'
exit 0
