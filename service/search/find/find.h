/* The ways to find what some words of a text stand for. Each offers its answers to a ranking. */
#pragma once
#include "search/find/name_query.h"

/* The places, streets and areas with a name that has all of the words. */
void wp_find_whole_names(const WpTask *task, WpWordSet words, unsigned passes, WpRanking *ranking);

/* Those with a name that has some of them, where the rest tell what or where the place is. */
void wp_find_described_names(const WpTask *task, WpWordSet words, unsigned passes, WpRanking *ranking);

/* The houses with a number and a street among the words, or else those streets. */
void wp_find_houses(const WpTask *task, WpWordSet words, unsigned passes, WpRanking *ranking);

/* The houses whose number is any text, such as "Rose Cottage" or "C-12", where the other words are just the street. */
void wp_find_named_houses(const WpTask *task, WpWordSet words, WpRanking *ranking);

/* The nearest houses whose number is or begins with the one word. */
void wp_find_numbers(const WpTask *task, WpWordSet word, WpRanking *ranking);

void wp_find_crossings(const WpTask *task, WpWordSet words, WpRanking *ranking);
void wp_find_postcodes(const WpTask *task, WpWordSet words, WpRanking *ranking);

/* Offers the way of a street that explains the words best. `found` is complete except for its row. */
void wp_offer_street(const WpNameQuery *query, const WpEntry *entry, const WpEntryRows *rows, const WpFound *found);
