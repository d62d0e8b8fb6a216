/* A real place is often mapped as several objects, and should come once. */
#pragma once
#include "search/request.h"

/* If both have their addresses, streets of one name in one town are one over a wider gap. */
bool wp_are_one_place(const WpFound *a, const WpFound *b);

/* Whether their towns alone decide that. */
bool wp_may_be_one_street(const WpFound *a, const WpFound *b);

/* About the metres between two boxes. */
double wp_gap_m(WpBox a, WpBox b);
