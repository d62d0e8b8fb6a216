#include "net/credentials.h"
#include "unit.h"

static void assert_shown_as(const char *message, const char *expected)
{
    g_autofree char *shown = wp_remote_message(wp_span_of_text(message));
    assert_string_equal(shown, expected);
}

TEST(a_token_that_a_server_echoes_is_hidden)
{
    assert_shown_as("Error verifying delegation token HgAFYWxpY2UEaGl2ZQCKAZtZ-3kqigGbfgf9KgECFD_w1n0x, sorry",
                    "Error verifying delegation token [token], sorry");
}

TEST(long_names_are_kept_and_a_stack_trace_is_not)
{
    assert_shown_as("AnnotatedConnectExceptionWithAVeryLongJavaName: helsinki__20260102030405060708090a0b0c0d\n\tat x",
                    "AnnotatedConnectExceptionWithAVeryLongJavaName: helsinki__20260102030405060708090a0b0c0d");
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_token_that_a_server_echoes_is_hidden),
                                       cmocka_unit_test(long_names_are_kept_and_a_stack_trace_is_not)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
