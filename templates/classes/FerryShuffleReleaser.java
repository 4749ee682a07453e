import com.codahale.metrics.MetricRegistry;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.apache.spark.MapOutputTrackerMaster;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkContext$;
import org.apache.spark.metrics.source.Source;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerEvent;
import org.apache.spark.scheduler.SparkListenerJobEnd;
import org.apache.spark.scheduler.dynalloc.ExecutorMonitor;
import org.apache.spark.sql.execution.ui.SparkListenerSQLExecutionEnd;
import org.apache.spark.sql.execution.ui.SparkListenerSQLExecutionStart;
import scala.Option;
import scala.collection.Iterator;

/**
 * Lets dynamic allocation release executors that store shuffle files, once the whole application is idle.
 * Spark's own timeout counts for each executor, and so also expires between the jobs of one adaptive query.
 *
 * <p>It is loaded as a metrics source because a job still starts if that fails, and because sites replace
 * spark.extraListeners. It uses only methods that have one signature in Scala 2.12 and 2.13.
 */
public final class FerryShuffleReleaser extends SparkListener implements Source, Runnable {
  private static final long IDLE_SECONDS = 60;
  private static final long POLL_MILLIS = 1000;

  private final Set<Long> activeQueries = ConcurrentHashMap.newKeySet();
  private volatile long lastActiveNanos = System.nanoTime();

  public FerryShuffleReleaser() {
    Thread thread = new Thread(this, "ferry-shuffle-releaser");
    thread.setDaemon(true);
    thread.start();
  }

  @Override
  public String sourceName() {
    return "ferry";
  }

  @Override
  public MetricRegistry metricRegistry() {
    return new MetricRegistry();
  }

  @Override
  public void onJobEnd(SparkListenerJobEnd event) {
    lastActiveNanos = System.nanoTime();
  }

  @Override
  public void onOtherEvent(SparkListenerEvent event) {
    if (event instanceof SparkListenerSQLExecutionStart) {
      activeQueries.add(((SparkListenerSQLExecutionStart) event).executionId());
    } else if (event instanceof SparkListenerSQLExecutionEnd) {
      activeQueries.remove(((SparkListenerSQLExecutionEnd) event).executionId());
    }
  }

  @Override
  public void run() {
    try {
      SparkContext context = waitForContext();
      if (context.executorAllocationManager().isDefined() && !context.getConf().contains("spark.dynamicAllocation.shuffleTracking.timeout")) {
        context.addSparkListener(this);
        releaseWhenIdle(context);
      }
    } catch (InterruptedException interrupt) {
      Thread.currentThread().interrupt();
    }
  }

  private static SparkContext waitForContext() throws InterruptedException {
    for (; ; Thread.sleep(POLL_MILLIS / 10)) {
      Option<SparkContext> context = SparkContext$.MODULE$.getActive();
      if (context.isDefined()) {
        return context.get();
      }
    }
  }

  private void releaseWhenIdle(SparkContext context) throws InterruptedException {
    for (long releasedAfterNanos = 0; !context.isStopped(); Thread.sleep(POLL_MILLIS)) {
      long activeNanos = lastActiveNanos;
      if (!activeQueries.isEmpty() || context.statusTracker().getActiveJobIds().length > 0) {
        lastActiveNanos = System.nanoTime();
      } else if (activeNanos != releasedAfterNanos && System.nanoTime() - activeNanos >= TimeUnit.SECONDS.toNanos(IDLE_SECONDS)) {
        releaseShuffles(context);
        releasedAfterNanos = activeNanos;
      }
    }
  }

  /** Stops the shuffles from pinning executors. Their files stay, and so does an executor with cached blocks. */
  private static void releaseShuffles(SparkContext context) {
    ExecutorMonitor monitor = context.executorAllocationManager().get().executorMonitor();
    Iterator<Object> shuffleIds = ((MapOutputTrackerMaster) context.env().mapOutputTracker()).shuffleStatuses().keysIterator();
    while (shuffleIds.hasNext()) {
      monitor.shuffleCleaned((Integer) shuffleIds.next());
    }
  }
}
