# shellcheck shell=bash
# Finds the tools that the scripts here need, or installs them from conda-forge into the user's cache.

TOOL_CACHE="${XDG_CACHE_HOME:-${HOME:-/tmp}/.cache}/warpline/tools"

die() {
  echo "$1" >&2
  exit 1
}

# Prints the folder of an environment that has these packages. Fails if there is none and nothing to make it with.
conda_env() {
  local folder installer
  folder="$TOOL_CACHE/$(echo "$*" | cksum | cut -d' ' -f1)"
  if [ ! -e "$folder/.complete" ]; then
    installer=$(command -v micromamba || command -v mamba || command -v conda) || return 1
    echo "Installing $* from conda-forge into $folder" >&2
    rm -rf "$folder"
    "$installer" create --yes --quiet --prefix "$folder" --override-channels --channel conda-forge "$@" >&2 || return 1
    touch "$folder/.complete"
  fi
  echo "$folder"
}

# Whether the folder $1 is Java 25 or newer and has the program $2.
has_java() {
  [ -x "$1/bin/$2" ] && grep -qsE '^JAVA_VERSION="(2[5-9]|[3-9][0-9])' "$1/release"
}

# Exports JAVA_HOME. $1 is the program that it must have: javac to build, java to run.
find_java() {
  local home on_path
  on_path=$(readlink -f "$(command -v "$1")" 2>/dev/null) || true
  for home in "${JAVA_HOME:-}" "${on_path%/bin/*}" /usr/lib/jvm/* /usr/java/* /opt/java/* /opt/*jdk* \
    "${HOME:-}"/.sdkman/candidates/java/* "${HOME:-}"/.jdks/* /Library/Java/JavaVirtualMachines/*/Contents/Home \
    /opt/homebrew/opt/openjdk*/libexec/openjdk.jdk/Contents/Home; do
    if has_java "$home" "$1"; then
      export JAVA_HOME="$home"
      return
    fi
  done
  home=$(conda_env openjdk=25) || die "Warpline needs JDK 25: install it from https://adoptium.net and set JAVA_HOME to its folder."
  export JAVA_HOME="$home/lib/jvm"
}

# Runs Maven on that JDK.
maven() {
  local program
  find_java javac
  program=$(command -v mvn) || program="$(conda_env maven)/bin/mvn" ||
    die "Warpline builds with Maven 3.8 or newer: install it with your package manager, or from https://maven.apache.org."
  "$program" --batch-mode --no-transfer-progress "$@"
}

# Prints a Python that has the libraries whose answers the service must match.
reference_python() {
  local folder
  folder=$(conda_env 'numpy>=2.3' 'scipy>=1.15' pytest) && echo "$folder/bin/python"
}

# Prints a Python that has what the Python package is tested against, and what builds it.
package_python() {
  local folder
  folder=$(conda_env 'numpy>=2.3' 'scipy>=1.15' pytest 'array-api-strict>=2.5' scikit-learn hatchling pip) && echo "$folder/bin/python"
}

# Prints a Python that has the stock clients, with the stock tools beside it.
system_python() {
  local folder
  folder=$(conda_env numpy scipy pytest pyyaml selenium tritonclient geventhttpclient openapi-spec-validator docker-compose kustomize nodejs) &&
    echo "$folder/bin/python"
}

# Runs pytest on tests from src/test/system, which start their own services and drive them with stock clients and tools.
system_tests() {
  local python kubernetes
  python=$(system_python) || {
    echo "Skipping the tests with stock clients and tools. With micromamba or conda they would be installed." >&2
    return
  }
  find_java java
  kubernetes=$(kubernetes_env) || kubernetes=
  PATH="${python%/*}:$PATH${kubernetes:+:$kubernetes/bin}" run_pytest "$python" "$@"
}

run_pytest() {
  PYTHONDONTWRITEBYTECODE=1 "$1" -m pytest -q -p no:cacheprovider --durations 10 "${@:2}"
}

# Prints the folder of the jars that bin/kafka runs.
kafka_jars() {
  local pom jars
  pom="$(dirname "${BASH_SOURCE[0]}")/../src/broker/pom.xml"
  jars=${WARPLINE_BROKER_JARS:-$TOOL_CACHE/kafka-$(cksum <"$pom" | cut -d' ' -f1)}
  if [ ! -d "$jars" ]; then
    echo "Fetching Kafka's jars into $jars" >&2
    maven --quiet --file "$pom" dependency:copy-dependencies -DoutputDirectory="$jars.$$" >&2 || return 1
    mv "$jars.$$" "$jars"
  fi
  echo "$jars"
}

postgres_env() {
  conda_env postgresql=18
}

kubernetes_env() {
  conda_env kubernetes-server etcd
}

s3_env() {
  conda_env minio-server
}

# Starts the built service on a free port with an empty data folder, and runs a command with WARPLINE_PORT, WARPLINE_URL and
# on Linux WARPLINE_SOCKET set.
with_service() (
  folder=$(mktemp -d)
  : >"$folder/log"
  [ "$(uname -sm)" != 'Linux x86_64' ] || export WARPLINE_SOCKET=$folder/socket
  WARPLINE_DATA_DIR=$folder/data QUARKUS_HTTP_PORT=0 bin/serve >>"$folder/log" 2>&1 &
  service=$!
  trap 'kill "$service" 2>/dev/null && wait "$service" || true; rm -rf "$folder"' EXIT
  for _ in $(seq 1500); do
    port=$(sed -n 's/.*Listening on: http:[^ ]*:\([0-9]*\).*/\1/p' "$folder/log")
    if [ -n "$port" ] || ! kill -0 "$service" 2>/dev/null; then
      break
    fi
    sleep 0.2
  done
  [ -n "$port" ] || die "The service did not start: $(cat "$folder/log")"
  WARPLINE_PORT=$port WARPLINE_URL=http://127.0.0.1:$port "$@" || die "The end of the service's log:"$'\n'"$(tail -n 50 "$folder/log")"
)

# Runs pytest with the Python $1 and the other arguments against a service of its own.
pytest_with_service() {
  JAVA_OPTS="@src/test/jvm.options @src/test/service.options ${JAVA_OPTS:-}" with_service run_pytest "$@"
}
