# Put POSTGRES_PASSWORD in .env and the articles in ./corpus, then:
#   docker compose run --rm build
#   docker compose up --detach
x-chronotopic: &chronotopic
  build: .
  environment: &environment
    CHRONOTOPIC_DB: postgresql://chronotopic@db/chronotopic
    PGPASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}
  depends_on:
    db:
      condition: service_healthy
  init: true
  cap_drop: [ALL]

services:
  db:
    image: postgres:15
    environment:
      POSTGRES_USER: chronotopic
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}
    shm_size: 256mb
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # Over TCP: while the image sets itself up, a temporary server answers on the socket alone.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, chronotopic]
      interval: 5s
      retries: 12
    restart: unless-stopped

  build:
    <<: *chronotopic
    profiles: [build]
    command: [build, /corpus, --replace]
    volumes:
      - ${CORPUS:-./corpus}:/corpus:ro
      - cache:/home/chronotopic/.cache # Compiled kernels, and the checkpoint of a long fit.

  site:
    <<: *chronotopic
    command: [serve, --host, 0.0.0.0, --port, "8000"]
    environment:
      <<: *environment
      # The proxies whose X-Forwarded-Proto is believed. One on the host arrives from the gateway
      # of Docker's network, which has a private address.
      FORWARDED_ALLOW_IPS: ${FORWARDED_ALLOW_IPS:-127.0.0.1,10.0.0.0/8,172.16.0.0/12,192.168.0.0/16}
    ports:
      - ${LISTEN:-127.0.0.1:8000}:8000
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import urllib.request; urllib.request.urlopen("http://127.0.0.1:8000/health")
      interval: 30s
    restart: unless-stopped

volumes:
  cache:
  database:
