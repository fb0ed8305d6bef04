FROM maven:3.9-eclipse-temurin-25 AS build
# The training run starts PostgreSQL, which refuses to run as root.
RUN useradd --uid 10001 --create-home builder && install -d -o builder /build
USER builder
WORKDIR /build
COPY --chown=builder . .
RUN mvn -B -q -Pdist package -Dmaven.test.skip=true

FROM debian:stable-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates curl \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --home-dir /app --no-create-home lull \
    && install -d -o lull /app/data
WORKDIR /app
COPY --from=build /build/target/lull ./
COPY config/container.yaml config/lull.yaml
ENV PATH=/app/bin:/app/runtime/bin:$PATH LANG=C.UTF-8 LULL_JAVA_OPTS=-XX:MaxRAMPercentage=60
USER 10001
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=5s --start-period=30s \
    CMD ["curl", "--fail", "--silent", "http://127.0.0.1:8000/healthcheck"]
ENTRYPOINT ["lull"]
CMD ["serve"]
