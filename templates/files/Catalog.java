import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.sql.CallableStatement;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Arrays;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.metastore.HiveMetaStore;
import org.apache.hadoop.hive.metastore.IHMSHandler;
import org.apache.hadoop.hive.metastore.ObjectStore;
import org.apache.hadoop.hive.metastore.TServerSocketKeepAlive;
import org.apache.hadoop.hive.metastore.TUGIBasedProcessor;
import org.apache.hadoop.hive.thrift.TUGIContainingTransport;
import org.apache.log4j.Logger;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.thrift.server.TThreadPoolServer;
import org.apache.thrift.transport.TServerSocket;

/**
 * Hive's metastore, with two things that its own main class lacks: it listens on one address, and it backs an
 * embedded store up to HDFS. The Janino in Spark's jars compiles this, so it has no lambdas or generics.
 */
public class Catalog {
  private static final Logger LOG = Logger.getLogger("Catalog");
  private static final int MAX_CLIENTS = 1000;

  public static void main(String[] args) {
    try {
      serve(new HiveConf(HiveMetaStore.HMSHandler.class));
    } catch (Throwable failure) {
      LOG.error("The catalog stops", failure);
    }
    System.exit(1);
  }

  private static void serve(HiveConf conf) throws Exception {
    Store store = conf.get("ferry.catalog.folder") == null ? null : new Store(conf);
    if (store != null) {
      store.restoreIfDue();
    }
    IHMSHandler handler = HiveMetaStore.newRetryingHMSHandler(new HiveMetaStore.HMSHandler("ferry", conf, false), conf);
    if (conf.get("ferry.catalog.replaced.filesystem") != null) {
      relocate(conf, new URI(conf.get("ferry.catalog.replaced.filesystem")), FileSystem.getDefaultUri(conf));
    }
    if (store != null) {
      new Thread(store, "backups").start();
    }
    InetSocketAddress address = new InetSocketAddress(conf.get("ferry.catalog.address"), conf.getInt("hive.metastore.port", 0));
    TThreadPoolServer.Args server = new TThreadPoolServer.Args(new TServerSocketKeepAlive(new TServerSocket(address)));
    // This pair makes each call act as the client's user, who therefore owns a new table's folder.
    server.processor(new TUGIBasedProcessor(handler));
    server.transportFactory(new TUGIContainingTransport.Factory());
    long maxMessage = conf.getLongVar(HiveConf.ConfVars.METASTORESERVERMAXMESSAGESIZE);
    server.protocolFactory(new TBinaryProtocol.Factory(true, true, maxMessage, maxMessage));
    server.maxWorkerThreads(MAX_CLIENTS);
    LOG.info("Serving on " + address);
    new TThreadPoolServer(server).serve();
  }

  /** Moves locations to another name of the same file system. It runs at each start, since a restored backup has the old ones. */
  private static void relocate(HiveConf conf, URI from, URI to) {
    ObjectStore objects = new ObjectStore();
    objects.setConf(conf);
    objects.updateMDatabaseURI(from, to, false);
    objects.updateMStorageDescriptorTblURI(from, to, false);
    objects.updateSerdeURI(from, to, "path", false);
    objects.shutdown();
  }
}

/**
 * The embedded Derby database. The installer asks for work with a file in its folder, which goes away once the
 * work is done: backup.request holds a label, and restore.request a backup's name.
 */
class Store implements Runnable {
  private static final Logger LOG = Logger.getLogger("Catalog");
  private static final String SCHEDULED = "scheduled";
  // Without the L, Spark 3.3's Janino writes a class that the JVM refuses.
  private static final long POLL_MILLIS = 200L;
  private static final long RETRY_MILLIS = 60000L;

  private final HiveConf conf;
  private final File folder;
  private final File database;
  private final File scratch;
  private final Path backups;

  Store(HiveConf conf) {
    this.conf = conf;
    folder = new File(conf.get("ferry.catalog.folder"));
    database = new File(folder, "db");
    scratch = new File(folder, "scratch");
    backups = new Path(conf.get("ferry.catalog.backups"));
  }

  /** Restores the backup that was asked for, or the newest one if the database is gone. The old database is kept. */
  void restoreIfDue() throws Exception {
    File request = new File(folder, "restore.request");
    // Derby writes service.properties last when it creates a database.
    if (!request.exists() && new File(database, "service.properties").exists()) {
      return;
    }
    FileStatus[] all = list("*");
    Path backup = request.exists() ? new Path(backups, read(request)) : all.length > 0 ? all[all.length - 1].getPath() : null;
    File restored = new File(scratch, "restored");
    if (backup != null) {
      LOG.info("Restoring " + backup);
      FileUtil.fullyDelete(scratch);
      InputStream zip = hdfs().open(backup);
      FileUtil.unZip(zip, scratch);
      zip.close();
      DriverManager.getConnection("jdbc:derby:" + restored + ";createFrom=" + new File(scratch, "db")).close();
      shutDown(restored);
    }
    if (database.exists()) {
      Files.move(database.toPath(), new File(folder, "db.replaced-" + now()).toPath());
    }
    if (backup != null) {
      Files.move(restored.toPath(), database.toPath());
    }
    Files.deleteIfExists(request.toPath());
  }

