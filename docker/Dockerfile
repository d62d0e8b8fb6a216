# Build from the repository's root: docker build --file docker/Dockerfile .
# That gives Waypost. The stages redis, hdfs and hive are the other servers of compose.yaml.
FROM debian:12-slim AS redis
RUN apt-get update && apt-get install -y --no-install-recommends redis-server && rm -rf /var/lib/apt/lists/*
USER redis

# These are the jars and the settings of `./run --cluster`.
FROM debian:12-slim AS jars
WORKDIR /cluster
COPY scripts/setup.sh scripts/
COPY docker/local/install.sh docker/local/pom.xml docker/local/PasswordCheck.java docker/local/
RUN bash -euo pipefail -c 'source docker/local/install.sh && install_jars'

FROM debian:12-slim AS java
RUN apt-get update && apt-get install -y --no-install-recommends curl default-jre-headless && rm -rf /var/lib/apt/lists/*
WORKDIR /cluster
COPY scripts/setup.sh scripts/
COPY docker/conf docker/conf
COPY docker/local docker/local
RUN mkdir /state
ENV CLUSTER_DIR=/state PATH=/cluster/docker/local:$PATH
VOLUME /state

FROM java AS hdfs
COPY --from=jars /cluster/.cache/cluster/hdfs .cache/cluster/hdfs

FROM java AS hive
COPY --from=jars /cluster/.cache/cluster/hive .cache/cluster/hive
COPY --from=jars /cluster/.cache/cluster/classes .cache/cluster/classes

FROM debian:12-slim AS build
SHELL ["/bin/bash", "-euo", "pipefail", "-c"]
WORKDIR /src

COPY scripts scripts
RUN source scripts/setup.sh && install_build_packages && fetch_sample

COPY . .
RUN source scripts/setup.sh && build_waypost build/release
# Asking the binary what it needs spares a second list of packages.
RUN objdump -p build/release/waypost | awk '$1 == "NEEDED" { print "*-linux-gnu*/" $2 }' \
    | xargs dpkg-query --search | cut -d: -f1 | sort -u >runtime-packages.txt

FROM debian:12-slim AS waypost
COPY --from=build /src/runtime-packages.txt /usr/share/waypost/
RUN apt-get update \
    && xargs -a /usr/share/waypost/runtime-packages.txt \
        apt-get install -y --no-install-recommends ca-certificates curl gdal-bin tzdata \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --system --create-home --home-dir /var/lib/waypost waypost
COPY --from=build /src/.cache/Helsinki.osm.pbf /usr/share/waypost/
COPY --from=build /src/build/release/waypost /src/docker/with-token /usr/local/bin/

USER waypost
WORKDIR /var/lib/waypost
VOLUME /var/lib/waypost
ENV WAYPOST_DATA=/var/lib/waypost WAYPOST_LISTEN=0.0.0.0:8080 WAYPOST_TOKEN_FILE=/var/lib/waypost/token
EXPOSE 8080
CMD ["with-token", "waypost", "serve"]
