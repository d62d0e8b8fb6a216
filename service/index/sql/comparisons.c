/* SQLite has no hook for comparisons, so this follows values through the statement's compiled program. That sees
 * through aliases, subqueries, BETWEEN and IN, which the text would hide. The operands of each opcode are described at
 * https://sqlite.org/opcode.html. A value that is lost track of is never refused. */
#include "base/text.h"
#include "index/sql/private.h"

typedef enum { OTHER, ALL_TAGS, TAG_TEXT, NUMBER } Origin;

enum { AFFINITY_MASK = 0x47, AFFINITY_NUMERIC = 'C', COLUMNS_FOLLOWED = 32 };

/* The columns of json_each and json_tree that hold a member's value. */
enum { JSON_VALUE = 1, JSON_ATOM = 3 };

/* What is known of one value. */
typedef struct {
    Origin origin;
    uint32_t keys; /* the tags that it may be the text of; none after a CAST to TEXT, which asks for text order */
    const char *constant; /* its text, if it is a string of the statement */
} Value;

/* A record's first columns. A register with a single value has that in the first. */
typedef struct {
    int count;
    Value columns[];
} Row;

typedef struct {
    const char *opcode, *p4;
    char function[24];
    int p1, p2, p3, p5;
} Instruction;

typedef WP_VECTOR(Instruction) Program;

typedef struct {
    const Program *program;
    WpSqlOrder *order;
    GHashTable *registers, *cursors; /* from a number to its Row */
    GHashTable *originals;           /* from a cursor that duplicates another to the number of that one, plus one */
    GHashTable *joins;               /* from an address to a Join */
} Machine;

/* The tag text that the jumps to some address bring in a register. */
typedef struct {
    int target;
    uint32_t keys;
} Join;

static void set_row(GHashTable *table, int number, const Value *columns, int count)
{
    Row *row = g_malloc(sizeof *row + count * sizeof *columns);
    row->count = count;
    memcpy(row->columns, columns, count * sizeof *columns);
    g_hash_table_insert(table, GINT_TO_POINTER(number), row);
}

static const Row *row_in(GHashTable *table, int number)
{
    static const Row nothing;
    const Row *row = g_hash_table_lookup(table, GINT_TO_POINTER(number));
    return row ? row : &nothing;
}

static void copy_row(GHashTable *table, int number, const Row *row)
{
    set_row(table, number, row->columns, row->count);
}

static Value column_in(const Row *row, int column)
{
    return column >= 0 && column < row->count ? row->columns[column] : (Value){0};
}

/* The cursor that stands for all those on one table. */
static int original_of(const Machine *machine, int cursor)
{
    const int found = GPOINTER_TO_INT(g_hash_table_lookup(machine->originals, GINT_TO_POINTER(cursor)));
    return found ? found - 1 : cursor;
}

static Value column_of(const Machine *machine, int cursor, int column)
{
    return column_in(row_in(machine->cursors, original_of(machine, cursor)), column);
}

static Value get(const Machine *machine, int number)
{
    return column_in(row_in(machine->registers, number), 0);
}

static void set(Machine *machine, int number, Value value)
{
    set_row(machine->registers, number, &value, 1);
}

/* The path is written as KEY, $.KEY or $."KEY". */
static uint32_t keys_at_path(Machine *machine, const char *path)
{
    if (!path) return WP_SQL_UNKNOWN_KEY;
    if (g_str_has_prefix(path, "$.")) path += strlen("$.");
    g_autofree char *key = *path == '"' ? g_strndup(path + 1, strcspn(path + 1, "\"")) : g_strdup(path);
    return wp_sql_key_bit(machine->order, key);
}

