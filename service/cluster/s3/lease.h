/* The entries of leases in S3, and how they fence a write.
 *
 * An entry is an object that its holder rewrites with If-Match, and that is revoked by emptying it. A condition on the
 * written file would not do as a fence: its ETag is a hash of its content, which a rollback brings back, and it does
 * not change until the new holder commits. So a fenced write is an upload that is named in the entry before it is
 * completed, and whoever revokes an entry aborts the uploads that it names. */
#pragma once
#include "cluster/leases.h"
#include "cluster/s3/upload.h"

/* The server that keeps the entries. It starts with `s3` set. */
typedef struct {
    WpS3 *s3;
    atomic_bool supports_if_match; /* set once the server has refused a write with a wrong ETag */
} WpS3LeaseServer;

WpLeases *wp_s3_leases_new(WpS3LeaseServer *server, double retry_s);

/* Completes an upload that was sent, unless the lease is lost. It tries once. */
WP_MUST_USE bool wp_s3_complete_fenced(WpLease *lease, const WpS3Upload *upload, const WpDeadline *deadline,
                                       GError **error);
