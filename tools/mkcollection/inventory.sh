#!/bin/sh
# The dynamic inventory of ansible-go-aws. A copy of this script in another directory finds the command on PATH.
here=$(dirname "$(readlink -f "$0")")
if ! executable=$(PATH=$here:$PATH command -v ansible-go-aws); then
    echo "ec2_inventory_groups: ansible-go-aws is neither in $here nor on PATH" >&2
    exit 1
fi
exec "$executable" --module ec2_inventory_groups "$@"
