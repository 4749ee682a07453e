# Submits one smoke job as a user would. Arguments: jvm or python; the log; Maven coordinates or "";
# "small" or ""; how many executors the cluster holds; and the job's own.
set -e
job=$1 packages=$3 small=$4 executors=$5
export FERRY_LOG=$2
shift 5
options=(--conf spark.dynamicAllocation.enabled=false --conf "spark.executor.instances=$executors")
options+=(--conf spark.ui.showConsoleProgress=false --deploy-mode client)
# Jobs this short are over before the optimising compiler would pay off.
quick='-XX:TieredStopAtLevel=1'
export JAVA_TOOL_OPTIONS=$quick
[ -z "$small" ] || options+=(--conf "spark.executorEnv.JAVA_TOOL_OPTIONS=$quick")
if [ "$job" = python ]; then
  exec spark-submit "${options[@]}" smoke.py "$@"
fi

# Spark brings its own Scala compiler, so no jar has to match its version.
release=$(command -v spark-submit)
java -XX:+UseSerialGC -cp "${release%/bin/*}/spark/jars/*" scala.tools.nsc.Main -usejavacp -nowarn -d smoke.jar Smoke.scala >&2
spark-submit "${options[@]}" --class Smoke smoke.jar "$@"
if [ -n "$packages" ]; then
  spark-submit --master local --conf "spark.jars.ivy=$HOME/ivy" --packages "$packages" --class Packages smoke.jar
fi
