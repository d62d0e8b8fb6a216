/* A job on the terminal. */
#pragma once
#include "base/json.h"

/* Draws the job over the line before, if standard error is a terminal. NULL wipes the line. */
void wp_progress_bar_draw(const json_t *job);

/* One line on what a finished job made. */
void wp_job_print_summary(const json_t *job, double seconds);
