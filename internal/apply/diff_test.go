package apply

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"ferry/internal/drift"
	"ferry/internal/node"
	"ferry/internal/plan"
	"ferry/internal/plan/plantest"
)

func configsOf(host *plan.Host) map[string]map[string]string {
	held := map[string]map[string]string{}
	for _, tree := range host.Desired.Trees {
		held[tree.Name] = map[string]string{}
		for _, file := range tree.Files {
			held[tree.Name][file.Path] = file.Text
		}
	}
	return held
}

// changedLines lists each file, followed by the lines that it loses and gains.
func changedLines(diffs []FileDiff) (lines []string) {
	for _, diff := range diffs {
		lines = append(lines, fmt.Sprint(diff.Change, " ", diff.Path, " ", diff.NeedsRepair))
		for i, line := range strings.Split(diff.Diff, "\n") {
			if i > 1 && strings.IndexAny(line, "+-") == 0 {
				lines = append(lines, line)
			}
		}
	}
	return lines
}

func TestADiffShowsWhatChangesAndNoSecret(t *testing.T) {
	const worker, defaults = 1, "conf/spark/spark-defaults.conf"
	site := plantest.New()
	site.Tail = "[config.spark-defaults]\n'spark.sql.db.password' = 'first'\n'spark.sql.db.token' = 'stays'\n"
	for _, diff := range diffHost(site.Plan(t).Hosts[worker], nil, "") {
		if diff.Change != FileAdded || diff.Diff != "" {
			t.Errorf("a first install shows %+v", diff)
		}
	}
	site.Install(t)
	installed := site.Plan(t).Hosts[worker]
	held := configsOf(installed)
	expect := func(want ...string) {
		t.Helper()
		diffs := diffHost(site.Plan(t).Hosts[worker], held, "")
		if got := changedLines(diffs); !slices.Equal(got, want) {
			t.Errorf("got\n%s", strings.Join(got, "\n"))
		}
		for _, secret := range []string{"first", "second", "stays", "secret secret"} {
			if strings.Contains(fmt.Sprint(diffs), secret) {
				t.Errorf("%q shows in %v", secret, diffs)
			}
		}
	}
	expect()
	held[installed.Desired.State.Release][defaults] += "spark.by.hand 1\n"
	expect("changed "+defaults+" true", "-spark.by.hand 1")
	site.Tail = strings.Replace(site.Tail, "first", "second", 1)
	expect("changed "+defaults+" false", "-spark.sql.db.password ********", "+spark.sql.db.password ********(changed)", "-spark.by.hand 1")
}

func TestOnlyTheDaemonsThatReadAMendedFileRestart(t *testing.T) {
	site := plantest.New()
	site.Install(t)
	p := site.Plan(t)
	worker, prefix := p.Hosts[1], p.Cluster.Prefix
	tree := func(label string) string {
		trees := worker.Desired.Trees
		return prefix.Tree(trees[slices.IndexFunc(trees, func(tree node.Tree) bool { return strings.HasPrefix(tree.Name, label+"-") })].Name)
	}
	for path, want := range map[string][]string{
		tree("jdk") + "/lib/modules":                            {node.DataNode, node.SparkWorker},
		tree("hadoop") + "/share/a.jar":                         {node.DataNode},
		tree("spark") + "/jars/a.jar":                           {node.SparkWorker},
		tree("spark") + "/python/pyspark/rdd.py":                nil,
		tree("environment") + "/lib/numpy.so":                   nil,
		tree("datanode") + "/hdfs-site.xml":                     {node.DataNode},
		tree("release") + "/conf/spark/spark-defaults.conf":     nil,
		node.UnitDir + "/ferry-datanode.service.d/limits.conf":  {node.DataNode},
		node.UnitDir + "/x.target.wants/ferry-datanode.service": nil,
		prefix.Installer():                                      {node.Firewall},
	} {
		if got := readers(prefix, worker, []drift.Finding{{Path: path}}); !slices.Equal(got, want) {
			t.Errorf("%s restarts %v", path, got)
		}
		if got := readers(prefix, worker, []drift.Finding{{Path: path, AccessOnly: true}}); got != nil {
			t.Errorf("the mode of %s restarts %v", path, got)
		}
	}
}

func TestADiffMasksAPreviousValueThatClusterTomlNoLongerHas(t *testing.T) {
	site := plantest.New()
	site.Tail = "[config.core-site]\n'site.handshake' = 'HIDDEN-1'\n[config.spark-env]\nSITE_DSN = 'jdbc:x://db/a?user=ops&k2=HIDDEN-1'\n"
	site.Install(t)
	held := configsOf(site.Plan(t).Hosts[1])
	site.Tail = strings.ReplaceAll(site.Tail, "HIDDEN-1", "HIDDEN-2")
	shown := fmt.Sprint(diffHost(site.Plan(t).Hosts[1], held))
	for _, expected := range []string{"+    <value>********(changed)</value>", "+export SITE_DSN='jdbc:x://db/a?user=ops&k2=********(changed)'"} {
		if !strings.Contains(shown, expected) || strings.Contains(shown, "HIDDEN") {
			t.Errorf("expected %q and no secret in %s", expected, shown)
		}
	}
}
