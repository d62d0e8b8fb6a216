# Build from the repository's root: docker build --file docker/Dockerfile .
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

FROM debian:12-slim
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
