/* SQLite has no hook for comparisons, so this follows values through the statement's compiled program. That sees
 * through aliases, subqueries, BETWEEN and IN, which the text would hide. The operands of each opcode are described at
 * https://sqlite.org/opcode.html. A value that is lost track of is never refused. */
#include "base/text.h"
#include "index/sql/private.h"

typedef enum { OTHER, ALL_TAGS, TAG_TEXT, NUMBER } Origin;

enum { AFFINITY_MASK = 0x47, AFFINITY_NUMERIC = 'C', COLUMNS_FOLLOWED = 32 };

/* The columns of json_each and json_tree that hold a member's value. */
enum { JSON_VALUE = 1, JSON_ATOM = 3 };

/* The origins of a row's first columns, two bits each. That of a single value is in the lowest two. */
typedef size_t Origins;

typedef struct {
    char opcode[24], function[24];
    int p1, p2, p3, p5;
} Instruction;

typedef WP_VECTOR(Instruction) Program;

typedef struct {
    GHashTable *registers, *cursors; /* from a number to its Origins */
    GHashTable *joins;               /* from an address to the register in which a jump to it brings tag text */
} Machine;

static Origins get(GHashTable *table, int number)
{
    return GPOINTER_TO_SIZE(g_hash_table_lookup(table, GINT_TO_POINTER(number)));
}

static void set(GHashTable *table, int number, Origins origins)
{
    g_hash_table_insert(table, GINT_TO_POINTER(number), GSIZE_TO_POINTER(origins));
}

static Origin column_of(Origins row, int column)
{
    return column >= 0 && column < COLUMNS_FOLLOWED ? row >> 2 * column & 3 : OTHER;
}

static Origin result_of(const char *function, Origin first_argument)
{
    if (wp_words_contain("->> -> json_extract", function)) return first_argument == ALL_TAGS ? TAG_TEXT : OTHER;
    if (wp_words_contain("min max lower upper trim ltrim rtrim replace substr substring nullif", function))
        return first_argument == ALL_TAGS ? OTHER : first_argument;
    return wp_words_contain("count sum total avg abs round length dist udf_rough_distance", function) ? NUMBER : OTHER;
}

static bool clash(Origins a, Origins b)
{
    return (a == TAG_TEXT && b == NUMBER) || (a == NUMBER && b == TAG_TEXT);
}

static bool compares_text_with_number(const Machine *machine, const Instruction *op)
{
    if (wp_words_contain("Eq Ne Lt Le Gt Ge", op->opcode))
        return (op->p5 & AFFINITY_MASK) < AFFINITY_NUMERIC &&
               clash(get(machine->registers, op->p1), get(machine->registers, op->p3));
    return wp_words_contain("Found NotFound", op->opcode) &&
           clash(column_of(get(machine->cursors, op->p1), 0), get(machine->registers, op->p3));
}

