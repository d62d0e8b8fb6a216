/* All that differs between HiveServer2 and Spark's Thrift Server. */
#pragma once
#include "base/bytes.h"

/* The SQL and the abilities of one kind of server. */
typedef struct {
    const char *name;
    const char *tags_as_json;                    /* an expression */
    size_t table_name_column;                    /* in the result of SHOW TABLES */
    const char *define_function, *function_body; /* what comes before a function's name, and before its expression */
    bool functions_optional;
    bool exports;
} WpHiveDialect;

/* By what GetInfo calls the database system. */
const WpHiveDialect *wp_hive_dialect_of(WpSpan system);

/* The statements that define the functions of api/hive.sql. */
GStrv wp_hive_dialect_functions(const WpHiveDialect *dialect);

/* Whether an error says that a table or a database does not exist. */
bool wp_hive_says_missing(WpSpan sql_state, const char *message);
