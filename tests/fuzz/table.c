/* A byte that chooses the job's options, and then a table, packed or not. */
#include "fuzz.h"

static void run(WpSpan input)
{
    static const char *const encodings[] = {NULL, "windows-1252", "utf-16", "shift_jis"};
    static const char delimiters[] = {0, '\t', ' ', ','};
    const uint8_t choice = take_byte(&input);
    const WpImportOptions options = {.lat = choice & 32 ? " North" : NULL,
                                     .lon = choice & 64 ? "É" : NULL,
                                     .encoding = encodings[choice & 3],
                                     .delimiter = delimiters[choice >> 2 & 3],
                                     .unquoted = choice & 16};
    import_file(input, &options, 1 << 20);
}

static void add_seeds(GPtrArray *seeds)
{
    add_seed(seeds,
             SPAN("\0\xef\xbb\xbf# a note\r\nName;Lat;Lon;;name\r\n\"a;\"\"b\n\";1,5;2,25;x\0;12\" y\r\n;91;0\r\n"));
    add_seed(seeds, SPAN("\0y,x\n1,2,\n1,5,2,5\n-0.0000001,1.8e2"));
    add_seed(seeds, SPAN("\0"
                         "1\tA\tA\ta,b\t1.5\t2.5\tP\tPPL\tFI\t\t01\t\t\t\t10\t\t5\tEurope/Helsinki\t2020-01-01\n"));
    add_seed(seeds, SPAN("\x75north\t\xc9\t\"n\n1\t2\t\xe4\n"));
    add_seed(seeds, SPAN("\2\xff\xfey\0|\0x\0\n\0"
                         "1\0|\0"
                         "2\0"));
    add_seed(seeds, SPAN("\0stop_name,stopLat (deg),N/S,stopLon,ew\nA,37°48′31.32″,S,−122 24 35,W\nB,0,,0,\n"));
    add_seed(seeds, SPAN("\0title;location\nA;POLYGON ((0 0, 1 0, 1 1, 0 0))\nB;(1.5 N, 200 E)\n"));
    add_seed(seeds, SPAN("\0id,lat,lon,name,distance_m,tags\nn1,1,2,a,3,\"{\"\"a\"\":\"\"b\"\"}\"\n"));
}

const Target table_target = {.name = "table", .run = run, .add_seeds = add_seeds};
