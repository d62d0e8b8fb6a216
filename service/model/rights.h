/* What a caller may read: docs/running.md has the rules. */
#pragma once
#include <glib.h>
#include <stdbool.h>

/* It goes before the name of a set of regions, in lists that also name datasets. */
#define WP_REGIONS_PREFIX "regions/"

/* What somebody has said about who may read a dataset or a set of regions. */
typedef enum { WP_VISIBILITY_UNSET, WP_VISIBILITY_PRIVATE, WP_VISIBILITY_PUBLIC } WpVisibility;

/* One caller's right to read. As {0} it allows nothing. It borrows the names. */
typedef struct {
    bool reads_all, reads_public;
    const char *const *names; /* of datasets, and of regions with their prefix; or NULL */
} WpReadRights;

#define WP_READS_ALL (&(const WpReadRights){.reads_all = true})

static inline bool wp_rights_allow(const WpReadRights *rights, const char *name, bool is_public)
{
    return rights->reads_all || (is_public && rights->reads_public) ||
           (rights->names && g_strv_contains(rights->names, name));
}
