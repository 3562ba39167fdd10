# shellcheck shell=bash
# Runs the stages of bin/test and .ci/run side by side. Each writes a log of its own, and prints one line when it ends.

STAGE_LOGS=target/logs
running_stages=()

# A service may take most of a GPU's memory, so stages on such a machine take turns.
stages_take_turns=false
if [[ ${WARPLINE_DEVICES:-} == *gpu* ]] || nvidia-smi --list-gpus >/dev/null 2>&1; then
  stages_take_turns=true
fi

# OpenBLAS's threads wait for each other by spinning, which on busy cores makes a solve many times slower.
export OPENBLAS_NUM_THREADS=1

# Starts a stage in the background: stage NAME COMMAND...
stage() {
  mkdir -p "$STAGE_LOGS"
  # Job control gives it a process group, through which an interrupted run stops all that the stage has started.
  set -m
  run_stage "$@" </dev/null &
  set +m
  running_stages+=($!)
  if $stages_take_turns; then
    await_stages
  fi
}

run_stage() {
  local log="$STAGE_LOGS/$1.log" TIMEFORMAT='%0R %0U %0S' status wall user system
  set +e
  { time strictly "${@:2}" >"$log" 2>&1; } 2>"$log.time"
  status=$?
  read -r wall user system <"$log.time"
  rm "$log.time"
  if [ "$status" = 0 ]; then
    printf 'passed  %-23s %4d s, %4d s of CPU  %s\n' "$1" "$wall" $((user + system)) "$(summary_of "$log")"
  else
    printf '%s\nFAILED  %-23s %4d s, %4d s of CPU  %s\n' "$(cat "$log")" "$1" "$wall" $((user + system)) "$log"
  fi
  return "$status"
}

strictly() (
  set -e
  "$@"
)

# The counts of JUnit and pytest, and whatever was skipped for want of a tool.
summary_of() {
  awk '/^\[ +[0-9]+ tests successful/ { passed += $2 }
    /^\[ +[0-9]+ (tests|containers) (skipped|aborted)/ { skipped += $2 }
    /^[0-9]+ (passed|skipped).* in [0-9.]+s/ {
      for (i = 2; i <= NF; i++) { passed += ($i ~ /^passed/) * $(i - 1); skipped += ($i ~ /^skipped/) * $(i - 1) }
    }
    /^Skipping / { notes = notes "\n" $0 }
    END { printf "%s%s%s", passed ? passed " passed" : "", skipped ? ", " skipped " skipped" : "", notes }' "$1"
}

# Waits for every stage that was started, and fails if any did.
await_stages() {
  local process status=0
  for process in ${running_stages[@]+"${running_stages[@]}"}; do
    wait "$process" || status=1
  done
  running_stages=()
  return "$status"
}

stop_stages() {
  local status=$? process
  for process in ${running_stages[@]+"${running_stages[@]}"}; do
    kill -- "-$process" 2>/dev/null || true
  done
  echo "$0 $([ "$status" = 0 ] && echo passed || echo FAILED) in $SECONDS s."
}
trap stop_stages EXIT
trap 'exit 1' INT TERM