static Value result_of(Machine *machine, const Instruction *call)
{
    const Value first = get(machine, call->p2);
    if (wp_words_contain("->> -> json_extract", call->function) && first.origin == ALL_TAGS)
        return (Value){.origin = TAG_TEXT, .keys = keys_at_path(machine, get(machine, call->p2 + 1).constant)};
    if (wp_words_contain("min max lower upper trim ltrim rtrim replace substr substring nullif", call->function) &&
        first.origin != ALL_TAGS)
        return (Value){.origin = first.origin, .keys = first.keys};
    if (wp_words_contain("count sum total avg abs round length dist udf_rough_distance", call->function))
        return (Value){.origin = NUMBER};
    return (Value){0};
}

static bool clash(Value a, Value b)
{
    return (a.origin == TAG_TEXT && b.origin == NUMBER) || (a.origin == NUMBER && b.origin == TAG_TEXT);
}

static bool is_min_or_max(const Instruction *op, const char *opcodes)
{
    return wp_words_contain(opcodes, op->opcode) && wp_words_contain("min max", op->function);
}

static bool compares_as_they_are(const Instruction *op, const char *opcodes)
{
    return wp_words_contain(opcodes, op->opcode) && (op->p5 & AFFINITY_MASK) < AFFINITY_NUMERIC;
}

static bool compares_text_with_number(const Machine *machine, const Instruction *op)
{
    if (compares_as_they_are(op, "Eq Ne Lt Le Gt Ge")) return clash(get(machine, op->p1), get(machine, op->p3));
    if (is_min_or_max(op, "Function PureFunc")) return clash(get(machine, op->p2), get(machine, op->p2 + 1));
    return wp_words_contain("Found NotFound", op->opcode) && clash(column_of(machine, op->p1, 0), get(machine, op->p3));
}

/* The instruction that opens a sorter or a temporary index, or NULL. */
static const Instruction *opening_of(const Program *program, int cursor)
{
    WP_FOR_EACH (op, program)
        if (op->p1 == cursor && wp_words_contain("SorterOpen OpenEphemeral", op->opcode) &&
            g_str_has_prefix(op->p4, "k("))
            return op;
    return NULL;
}

/* GROUP BY sorts too, and then compares each row with the one before. Its order matters only where it also serves an
 * ORDER BY of the same terms. That one's sorter, whose cursor was numbered just before, has then become a Noop. */
static bool only_groups(const Program *program, const Instruction *sort)
{
    const Instruction *next = sort + 1;
    while (wp_words_contain("SorterData Column", next->opcode))
        next++;
    if (!g_str_equal(next->opcode, "Compare")) return false;
    WP_FOR_EACH (op, program)
        if (g_str_equal(op->opcode, "Noop") && op->p2 > 0 && (op->p1 == sort->p1 - 1 || op->p1 == sort->p1 - 2))
            return false;
    return true;
}

/* The sorted halves of a UNION are merged by the columns that `permutation` lists, as [0,2]. */
static void note_merge(Machine *machine, const Instruction *compare, const char *permutation)
{
    for (const char *at = permutation; (at = strpbrk(at, "[,")); at++) {
        const int column = (int)g_ascii_strtoll(at + 1, NULL, 10);
        wp_sql_note_ordering(machine->order,
                             get(machine, compare->p1 + column).keys | get(machine, compare->p2 + column).keys);
    }
}

static void note_orderings(Machine *machine, const Instruction *op, const Instruction *before)
{
    if (g_str_equal(before->opcode, "Permutation")) note_merge(machine, op, before->p4);
    if (is_min_or_max(op, "AggStep")) wp_sql_note_ordering(machine->order, get(machine, op->p2).keys);
    if (is_min_or_max(op, "Function PureFunc"))
        wp_sql_note_ordering(machine->order, get(machine, op->p2).keys | get(machine, op->p2 + 1).keys);
    if (compares_as_they_are(op, "Lt Le Gt Ge") && get(machine, op->p1).keys && get(machine, op->p3).keys)
        wp_sql_note_ordering(machine->order, get(machine, op->p1).keys | get(machine, op->p3).keys);
    /* A window's min or max is the last entry of an index. */
    if (!wp_words_contain("Sort SorterSort Last", op->opcode)) return;
    const Instruction *opening = opening_of(machine->program, op->p1);
    if (!opening || only_groups(machine->program, op)) return;
    const int64_t terms = g_ascii_strtoll(opening->p4 + strlen("k("), NULL, 10);
    for (int term = 0; term < terms; term++)
        wp_sql_note_ordering(machine->order, column_of(machine, op->p1, term).keys);
}

