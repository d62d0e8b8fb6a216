-- Distance functions as Hive macros. They need no jar, and last for one session:
--   beeline -u 'jdbc:hive2://HOST:10001/waypost;transportMode=http;httpPath=cliservice' -i hive.sql

-- Kilometres by the equirectangular formula, with a radius of 6371. Latitude comes first.
CREATE TEMPORARY MACRO udf_rough_distance(lat1 DOUBLE, lon1 DOUBLE, lat2 DOUBLE, lon2 DOUBLE)
  6371D * sqrt(pow(radians(lon2 - lon1) * cos(radians(lat1 + lat2) / 2), 2) + pow(radians(lat2 - lat1), 2));

-- Miles by the haversine formula, on a sphere of 6,371,008.8 m. Longitude (x) comes first.
CREATE TEMPORARY MACRO dist(x1 DOUBLE, y1 DOUBLE, x2 DOUBLE, y2 DOUBLE)
  2 * 6371008.8D / 1609.344D * asin(sqrt(least(1D,
    pow(sin(radians(y2 - y1) / 2), 2) + cos(radians(y1)) * cos(radians(y2)) * pow(sin(radians(x2 - x1) / 2), 2))));

-- Whether the points are less than that many miles apart.
CREATE TEMPORARY MACRO near(x1 DOUBLE, y1 DOUBLE, x2 DOUBLE, y2 DOUBLE, miles DOUBLE)
  dist(x1, y1, x2, y2) < miles;
