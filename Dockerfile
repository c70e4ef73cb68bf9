# The MCP server over HTTP. See docs/mcp.md.
FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags='-s -w' -o /image/fluig ./cli/fluig \
 && install -d -o 65532 -g 65532 /image/data && install -d -m 1777 /image/tmp

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build --chown=65532:65532 /image/ /
USER 65532:65532
# Keep /data on a volume: it remembers refused passwords and holds the backups.
ENV FLUIG_STATE_DIR=/data/state FLUIG_SAIDA_DIR=/data/files
VOLUME /data
EXPOSE 8080
ENTRYPOINT ["/fluig", "mcp", "serve", "--http", "0.0.0.0:8080"]
CMD ["--allow-host", "localhost"]