/* Each branch of a CASE leaves its result in one register, and all but the last then jump to the end. coalesce() jumps
 * there from each argument that is not NULL. */
static void note_jump(Machine *machine, const Instruction *op, const Instruction *before)
{
    int target;
    if (g_str_equal(op->opcode, "NotNull"))
        target = op->p1;
    else if (g_str_equal(op->opcode, "Goto") && wp_words_contain("Copy SCopy", before->opcode))
        target = before->p2;
    else if (g_str_equal(op->opcode, "Goto") && wp_words_contain("Function PureFunc Column", before->opcode))
        target = before->p3;
    else
        return;
    const Value value = get(machine, target);
    if (value.origin != TAG_TEXT) return;
    const Join *other = g_hash_table_lookup(machine->joins, GINT_TO_POINTER(op->p2));
    const Join join = {.target = target, .keys = value.keys | (other && other->target == target ? other->keys : 0)};
    g_hash_table_insert(machine->joins, GINT_TO_POINTER(op->p2), g_memdup2(&join, sizeof join));
}

static void arrive(Machine *machine, unsigned address)
{
    const Join *join = g_hash_table_lookup(machine->joins, GUINT_TO_POINTER(address));
    if (join)
        set(machine, join->target, (Value){.origin = TAG_TEXT, .keys = join->keys | get(machine, join->target).keys});
}

static void follow_values(Machine *machine, const Instruction *op)
{
    const char *name = op->opcode;
    const Value number = {.origin = NUMBER}, other = {0};
    if (wp_words_contain("Integer Int64 Real", name)) set(machine, op->p2, number);
    if (wp_words_contain("Add Subtract Multiply Divide Remainder", name)) set(machine, op->p3, number);
    if (wp_words_contain("String8 String", name)) set(machine, op->p2, (Value){.constant = op->p4});
    if (wp_words_contain("Blob Null Variable Rowid NewRowid Sequence Not BitNot IsTrue ZeroOrNull", name))
        set(machine, op->p2, other);
    if (wp_words_contain("Concat And Or BitAnd BitOr ShiftLeft ShiftRight", name)) set(machine, op->p3, other);
    if (g_str_equal(name, "Cast") && op->p2 >= AFFINITY_NUMERIC) set(machine, op->p1, number);
    if (g_str_equal(name, "Cast") && op->p2 < AFFINITY_NUMERIC) {
        const Origin origin = get(machine, op->p1).origin;
        set(machine, op->p1, (Value){.origin = origin == NUMBER ? OTHER : origin});
    }
    if (wp_words_contain("Copy SCopy Move", name))
        for (int i = 0; i < MAX(op->p3 + g_str_equal(name, "Copy"), 1); i++)
            copy_row(machine->registers, op->p2 + i, row_in(machine->registers, op->p1 + i));
    if (wp_words_contain("Function PureFunc AggStep", name)) set(machine, op->p3, result_of(machine, op));
    if (g_str_equal(name, "AggValue")) set(machine, op->p3, get(machine, op->p1));
}

