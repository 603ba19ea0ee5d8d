#!/bin/sh
echo "$1: $(cat "$(dirname "$0")/words.txt")"
