# The official postgres image, with the extension and the program.
# docs/docker.md says how to use it, and how far it is tested.

# A Debian variant of 15 to 18.  For existing data, the one that made it.
ARG POSTGRES_TAG=17-trixie

FROM postgres:${POSTGRES_TAG} AS build

# The headers are the server's own: a library built with later ones may not load.
RUN apt-get update && apt-get install -y --no-install-recommends \
	"postgresql-server-dev-$PG_MAJOR=$PG_VERSION" gcc libc6-dev make perl pkg-config \
	libargon2-dev libcjson-dev libcurl4-gnutls-dev libgnutls28-dev libjose-dev \
	libjs-chart.js libkrb5-dev libmicrohttpd-dev libpq-dev libssl-dev

COPY . /source
RUN make -C /source -j"$(nproc)" install DESTDIR=/staged \
	PG_CONFIG="/usr/lib/postgresql/$PG_MAJOR/bin/pg_config"

FROM postgres:${POSTGRES_TAG}

# The certificates are for company sign-on.
RUN apt-get update && apt-get install -y --no-install-recommends \
	ca-certificates libargon2-1 libcjson1 libcurl3-gnutls libjose0 libmicrohttpd12 \
	&& rm -rf /var/lib/apt/lists/*

COPY --from=build /staged/usr /usr

# A new data directory starts from this file.  An option in CMD would reach
# existing ones too, but would displace the libraries that they preload.
RUN echo "shared_preload_libraries = 'ai_gateway'" >>/usr/share/postgresql/postgresql.conf.sample