static void follow_rows(Machine *machine, const Instruction *op, const Instruction *before)
{
    GHashTable *cursors = machine->cursors;
    const char *name = op->opcode;
    /* The instruction before loads the count of a table function's arguments. Only the JSON ones take tags. */
    if (g_str_equal(name, "VFilter") && before->p1 > 0 && get(machine, op->p3 + 2).origin == ALL_TAGS) {
        const Value any_tag = {.origin = TAG_TEXT, .keys = WP_SQL_UNKNOWN_KEY};
        set_row(cursors, op->p1, (Value[]){[JSON_VALUE] = any_tag, [JSON_ATOM] = any_tag}, JSON_ATOM + 1);
    }
    if (g_str_equal(name, "VColumn") && op->p2 == WP_SQL_TAGS_COLUMN)
        set(machine, op->p3, (Value){.origin = ALL_TAGS});
    else if (wp_words_contain("VColumn Column", name))
        set(machine, op->p3, column_of(machine, op->p1, op->p2));
    if (wp_words_contain("Insert IdxInsert SorterInsert", name))
        copy_row(cursors, original_of(machine, op->p1), row_in(machine->registers, op->p2));
    if (g_str_equal(name, "SorterData")) copy_row(cursors, op->p3, row_in(cursors, op->p1));
    if (g_str_equal(name, "OpenDup"))
        g_hash_table_insert(machine->originals, GINT_TO_POINTER(op->p1),
                            GINT_TO_POINTER(original_of(machine, op->p2) + 1));
    if (!g_str_equal(name, "MakeRecord")) return;
    Value columns[COLUMNS_FOLLOWED] = {0};
    const int count = CLAMP(op->p2, 0, COLUMNS_FOLLOWED);
    for (int column = 0; column < count; column++)
        columns[column] = get(machine, op->p1 + column);
    set_row(machine->registers, op->p3, columns, count);
}

/* The instructions borrow their texts from `texts`. */
static Program list_program(sqlite3 *db, sqlite3_stmt *statement, GStringChunk *texts)
{
    enum { OPCODE = 1, P1, P2, P3, P4, P5 };
    Program program = {0};
    g_autofree char *sql = g_strconcat("EXPLAIN ", sqlite3_sql(statement), NULL);
    g_autoptr(sqlite3_stmt) listing = NULL;
    sqlite3_prepare_v2(db, sql, -1, &listing, NULL);
    while (listing && sqlite3_step(listing) == SQLITE_ROW) {
        const char *opcode = (const char *)sqlite3_column_text(listing, OPCODE),
                   *p4 = (const char *)sqlite3_column_text(listing, P4);
        Instruction op = {.opcode = g_string_chunk_insert_const(texts, opcode ? opcode : ""),
                          .p1 = sqlite3_column_int(listing, P1),
                          .p2 = sqlite3_column_int(listing, P2),
                          .p3 = sqlite3_column_int(listing, P3),
                          .p4 = g_string_chunk_insert_const(texts, p4 ? p4 : ""),
                          .p5 = sqlite3_column_int(listing, P5)};
        g_strlcpy(op.function, op.p4, MIN(strcspn(op.p4, "(") + 1, sizeof op.function));
        wp_vector_push(&program, op);
    }
    return program;
}

bool wp_sql_check_comparisons(sqlite3 *db, sqlite3_stmt *statement, WpSqlOrder *order, GError **error)
{
    g_autoptr(GStringChunk) texts = g_string_chunk_new(1024);
    WP_AUTO_VECTOR Program program = list_program(db, statement, texts);
    g_autoptr(GHashTable) registers = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                          cursors = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                          joins = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GHashTable) originals = g_hash_table_new(NULL, NULL);
    Machine machine = {.program = &program,
                       .order = order,
                       .registers = registers,
                       .cursors = cursors,
                       .originals = originals,
                       .joins = joins};
    const Instruction *all = program.items;
    /* The first instruction jumps to the end of the program, where the constants are loaded. */
    for (unsigned step = 0; step < program.count; step++) {
        const unsigned at = (all[0].p2 + step) % program.count;
        const Instruction *op = &all[at], *before = &all[at ? at - 1 : 0];
        arrive(&machine, at);
        if (compares_text_with_number(&machine, op))
            return wp_fail(
                error, WP_ERROR_INVALID,
                "sql: a tag's value is text, and SQLite puts all text above all numbers. To compare it as a "
                "number, write CAST(tags ->> 'KEY' AS REAL); to compare it as text, put the number in single quotes");
        note_orderings(&machine, op, before);
        note_jump(&machine, op, before);
        follow_values(&machine, op);
        follow_rows(&machine, op, before);
    }
    return true;
}
