/* Finds the entries that have some terms, the most notable and near first. It reads only as far as it is asked to. */
#pragma once
#include "model/filter.h"
#include "search/lexicon/terms.h"

/* The terms that one typed word can be. An entry needs one of them. */
typedef struct WpWordTerms {
    WpTermRanges ranges;      /* in the first lexicon */
    struct WpWordTerms *next; /* has those in the next one, or is NULL */
    uint64_t count;           /* of their entries, in this lexicon and the later ones */
    WpSignature signature;    /* the bits that all those entries have */
    bool is_short;            /* it is too short a start to count for a translation */
    /* Private. The entries, once a look-up has needed them, as a few rising lists. */
    bool is_listed;
    WP_VECTOR(WpEntryIds) lists;
    WpU32Vector merged;
} WpWordTerms;

/* Adds terms of `own`, which is `first` or a later lexicon. `prefix` is what each of them begins with. It is empty if
 * that is unknown, or for whole names. */
void wp_word_terms_add(WpWordTerms *word, const WpLexicon *first, const WpLexicon *own, WpTermRange terms,
                       WpSpan prefix);

/* Adds what wp_terms_find gives in this lexicon and each later one. */
void wp_word_terms_find(WpWordTerms *word, const WpLexicon *lexicon, WpSpan text, bool whole, bool as_prefix);
void wp_word_terms_clear(WpWordTerms *word);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpWordTerms, wp_word_terms_clear)

/* From where, and with how much regard for fame, entries are weighed. */
typedef struct {
    const WpOrigin *origin; /* or NULL */
    float fame;             /* up to 1; with less, a far city gives way to what is near */
} WpViewpoint;

/* A node or an entry that waits for its turn. */
typedef struct {
    float bound;
    uint32_t index;
    int32_t level; /* of a node; -1 for a leaf, and -2 for an entry */
} WpLookupStep;

enum { WP_LOOKUP_WORDS_MAX = 24 };

/* It starts with the members before the private ones set, and borrows them. */
typedef struct WpLookup {
    const WpLexicon *lexicon;
    WpWorkMeter *meter;
    WpWordTerms *words[WP_LOOKUP_WORDS_MAX];
    unsigned word_count;
    unsigned classes; /* a bit for each; if the caller clears one later, the entries in the queue still come */
    WpViewpoint from;
    const WpBox *regions; /* if there are any, an entry must meet one */
    size_t region_count;
    const WpFilter *filter; /* or NULL; only what it says of positions counts */
    float radius_m;         /* from the origin, or 0 for any */
    /* What an entry loses if each of its names has more words than so many. */
    unsigned typed_words;
    float loss_if_longer;
    float bound; /* it sets this, to that by which the latest entry had its turn */
    /* Private. */
    bool is_started;
    struct WpLookup *next; /* the same in a later lexicon, or NULL */
    unsigned listed;
    WpSignature signature;
    WP_VECTOR(WpLookupStep) queue;
    WpU32Vector ids;
} WpLookup;

/* Gives the next entry whose bonus, less its loss, is over the floor. NULL at the end, or if the meter has run out.
 * A word that very many terms begin with is tested only by the signature, so an entry may turn out to lack it. */
const WpEntry *wp_lookup_next(WpLookup *lookup, float floor);
void wp_lookup_clear(WpLookup *lookup);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpLookup, wp_lookup_clear)

/* An entry's bonus less its loss, by which the look-up orders it. */
float wp_lookup_bound(const WpLookup *lookup, const WpEntry *entry);

/* Orders two entries that are as good, as one lexicon would. Each comes with the batch that has its row. */
int wp_entry_compare(const WpEntry *a, const WpBatch *batch_of_a, const WpEntry *b, const WpBatch *batch_of_b);

/* What notability and nearness add to the score of something of this entry that lies in the box. */
float wp_entry_bonus(const WpEntry *entry, WpBox box, WpViewpoint from);

/* The same for a house or a crossing, which has no entry of its own. */
float wp_house_bonus(WpBox box, WpViewpoint from);
