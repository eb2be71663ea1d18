#!/usr/bin/env bash
# Usage: redis_under_load.sh SERVER CLIENTS REQUESTS
# Becomes the server, while a client from the folder CLIENTS loads it and then shuts it down.
set -euo pipefail
server=$1 clients=$2 requests=$3

(
  trap '"$clients/redis-cli" -s socket shutdown nosave' EXIT
  for _ in {1..200}; do [[ -S socket ]] || sleep 0.05; done
  "$clients/redis-benchmark" -s socket -q -c 4 -P 200 -r 100000 -n "$requests" \
    -t set,get,incr,lpush,lpop,sadd,hset,zadd
) &>/dev/null &

exec "$server" --port 0 --unixsocket socket --save '' --logfile /dev/null
