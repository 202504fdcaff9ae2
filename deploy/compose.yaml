# Edit buckslip.env, put POSTGRES_PASSWORD (letters and digits) in .env beside this file, then: docker compose up -d
name: buckslip

services:
  buckslip:
    build: ..
    init: true
    restart: unless-stopped
    stop_grace_period: 45s
    env_file: buckslip.env
    environment:
      DATABASE_URL: postgres://buckslip:${POSTGRES_PASSWORD:?put it in .env}@database/buckslip
    # For the proxy and the mail server of this machine.
    ports:
      - 127.0.0.1:8025:8025
      - 127.0.0.1:2525:2525
    volumes:
      # It holds the secret, without which the database is of no use.
      - data:/data
    depends_on:
      database:
        condition: service_healthy

  database:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: buckslip
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?put it in .env}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: pg_isready --host 127.0.0.1 --username buckslip
      interval: 5s

volumes:
  data:
  database:
