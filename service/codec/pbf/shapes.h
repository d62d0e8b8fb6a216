/* Ways and relations. Few of them are wanted, so each is first only peeked at. */
#pragma once
#include "codec/pbf/decoder.h"
#include "model/place.h"

enum { WP_SHAPE_PARTS_MAX = 1000000 };
#define WP_NOWHERE ((WpPoint){INT32_MIN, INT32_MIN})

/* What can be learnt of a way or a relation without decoding all of it. */
typedef struct {
    int64_t id;
    int32_t version;
    unsigned key_bits; /* what the block's WpKeyClassifier gives for its keys, all together */
} WpPbfObjectInfo;

/* What a member of a relation is. */
typedef enum {
    WP_MEMBER_WAY,
    WP_MEMBER_INNER_WAY,
    WP_MEMBER_NODE,
    WP_MEMBER_RELATION,
    WP_MEMBER_FROM_WAY,
    WP_MEMBER_VIA_WAY,
    WP_MEMBER_TO_WAY,
    WP_MEMBER_TYPE_END
} WpMemberType;

/* Only the roles that Waypost reads are told apart. Any other is empty. */
static inline const char *wp_member_role(WpMemberType type)
{
    return (const char *const[WP_MEMBER_TYPE_END]){"", "inner", "", "", "from", "via", "to"}[type];
}

static inline WpMemberType wp_member_way_with_role(WpSpan role)
{
    for (WpMemberType type = WP_MEMBER_INNER_WAY; role.size && type < WP_MEMBER_TYPE_END; type++)
        if (*role.data == *wp_member_role(type) && wp_span_equal(role, wp_span_of_text(wp_member_role(type))))
            return type;
    return WP_MEMBER_WAY;
}

static inline bool wp_member_is_way(uint8_t type)
{
    return type != WP_MEMBER_NODE && type != WP_MEMBER_RELATION;
}

/* A decoded way or relation. It starts as {0}. */
typedef struct {
    WpBytes tags;                 /* packed */
    WP_VECTOR(uint16_t) key_bits; /* what the classifier gives for each of those */
    WpI64Vector refs;             /* a way's nodes, or a relation's members */
    WpPoints points;              /* each node's point or WP_NOWHERE, if the way carries them */
    WP_VECTOR(uint8_t) members;   /* the WpMemberType of each of a relation's */
} WpPbfObject;

void wp_pbf_object_clear(WpPbfObject *shape);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpPbfObject, wp_pbf_object_clear)

/* `message` is a way or a relation of the block that is loaded. The version is read only if it is asked for. */
WP_MUST_USE bool wp_pbf_peek(WpPbfDecoder *decoder, WpSpan message, bool with_version, WpPbfObjectInfo *peek,
                             GError **error);

WP_MUST_USE bool wp_pbf_message_read(WpPbfDecoder *decoder, WpKind kind, WpSpan message, WpPbfObject *shape,
                                     uint64_t *repaired, GError **error);

/* Reads all of one object of any kind, by its position in the block, which was loaded with versions. A node gets one
 * point. */
WP_MUST_USE bool wp_pbf_object_read(WpPbfDecoder *decoder, WpKind kind, size_t index, WpPbfObjectInfo *info,
                                    WpPbfObject *content, GError **error);