static void follow(Machine *machine, const Instruction *op, const Instruction *before)
{
    GHashTable *registers = machine->registers, *cursors = machine->cursors;
    const char *name = op->opcode;
    /* coalesce() writes its fallback over its first argument, but only where that is NULL. */
    if (g_str_equal(before->opcode, "NotNull") && before->p1 == op->p2 && get(registers, op->p2) == TAG_TEXT) return;
    /* Each branch of a CASE leaves its result in one register, and all but the last then jump to the end. */
    const int result = wp_words_contain("Copy SCopy", before->opcode) ? before->p2 : before->p3;
    if (g_str_equal(name, "Goto") && wp_words_contain("Copy SCopy Function PureFunc Column", before->opcode) &&
        get(registers, result) == TAG_TEXT)
        set(machine->joins, op->p2, result);
    if (wp_words_contain("Integer Int64 Real", name)) set(registers, op->p2, NUMBER);
    if (wp_words_contain("Add Subtract Multiply Divide Remainder", name)) set(registers, op->p3, NUMBER);
    if (wp_words_contain("String8 String Blob Null Variable Rowid NewRowid Sequence Not BitNot IsTrue ZeroOrNull",
                         name))
        set(registers, op->p2, OTHER);
    if (wp_words_contain("Concat And Or BitAnd BitOr ShiftLeft ShiftRight", name)) set(registers, op->p3, OTHER);
    if (g_str_equal(name, "Cast") && op->p2 >= AFFINITY_NUMERIC) set(registers, op->p1, NUMBER);
    if (g_str_equal(name, "Cast") && op->p2 < AFFINITY_NUMERIC && get(registers, op->p1) == NUMBER)
        set(registers, op->p1, OTHER);
    if (wp_words_contain("Copy SCopy Move", name))
        for (int i = 0; i < MAX(op->p3 + g_str_equal(name, "Copy"), 1); i++)
            set(registers, op->p2 + i, get(registers, op->p1 + i));
    if (wp_words_contain("Function PureFunc AggStep", name))
        set(registers, op->p3, result_of(op->function, get(registers, op->p2)));
    /* The instruction before loads the count of a table function's arguments. Only the JSON ones take tags. */
    if (g_str_equal(name, "VFilter") && before->p1 > 0 && get(registers, op->p3 + 2) == ALL_TAGS)
        set(cursors, op->p1, TAG_TEXT << 2 * JSON_VALUE | TAG_TEXT << 2 * JSON_ATOM);
    if (g_str_equal(name, "VColumn"))
        set(registers, op->p3, op->p2 == WP_SQL_TAGS_COLUMN ? ALL_TAGS : column_of(get(cursors, op->p1), op->p2));
    if (g_str_equal(name, "Column")) set(registers, op->p3, column_of(get(cursors, op->p1), op->p2));
    if (wp_words_contain("Insert IdxInsert SorterInsert", name)) set(cursors, op->p1, get(registers, op->p2));
    if (g_str_equal(name, "SorterData")) set(cursors, op->p3, get(cursors, op->p1));
    if (g_str_equal(name, "OpenDup")) set(cursors, op->p1, get(cursors, op->p2));
    if (!g_str_equal(name, "MakeRecord")) return;
    Origins row = 0;
    for (int column = 0; column < MIN(op->p2, COLUMNS_FOLLOWED); column++)
        row |= (get(registers, op->p1 + column) & 3) << 2 * column;
    set(registers, op->p3, row);
}

static Program list_program(sqlite3 *db, sqlite3_stmt *statement)
{
    enum { OPCODE = 1, P1, P2, P3, P4, P5 };
    Program program = {0};
    g_autofree char *sql = g_strconcat("EXPLAIN ", sqlite3_sql(statement), NULL);
    g_autoptr(sqlite3_stmt) listing = NULL;
    sqlite3_prepare_v2(db, sql, -1, &listing, NULL);
    while (listing && sqlite3_step(listing) == SQLITE_ROW) {
        Instruction op = {.p1 = sqlite3_column_int(listing, P1),
                          .p2 = sqlite3_column_int(listing, P2),
                          .p3 = sqlite3_column_int(listing, P3),
                          .p5 = sqlite3_column_int(listing, P5)};
        const char *opcode = (const char *)sqlite3_column_text(listing, OPCODE),
                   *p4 = (const char *)sqlite3_column_text(listing, P4);
        g_strlcpy(op.opcode, opcode ? opcode : "", sizeof op.opcode);
        if (p4) g_strlcpy(op.function, p4, MIN(strcspn(p4, "(") + 1, sizeof op.function));
        wp_vector_push(&program, op);
    }
    return program;
}

bool wp_sql_check_comparisons(sqlite3 *db, sqlite3_stmt *statement, GError **error)
{
    WP_AUTO_VECTOR Program program = list_program(db, statement);
    g_autoptr(GHashTable) registers = g_hash_table_new(NULL, NULL), cursors = g_hash_table_new(NULL, NULL),
                          joins = g_hash_table_new(NULL, NULL);
    Machine machine = {.registers = registers, .cursors = cursors, .joins = joins};
    const Instruction *all = program.items;
    /* The first instruction jumps to the end of the program, where the constants are loaded. */
    for (unsigned step = 0; step < program.count; step++) {
        const unsigned at = (all[0].p2 + step) % program.count;
        if (get(joins, (int)at)) set(registers, (int)get(joins, (int)at), TAG_TEXT);
        if (compares_text_with_number(&machine, &all[at]))
            return wp_fail(
                error, WP_ERROR_INVALID,
                "sql: a tag's value is text, and SQLite puts all text above all numbers. To compare it as a "
                "number, write CAST(tags ->> 'KEY' AS REAL); to compare it as text, put the number in single quotes");
        follow(&machine, &all[at], &all[at ? at - 1 : 0]);
    }
    return true;
}
