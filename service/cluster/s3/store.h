/* The store in a bucket of S3. A path is a key under the prefix, and a folder is what keys have in common. */
#pragma once
#include "cluster/s3/client.h"
#include "storage/store.h"

/* It takes the client over. */
WpStore *wp_s3_store_new(WpS3 *s3, double retry_s);
