#!/bin/sh
# Run by what arcprof_add_regression_test adds:
#   regression-test.sh compare|record TOOL TARGET BASELINE FOLDER RUNS GATE... -- COMMAND...
set -eu
action=$1 tool=$2 target=$3 baseline=$4 folder=$5 runs=$6
shift 6
gates=
heap=false
while [ "$1" != -- ]; do
  gates="$gates $1"
  case $1 in
    --fail=allocations=* | --fail=*-bytes=* | --fail=short-lived=* | --fail=leaked-blocks=*)
      heap=true
      ;;
  esac
  shift
done
shift
program=$1
if $heap; then set -- "$tool" record --heap -- "$@"; fi

fail() {
  echo "arcprof: $*" >&2
  exit 1
}

if [ "$action" = compare ] && [ ! -e "$baseline" ]; then
  fail "there is no baseline at $baseline. Record one by building the target $target."
fi

# A merged file is one run, however many processes it had, and outlives the binaries.
rm -rf "$folder"
mkdir -p "$folder"
for run in $(seq "$runs"); do
  ARCPROF_DIR=$folder/raw "$@" || fail "$program ended with status $?."
  [ -d "$folder/raw" ] || fail "$program wrote no profile. Name its targets in arcprof_instrument."
  "$tool" merge "$folder/raw" -o "$folder/run-$run.arcprof"
  rm -r "$folder/raw"
done

if [ "$action" = compare ]; then
  # shellcheck disable=SC2086  # each gate is one word
  exec "$tool" diff "$baseline" "$folder" $gates
fi

case $baseline in
  *.arcprof)
    mkdir -p "$(dirname "$baseline")"
    cp "$folder/run-1.arcprof" "$baseline"
    ;;
  *)
    mkdir -p "$baseline"
    rm -f "$baseline"/run-*.arcprof
    cp "$folder"/run-*.arcprof "$baseline"
    ;;
esac
echo "Recorded the baseline $baseline"