  public void run() {
    long interval = conf.getLong("ferry.catalog.backup.seconds", 0) * 1000;
    File request = new File(folder, "backup.request");
    for (long due = 0; ; ) {
      try {
        Thread.sleep(POLL_MILLIS);
        if (request.exists()) {
          answer(request);
        } else if (System.currentTimeMillis() >= due) {
          due = System.currentTimeMillis() + Math.min(interval, RETRY_MILLIS);
          FileStatus[] earlier = list(SCHEDULED);
          long last = earlier.length == 0 ? 0 : earlier[earlier.length - 1].getModificationTime();
          if (System.currentTimeMillis() >= last + interval) {
            backUp(SCHEDULED);
            last = System.currentTimeMillis();
          }
          due = last + interval;
        }
      } catch (Exception failure) {
        LOG.error("The backup failed", failure);
      }
    }
  }

  private void answer(File request) throws IOException {
    String result;
    try {
      result = "done " + backUp(read(request));
    } catch (Exception failure) {
      LOG.error("The backup failed", failure);
      result = failure.toString();
    }
    Files.write(new File(folder, "backup.result").toPath(), result.getBytes(StandardCharsets.UTF_8));
    Files.delete(request.toPath());
  }

  /** Each label keeps its own newest backups, so that the schedule never pushes out one made before an upgrade. */
  private String backUp(String label) throws IOException, SQLException {
    FileUtil.fullyDelete(scratch);
    Connection connection = DriverManager.getConnection("jdbc:derby:" + database,
        conf.get("javax.jdo.option.ConnectionUserName"), conf.get("javax.jdo.option.ConnectionPassword"));
    try {
      CallableStatement call = connection.prepareCall("CALL SYSCS_UTIL.SYSCS_BACKUP_DATABASE(?)");
      call.setString(1, scratch.getPath());
      call.execute();
    } finally {
      connection.close();
    }
    Path partial = new Path(backups, ".partial");
    Path backup = new Path(backups, now() + "-" + label + ".zip");
    short copies = Short.parseShort(read(new File(conf.get("ferry.catalog.replication.file"))).trim());
    ZipOutputStream zip = new ZipOutputStream(hdfs().create(partial, copies));
    try {
      add(zip, "db");
    } finally {
      zip.close();
    }
    if (!hdfs().rename(partial, backup)) {
      throw new IOException("cannot name the backup " + backup);
    }
    FileUtil.fullyDelete(scratch);
    FileStatus[] all = list(label);
    for (int i = 0; i < all.length - conf.getInt("ferry.catalog.backups.kept", 0); i++) {
      hdfs().delete(all[i].getPath(), false);
    }
    LOG.info("Backed up to " + backup);
    return backup.getName();
  }

  private void add(ZipOutputStream zip, String name) throws IOException {
    File file = new File(scratch, name);
    if (file.isDirectory()) {
      for (String child : file.list()) {
        add(zip, name + "/" + child);
      }
    } else {
      zip.putNextEntry(new ZipEntry(name));
      Files.copy(file.toPath(), zip);
    }
  }

  /** Lists the backups with a label, oldest first. It fails if HDFS does not answer, rather than finding none. */
  private FileStatus[] list(String label) throws IOException {
    FileStatus[] found = hdfs().globStatus(new Path(backups, "*Z-" + label + ".zip"));
    Arrays.sort(found);
    return found;
  }

  private FileSystem hdfs() throws IOException {
    return backups.getFileSystem(conf);
  }

  private static void shutDown(File derby) throws SQLException {
    try {
      DriverManager.getConnection("jdbc:derby:" + derby + ";shutdown=true");
    } catch (SQLException outcome) {
      if (!"08006".equals(outcome.getSQLState())) { // Derby reports success so
        throw outcome;
      }
    }
  }

  private static String read(File file) throws IOException {
    return new String(Files.readAllBytes(file.toPath()), StandardCharsets.UTF_8);
  }

  private static String now() {
    return ZonedDateTime.now(ZoneOffset.UTC).format(DateTimeFormatter.ofPattern("yyyyMMdd'T'HHmmss.SSS'Z'"));
  }
}
