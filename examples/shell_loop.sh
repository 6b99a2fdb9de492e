#!/bin/sh
# The loop in a shell, with jq. Start `lawseeker serve` first.
set -eu

lawseeker create discs --variable radius=0.1:2 --variable density=1:20 --budget 20 --round-seconds 0.5 --json >/dev/null

until [ "$(lawseeker status discs --json | jq .done)" = true ]; do
    trial=$(lawseeker ask discs --json)
    # Your own program goes here.
    mass=$(printf %s "$trial" | jq '.point | 3.141592653589793 * .radius * .radius * .density')
    lawseeker tell discs "$(printf %s "$trial" | jq .id)" "$mass"
done

lawseeker best discs --json | jq -r .formula
