package plan_test

import (
	"strings"
	"testing"

	"ferry/internal/node"
	"ferry/internal/plan"
	"ferry/internal/plan/plantest"
)

// getConfig returns the text of a file in a host's tree whose name starts with label, without white space.
func getConfig(t *testing.T, host *plan.Host, label, path string) string {
	t.Helper()
	for _, tree := range host.Desired.Trees {
		for _, file := range tree.Files {
			if strings.HasPrefix(tree.Name, label+"-") && file.Path == path {
				return strings.Join(strings.Fields(file.Text), "")
			}
		}
	}
	t.Fatalf("%s has no %s in its %s tree", host.Name, path, label)
	return ""
}

func formatProperty(name, value string) string {
	return "<name>" + name + "</name><value>" + value + "</value>"
}

func TestStoredPathsStayValid(t *testing.T) {
	const secondMaster = "[[host]]\nname = 'n4'\nroles = 'master'\n"
	for name, test := range map[string]struct {
		ports, change       string
		hasRecord           bool
		defaultFS, services string
		isRewritten         bool
	}{
		"a new cluster":                   {hasRecord: true, defaultFS: "ferry", services: "ferry"},
		"a new cluster, second master":    {hasRecord: true, change: secondMaster, defaultFS: "ferry", services: "ferry"},
		"named by address":                {defaultFS: "192.0.2.1:8020", services: "ferry"},
		"named by address, second master": {change: secondMaster, defaultFS: "192.0.2.1:8020", services: "ferry,192.0.2.1"},
		"named by address, new port":      {change: "[ports]\nnamenode = 9000\n", defaultFS: "192.0.2.1:8020", services: "ferry,192.0.2.1"},
		"on another port":                 {ports: "[ports]\nnamenode = 9000\n", defaultFS: "192.0.2.1:9000", services: "ferry"},
		"on another port, second master":  {ports: "[ports]\nnamenode = 9000\n", change: secondMaster, defaultFS: "ferry", services: "ferry", isRewritten: true},
	} {
		t.Run(name, func(t *testing.T) {
			site := plantest.New()
			site.Tail = test.ports + "[config.spark-defaults]\n'spark.hadoop.dfs.nameservices' = 'other,ferry'\n"
			site.Install(t)
			for _, facts := range site.Facts {
				if !test.hasRecord {
					facts.State.FileSystem = node.FileSystem{}
				}
			}
			if site.Tail += test.change; test.change == secondMaster {
				site.Facts = append(site.Facts, plantest.Facts(4))
			}
			for range 2 { // the second plan starts from what the first recorded
				hosts := site.Plan(t).Hosts
				for path, expected := range map[string]string{
					"core-site.xml": formatProperty("fs.defaultFS", "hdfs://"+test.defaultFS),
					"hdfs-site.xml": formatProperty("dfs.nameservices", test.services),
				} {
					for _, text := range []string{getConfig(t, hosts[3], "release", "conf/hadoop/"+path), getConfig(t, hosts[0], "catalog", path)} {
						if !strings.Contains(text, expected) {
							t.Errorf("expected %s in %s", expected, text)
						}
					}
				}
				if text := getConfig(t, hosts[3], "release", "conf/spark/spark-defaults.conf"); !strings.Contains(text, "dfs.nameservicesother,"+test.services) {
					t.Errorf("the override hides a nameservice: %s", text)
				}
				replaced := formatProperty("ferry.catalog.replaced.filesystem", "hdfs://192.0.2.1:9000")
				if isRewritten := strings.Contains(getConfig(t, hosts[0], "catalog", "hive-site.xml"), replaced); isRewritten != test.isRewritten {
					t.Errorf("the catalog rewrites locations: %v", isRewritten)
				}
				site.Install(t)
			}
		})
	}
}
