#include "cluster/hive/client.h"

/* Only plainly harmless characters stand for themselves. A doubled quote would vanish, ${...} is expanded even inside
 * a literal, and \0 before digits is octal; \uXXXX has none of these traps. */
void wp_hive_add_literal(WpBytes *sql, WpSpan text)
{
    wp_bytes_add_byte(sql, '\'');
    for (const char *at = text.data; at < text.data + text.size; at = g_utf8_next_char(at)) {
        const gunichar character = g_utf8_get_char(at);
        if (g_ascii_isalnum(*at) || strchr(" _:./=", *at))
            wp_bytes_add_byte(sql, *at);
        else if (character < 0x10000)
            wp_bytes_printf(sql, "\\u%04x", character);
        else
            wp_bytes_printf(sql, "\\u%04x\\u%04x", 0xd800 + ((character - 0x10000) >> 10),
                            0xdc00 + (character & 0x3ff));
    }
    wp_bytes_add_byte(sql, '\'');
}
