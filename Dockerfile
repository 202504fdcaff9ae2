FROM node:26-bookworm-slim AS build
WORKDIR /app
COPY . .
# The install also builds.
RUN npm ci --no-audit --no-fund && npm prune --omit=dev --ignore-scripts

FROM node:26-bookworm-slim
# Tesseract reads scans. For more languages, add packages such as tesseract-ocr-deu to this argument.
ARG OCR=tesseract-ocr
RUN apt-get update && apt-get install -y --no-install-recommends $OCR && rm -rf /var/lib/apt/lists/*
# With --build-arg LIBREOFFICE=yes, office documents can be shown and sent as PDF. It about doubles the image.
ARG LIBREOFFICE=no
RUN if [ "$LIBREOFFICE" = yes ]; then \
      apt-get update && apt-get install -y --no-install-recommends \
        libreoffice-writer-nogui libreoffice-calc-nogui libreoffice-impress-nogui fonts-liberation && \
      rm -rf /var/lib/apt/lists/*; \
    fi
WORKDIR /app
COPY --from=build /app/package.json ./
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/dist dist
COPY --from=build /app/schemas schemas
COPY --from=build /app/workflows workflows
RUN ln -s /app/dist/src/cli/main.js /usr/local/bin/buckslip && install -d -o node -g node -m 700 /data

USER node
ENV NODE_ENV=production BUCKSLIP_DATA=/data BUCKSLIP_HOST=0.0.0.0 BUCKSLIP_SMTP_HOST=0.0.0.0
VOLUME /data
EXPOSE 8025 2525
HEALTHCHECK CMD ["node", "-e", "fetch('http://127.0.0.1:8025/healthz').then(({ ok }) => process.exit(ok ? 0 : 1))"]
ENTRYPOINT ["buckslip"]
CMD ["serve"]
