//go:build matrix

package cluster

import (
	"testing"
	"time"
)

func TestDynamicAllocationRetainsWhatAJobNeeds(t *testing.T) {
	sh := shared(t).openShell(t, "analyst")
	sh.fillCluster(2)

	// One side of the join ends at once, and its executor idles while the other side runs. Each evaluation of a row is counted.
	sh.eval("(F := __import__('pyspark.sql.functions').sql.functions), (evaluations := sc.accumulator(0))")
	sh.eval("(fast := F.udf(lambda n: evaluations.add(1) or n, 'long').asNondeterministic())")
	sh.eval("(slow := F.udf(lambda n: __import__('time').sleep(100) or n, 'long').asNondeterministic())")
	sh.eval("spark.conf.set('spark.sql.autoBroadcastJoinThreshold', -1)")
	sh.eval("(joined := spark.range(1, numPartitions=1).select(slow('id').alias('id')).join(spark.range(1, numPartitions=1).select(fast('id').alias('id')), 'id'))")
	if got := sh.eval("len(joined.collect()), evaluations.value"); got != "1 1" {
		t.Errorf("rows and evaluations are %s; map output was dropped during the query", got)
	}
	sh.awaitReleased() // although the shell still refers to the query

	sh.eval("(checkpointed := spark.range(4, numPartitions=4).select(F.expr('uuid()').alias('id')).localCheckpoint())")
	before := sh.eval("sorted(checkpointed.collect())")
	time.Sleep(330 * time.Second)
	if after := sh.eval("sorted(checkpointed.collect())"); after != before {
		t.Errorf("the local checkpoint changed from %s to %s", before, after)
	}
}
