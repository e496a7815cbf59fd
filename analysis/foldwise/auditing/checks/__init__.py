"""One module for each finding. To add one, write its `CHECK` and list it here."""

from foldwise.auditing.checks import (
    calibration,
    duplicate_rows,
    early_preparation,
    group_leak,
    model_choice,
    no_signal,
    resampled_rows,
    row_order,
    split_lottery,
    split_overlap,
    target_leak,
    time_leak,
)

CHECKS = {
    module.CHECK.code: module.CHECK
    for module in (
        split_overlap,
        resampled_rows,
        early_preparation,
        group_leak,
        time_leak,
        duplicate_rows,
        target_leak,
        row_order,
        split_lottery,
        no_signal,
        model_choice,
        calibration,
    )
}
# What some checks find changes the features or the splits. These steps run first, in this order.
# Copies are looked for twice, since a giveaway makes the targets of rows that merely coincide agree.
SETTLING = (
    duplicate_rows.keep_together,
    target_leak.set_aside,
    duplicate_rows.keep_together,
    time_leak.go_forward,
    split_overlap.measure,
)
