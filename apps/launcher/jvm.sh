# How the JVM is started, in a checkout and in a release.

access_flags=(--enable-native-access=ALL-UNNAMED --sun-misc-unsafe-memory-access=allow
  --add-opens java.base/java.nio=ALL-UNNAMED --add-opens java.base/jdk.internal.misc=ALL-UNNAMED)
jvm_flags=(--add-modules jdk.incubator.vector "${access_flags[@]}")

# The command adds the Vector API once it runs, as its cache of linked classes cannot hold an incubator module.
# The cache has no machine code either, which would crash on an older processor than the one that made it,
# and no profiles, which would keep the JIT compiler busy while a short run needs the cores.
command_flags=("${access_flags[@]}" --add-opens java.base/jdk.internal.module=ALL-UNNAMED
  -XX:+UnlockDiagnosticVMOptions -XX:-AOTAdapterCaching -XX:-AOTRecordTraining -XX:-AOTReplayTraining
  -XX:+UseSerialGC -XX:-UsePerfData -Xlog:disable)
export ORT_DISABLE_TELEMETRY=1

# start_command JAVA_HOME CLASS_PATH CLASS_CACHE ARGUMENT...: becomes the millrace command.
start_command() {
  local java=$1/bin/java class_path=$2 cache=$3 own_flags
  shift 3
  [[ -t 2 ]] && command_flags+=(-Dmillrace.terminal=true)
  read -r -a own_flags <<<"${MILLRACE_JAVA_OPTS:-}"
  exec "$java" "${command_flags[@]}" -XX:AOTCache="$cache" -Dmillrace.add-vector-module=true ${own_flags[@]+"${own_flags[@]}"} \
    -cp "$class_path${MILLRACE_CLASSPATH:+:$MILLRACE_CLASSPATH}" dev.millrace.cli.Main "$@"
}
