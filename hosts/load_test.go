package hosts

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"ferry/internal/fault"
)

const oneHost = "name = 'c'\n[[host]]\nname = 'a'\nroles = ['master']\n"

func load(t testing.TB, text string) (*Cluster, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "cluster.toml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	cluster, err := Load(path)
	if err == nil && cluster.Conflicts != nil {
		return nil, cluster.Conflicts
	}
	return cluster, err
}

func TestRangesAndOverrides(t *testing.T) {
	cluster, err := load(t, `name = "c"
[config.spark-defaults]
spark.a = 1
"spark.b" = true
"spark.c" = ["x", "y"]
[role.Worker.config.spark-defaults]
"spark.a" = 2
[[host]]
name = "n[09-10]"
address = "192.0.2.[9-10]"
ssh = "admin@198.51.100.[1-2]:2222"
roles = ["Edge", "WORKER"]
memory = "8G"
[host.config.spark-defaults]
"spark.b" = false
[[host]]
name = "m"
roles = "master"
`)
	if err != nil {
		t.Fatal(err)
	}
	second, master := cluster.Hosts[1], cluster.Hosts[2]
	got := []any{second.Name, second.Address, second.SSH.User, second.SSH.Host, second.SSH.Port, second.Roles, second.Memory,
		second.Config["spark-defaults"], master.Config["spark-defaults"], master.SSH.Host}
	want := []any{"n10", "192.0.2.10", "admin", "198.51.100.2", 2222, []string{"worker", "edge"}, int64(8 << 30),
		map[string]string{"spark.a": "2", "spark.b": "false", "spark.c": "x,y"}, map[string]string{"spark.a": "1", "spark.b": "true", "spark.c": "x,y"}, "m"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestMistakesNameLineAndRemedy(t *testing.T) {
	for tail, wants := range map[string][]string{
		"data_dir = ['/d']":                                                 {":5:", `"data_dirs"?`},
		"[[user]]\nname = 'u'\nallow_ui = []":                               {":7:", "above the first"},
		"[[host]]\nname = 'b'\nroles = ['wroker']":                          {":7:", `"worker"?`},
		"[[host]]\nname = 'A'\nroles = ['edge']":                            {":6:", "already the name"},
		"[[host]]\nname = 'n[1-999999]'\nroles = ['edge']":                  {":6:", "at most 5000"},
		"[[host]]\nname = 'n[1-2]'\naddress = '192.0.2.1'":                  {":7:", "1 values for 2 hosts", "no role"},
		"address = '192.0.2.256'":                                           {":5:", "not an IPv4 address"},
		"memory = 256":                                                      {":5:", "with a unit"},
		"data_dirs = ['/a b']":                                              {":5:", `"/a b"`},
		"[config.hdfs-sight]\na = 1":                                        {":5:", `"hdfs-site"?`},
		"[config.hdfs-site]\n'dfs.namenode.name.dir' = 1":                   {":6:", "data_dirs"},
		"[config.spark-env]\n'A; reboot' = 1":                               {":6:", "environment variable"},
		"[config.yarn-site]\n'yarn.resourcemanager.webapp.address.rm1' = 1": {":6:", "[ports]"},
		"[config.hdfs-site]\n'dfs.namenode.edits.dir.ferry.nn1' = 1":        {":6:", "data_dirs"},
		"[ports]\ndatanode = 7150":                                          {":6:", "overlaps driver"},
		"[[user]]\nname = 'a b'":                                            {":6:", "64 letters"},
		"[[user]]\nname = 'u@a'\n[[user]]\nname = 'u@b'":                    {":8:", "both be u in HDFS"},
		"[[user]]\nname = 'ferry-hdfs@corp'":                                {":6:", "daemons"},
		"[accounts]\nhdfs = '1000'":                                         {":6:", "numeric id"},
		"[[user]]\nname = 'u'\n[[user]]\nname = 'u'":                        {":8:", "twice"},
		"[[user]]\nname = 'ferry-hdfs'":                                     {":6:", "daemons"},
		"[[folder]]\npath = 'models'":                                       {":6:", "from the root"},
		"[[folder]]\nmode = 755":                                            {"from the root"},
		"[[folder]]\npath = '/x/../spark/events'":                           {":6:", "/spark"},
		"[[folder]]\npath = '/m'\nmode = 'rwx'":                             {":7:", "octal"},
		"[[folder]]\npath = '/m'\nmode = 2775":                              {":7:", "always take"},
		"[[smoke]]\nname = 'a'":                                             {":5:", "sql or command"},
		"[catalog]\npostgres = 'mysql://u@h/d'":                             {":6:", "postgresql://"},
		"[catalog]\npostgres = 'postgresql://h/d'":                          {":6:", "no user"},
		"[catalog]\nmetastore = 'h:9083'":                                   {":6:", "thrift://"},
		"[catalog]\nbackup_every = 60":                                      {":6:", "with a unit"},
		"[upgrade]\nbatch = -1":                                             {":6:", "1 or more"},
		"[config.hive-site]\n'javax.jdo.option.ConnectionURL' = 'x'":        {":6:", "[catalog]"},
		"[ssh]\nsudo = false":                                               {":6:", "prefix"},
	} {
		_, err := load(t, oneHost+tail)
		for _, want := range wants {
			if fault.CodeOf(err) != fault.CodeInput || !strings.Contains(err.Error(), want) {
				t.Errorf("%q: error %v lacks %q", tail, err, want)
			}
		}
	}
}

func TestFoldersAndDatabasesAsPeopleWriteThem(t *testing.T) {
	for _, test := range []struct{ mode, path, postgres string }{
		{`"750"`, "/models", `postgres = "postgresql://hive@db:5433/h?sslmode=require"` + "\npassword = 'p@ss'"},
		{`750`, "/models/", `postgres = "postgres://hive:p%40ss@db:5433/h?sslmode=require"`},
		{`0o750`, "hdfs:///models", `postgres = "jdbc:postgresql://db:5433/h?user=hive&password=p%40ss&sslmode=require"`},
		{`"0750"`, "//models", `postgres = "postgresql://hive@db:5433/h?sslmode=require"` + "\npassword = 'p@ss'"},
	} {
		cluster, err := load(t, oneHost+"[[folder]]\npath = '"+test.path+"'\nmode = "+test.mode+"\n[catalog]\n"+test.postgres)
		if err != nil {
			t.Fatal(err)
		}
		got := []string{cluster.Folders[0].Path, cluster.Folders[0].Mode, cluster.Catalog.Postgres, cluster.Catalog.User, cluster.Catalog.Password}
		if diff := cmp.Diff([]string{"/models", "750", "jdbc:postgresql://db:5433/h?sslmode=require", "hive", "p@ss"}, got); diff != "" {
			t.Errorf("%+v: %s", test, diff)
		}
	}
}

func FuzzLoad(f *testing.F) {
	f.Add(oneHost)
	f.Add(oneHost + "[[folder]]\npath = '/m'\nmode = 750\n[[user]]\nname = 'u'\n[catalog]\npostgres = 'postgresql://u@h/d'")
	f.Fuzz(func(t *testing.T, text string) {
		if cluster, err := load(t, text); err == nil && len(cluster.Hosts) == 0 || err != nil && fault.CodeOf(err) != fault.CodeInput {
			t.Fatalf("%+v, %v", cluster, err)
		}
	})
}
