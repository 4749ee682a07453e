package cluster

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"ferry/internal/health"
	"ferry/test/harness"
)

const catalogDir = "/var/lib/ferry/catalog"

func (s *site) backups(t *testing.T, label string) (names []string) {
	t.Helper()
	for _, backup := range decode[struct{ Backups []health.Backup }](t, harness.Run(t, s.command(t, "catalog", "--json")).OK()).Backups {
		if backup.Label == label {
			names = append(names, backup.Name)
		}
	}
	return names
}

func TestTheCatalogIsBackedUpAndRestored(t *testing.T) {
	c := shared(t)
	sh := c.openShell(t, "analyst")
	tables := func() string {
		return sh.eval("[name for name in ('first', 'second') if spark.catalog.tableExists(name)]")
	}
	sh.eval("spark.sql('create table first (n int) using parquet')")
	first := decode[struct{ Backup string }](t, c.install(t, "catalog", "backup", "--json").OK()).Backup
	sh.eval("spark.sql('create table second (n int) using parquet')")

	// The schedule picks the second table up, and a master that has lost its store finds that backup by itself.
	before, began := c.processes(t), time.Now().UTC().Format("20060102T150405")
	c.tail = "[catalog]\nbackup_every = '2s'\nbackups_kept = 2\n"
	c.install(t, "apply", "--no-smoke", "--yes").OK()
	c.requireRestarted(t, before, "master/catalog")
	eventually(t, time.Minute, func() (bool, any) {
		names := c.backups(t, "scheduled")
		return len(names) == 2 && names[0] > began, names
	})
	c.root(t, "master", "systemctl stop ferry-catalog; rm -r "+catalogDir)
	c.tail = ""
	c.install(t, "apply", "--no-smoke").OK()
	if got := tables(); got != "['first', 'second']" {
		t.Errorf("after the loss of the store, the tables are %s", got)
	}

	c.install(t, "catalog", "restore", "absent.zip").Expect(2, "no backup")
	c.install(t, "catalog", "restore", first).Expect(2, "--yes")
	c.install(t, "catalog", "restore", first, "--yes").OK()
	if got := tables(); got != "['first']" {
		t.Errorf("after the restore, the tables are %s", got)
	}
	c.root(t, "master", "ls -d "+catalogDir+"/db.replaced-*/service.properties")
	c.requireDenied(t, "master", "ferry-spark", catalogDir)
}

// postgresPassword has what XML, a shell and an address would each trip on.
const postgresPassword = `p&ss <w> $ord@/"1`

// startPostgres runs a server on the admin's machine, and returns the [catalog] table for it and a way to query it.
func (s *site) startPostgres(t *testing.T) (table string, query func(string) string) {
	t.Helper()
	servers, _ := filepath.Glob("/usr/lib/postgresql/*/bin/postgres")
	if len(servers) == 0 {
		harness.Lacking(t, "PostgreSQL (see .ci/packages.txt)")
	}
	dir, err := os.MkdirTemp("", "ferry-postgres-")
	must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	write(t, dir+"/password", postgresPassword+"\r\n")
	server := s.Admin.Command(t.Context(), "bash", "-ec", `cd "$1"; chown postgres .; as='setpriv --reuid postgres --regid postgres --clear-groups'
		$as "$0/initdb" --no-sync --username hive --pwfile password --auth-local trust data >/dev/null
		echo 'host all all samenet scram-sha-256' >>data/pg_hba.conf
		exec $as "$0/postgres" -D data -k "$1" -h "$2"`, filepath.Dir(servers[0]), dir, s.Admin.Address)
	server.Cancel = func() error { return server.Process.Signal(os.Interrupt) }
	must(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() })
	psql := func(database, statement string) harness.Result {
		return harness.Run(t, s.Admin.Command(t.Context(), filepath.Dir(servers[0])+"/psql", "-At", "-h", dir, "-U", "hive", "-c", statement, database))
	}
	eventually(t, time.Minute, func() (bool, any) {
		result := psql("postgres", "create database catalog")
		return result.Code == 0, result
	})
	table = "[catalog]\npostgres = 'postgresql://hive@" + s.Admin.Address + "/catalog'\npassword_file = '" + dir + "/password'\n"
	return table, func(statement string) string { return strings.TrimSpace(psql("catalog", statement).OK().Stdout) }
}

func TestTheCatalogCanBeInPostgreSQLOrBeTheSitesOwn(t *testing.T) {
	c := shared(t)
	table, query := c.startPostgres(t)
	c.tail = table
	c.install(t, "apply", "--yes").Expect(4, catalogDir+" holds the table catalog")
	c.root(t, "master", "systemctl stop ferry-catalog; mv "+catalogDir+" "+catalogDir+".aside")

	c.tail = strings.Replace(table, "password_file", "password = 'wrong'\n#", 1)
	c.install(t, "apply", "--no-smoke", "--yes").Expect(1, "catalog did not start", "password authentication failed")
	c.tail = table
	if plan := c.install(t, "plan").Expect(0, "ConnectionPassword"); strings.Contains(plan.Stdout, "$ord") {
		t.Errorf("the plan shows the password: %s", plan)
	}
	c.install(t, "apply", "--no-smoke", "--yes").OK()
	c.sql(t, "analyst", "create table in_postgres (n int, p int) using parquet partitioned by (p); insert into in_postgres values (7, 1), (8, 2)").OK()
	if got := query(`select "TBL_NAME", "OWNER", count(*) from "TBLS" join "PARTITIONS" using ("TBL_ID") group by 1, 2`); got != "in_postgres|analyst|2" {
		t.Errorf("PostgreSQL holds %q", got)
	}
	const searched = "/opt/ferry/store/{catalog,release}-* /opt/ferry/bundles /var/log/ferry"
	for host, account := range map[string]string{"master": "ferry-spark", "edge": "analyst"} {
		if found := c.findReadable(t, host, "-u "+account+" -G "+usersGroup, "$ord", searched); len(found) > 0 {
			t.Errorf("%s can read the password in %s", account, found)
		}
	}
	if found := c.findReadable(t, "master", "-u ferry-catalog", "$ord", searched); len(found) == 0 {
		t.Error("the search does not find the password where the catalog reads it")
	}

	// Hive's own main class, on the same database and under another port, stands for a metastore that the site runs.
	c.root(t, "master", `cp -rL "$(grep -o '/opt/ferry/store/[^/]*' /opt/ferry/current/services/catalog)" /srv/metastore; cp /opt/ferry/store/jdbc-*/*.jar /srv/metastore
		cd /opt/ferry/current; systemd-run --unit site-metastore $(realpath jdk)/bin/java -XX:TieredStopAtLevel=1 -Xmx256m -cp "/srv/metastore:/srv/metastore/*:$(realpath spark)/jars/*" \
			org.apache.hadoop.hive.metastore.HiveMetaStore -p 19083 -hiveconf hive.async.log.enabled=false`)
	c.tail = "[catalog]\nmetastore = 'thrift://" + c.Host("master").Address + ":19083'\n"
	c.install(t, "apply", "--no-smoke", "--yes").Expect(0, "stop catalog")
	c.sql(t, "analyst", "select 'sum', sum(n) from in_postgres where p > 1").Expect(0, "sum\t8")

	c.root(t, "master", "systemctl stop site-metastore; mv "+catalogDir+".aside "+catalogDir)
	c.tail = ""
	c.install(t, "apply", "--no-smoke").OK()
}
