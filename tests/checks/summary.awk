# Sums up the output of the test programs, and repeats what was skipped.
/^SKIPPED / && !seen[$0]++ { print }
/^SKIPPED [a-z0-9_]+: / { skipped++ }
/^FAULT POINTS / { faults += $NF }
/^KILL POINTS / { kills += $NF }
/^POWER CUTS / { cuts += $NF }
/%: Checks: / {
    checks += $3
    failed += $5 + $7
}
END {
    printf "%d fault points, %d kill points, %d power cuts\n", faults, kills, cuts
    printf "Check: %d passed, %d failed, %d skipped\n", checks - failed - skipped, failed, skipped
}
