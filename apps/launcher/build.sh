# Shared by ./millrace and the scripts in perf and .ci. Expects $root, the checkout.

source "$root/apps/launcher/jvm.sh"

fail() {
  printf 'millrace: %s\n' "$*" >&2
  exit 2
}

# Sets $jdk to a JDK 25, wherever the default Java points.
find_jdk() {
  local line
  for jdk in "${JAVA_HOME:-}" /usr/lib/jvm/* /usr/lib64/jvm/* /usr/java/* /opt/java/* /opt/*jdk* \
    /Library/Java/JavaVirtualMachines/*/Contents/Home /opt/homebrew/opt/openjdk*/libexec/openjdk.jdk/Contents/Home \
    ~/Library/Java/JavaVirtualMachines/*/Contents/Home ~/.sdkman/candidates/java/* ~/.jdks/* on-path; do
    [[ $jdk == on-path ]] && jdk=$(dirname "$(dirname "$(readlink -f "$(command -v javac)")")")
    [[ -x $jdk/bin/javac && -r $jdk/release ]] || continue
    while read -r line; do
      [[ $line == 'JAVA_VERSION="25'[.\"]* ]] && return
    done <"$jdk/release"
  done 2>/dev/null
  fail "no JDK 25 was found. Install one (from https://adoptium.net, or with 'sdk install java 25-tem')," \
    "and point JAVA_HOME at it if it is not in a usual place."
}

# is_fresh HOME DIRECTORY...: whether the build in HOME is newer than the sources in the directories.
is_fresh() {
  local home=$1 built_for
  shift
  [[ -f $home/current/stamp ]] && read -r built_for <"$home/current/stamp" && [[ $built_for == "$jdk $root" ]] &&
    [[ -z $(cd "$root" && find pom.xml "$@" \( -name target -o -name test \) -prune -o \
      \( -path '*/src/main*' -o -name pom.xml -o -name '*.sh' \) -newer "$home/current/stamp" -print -quit) ]]
}

# One build at a time. The lock is a link that names its owner, so that a build which was killed does not keep it.
lock() {
  local owner
  until ln -s "$$" "$root/target/build.lock" 2>/dev/null; do
    owner=$(readlink "$root/target/build.lock") || [[ -w $root/target ]] || fail "cannot write to $root/target"
    if [[ -n $owner ]] && ! kill -0 "$owner" 2>/dev/null && [[ $(readlink "$root/target/build.lock") == "$owner" ]]; then
      rm -f "$root/target/build.lock"
    fi
    sleep 0.2
  done
}

# ensure_built NAME 'MODULE...' FINISH DIRECTORY...
# Builds the modules if a source in the directories has changed, and sets $build to a folder that holds, for each
# module, a copy of its jars and a class path file. No later build touches that folder while it is in use.
ensure_built() {
  local home=$root/target/$1 modules=$2 finish=$3
  shift 3
  if ! is_fresh "$home" "$@"; then
    mkdir -p "$home" || fail "cannot write to $root/target"
    lock
    trap 'rm -f "$root/target/build.lock"' EXIT
    is_fresh "$home" "$@" || build_into "$home" "$modules" "$finish"
    rm -f "$root/target/build.lock"
    trap - EXIT
  fi
  build=$home/$(readlink "$home/current")
}

build_into() {
  local home=$1 modules=$2 finish=$3 module jars jar copies
  command -v mvn >/dev/null || fail "Maven is needed to build; install it from https://maven.apache.org"
  echo "millrace: building, as the sources have changed ..." >&2
  build=$(mktemp -d "$home/build.XXXXXX")
  chmod a+rx "$build"
  echo "$jdk $root" >"$build/stamp"
  (cd "$root" && JAVA_HOME=$jdk MAVEN_OPTS="-XX:TieredStopAtLevel=1 ${MAVEN_OPTS:-}" \
    mvn -B -q -Dquick -pl "${modules// /,}" -am package) </dev/null >"$build/log" 2>&1 || {
    grep -v '^WARNING' "$build/log" >&2
    rm -rf "$build"
    fail "the build failed"
  }
  for module in $modules; do
    IFS=: read -r -a jars <<<"$(<"$root/$module/target/quick/classpath")"
    copies=
    for jar in "$root/$module"/target/quick/*.jar "${jars[@]}"; do
      cp "$jar" "$build/"
      copies+=${copies:+:}$build/${jar##*/}
    done
    echo "$copies" >"$build/${module##*/}.classpath"
  done
  $finish
  ln -sfn "${build##*/}" "$home/current"
  # The last few builds stay, for the runs that were started from them.
  ls -dt "$home"/build.* | tail -n +4 | while read -r old; do rm -rf "$old"; done
}

# record_classes JAVA_HOME CLASS_PATH CLASS_CACHE
# The classes of a few small runs, loaded and linked ahead of time, halve the start-up time. Without them, nothing else changes.
record_classes() {
  local out java=("$1/bin/java" "${command_flags[@]}" -XX:TieredStopAtLevel=1 -cp "$2")
  out=$(mktemp -d)
  (cd "$root/apps/launcher" &&
    "${java[@]}" -XX:AOTMode=record -XX:AOTConfiguration="$out/classes" dev.millrace.cli.WarmUp Doubling.java warm-up.yaml "$out" &&
    "${java[@]}" -XX:AOTMode=create -XX:AOTConfiguration="$out/classes" -XX:AOTCache="$3") </dev/null >/dev/null 2>&1 || true
  rm -rf "$out"
}

# Sets $build to an up-to-date build of the command.
ensure_command_built() {
  ensure_built launcher apps/cli record_command_classes engine operators scheduler device-lanes transport apps
}

record_command_classes() {
  record_classes "$jdk" "$(<"$build/cli.classpath")" "$build/classes.aot"
}
