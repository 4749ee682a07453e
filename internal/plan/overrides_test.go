package plan_test

import (
	"slices"
	"strings"
	"testing"

	"ferry/internal/content"
	"ferry/internal/node"
	"ferry/internal/plan"
	"ferry/internal/plan/plantest"
)

func TestSharedStorageIsPermittedOnlyWithoutHadoop(t *testing.T) {
	site := plantest.New()
	site.Tail = "[config.spark-defaults]\n'spark.eventLog.dir' = 'file:///mnt/events'"
	site.Release.Components = slices.DeleteFunc(site.Release.Components, func(c content.Component) bool { return c.Kind == content.KindHadoop })
	cluster := site.Plan(t).Cluster
	if _, err := plan.Arrange(cluster, plantest.New().Release); err == nil || !strings.Contains(err.Error(), "cluster.toml:13: override spark.eventLog.dir") {
		t.Errorf("with Hadoop: got %v", err)
	}
}

// Hadoop's daemons serve their whole configuration at /conf, and 3.3.6 redacts nothing in its XML form.
func TestHDFSDaemonsDoNotGetObjectStoreCredentials(t *testing.T) {
	site := plantest.New()
	site.Tail = "[config.core-site]\n'fs.s3a.secret.key' = 'HIDDEN-1'\n'fs.azure.account.key.store' = 'HIDDEN-2'"
	var actual []string
	for _, host := range site.Plan(t).Hosts {
		for _, tree := range host.Desired.Trees {
			if slices.ContainsFunc(tree.Files, func(file node.File) bool { return strings.Contains(file.Text, "HIDDEN") }) {
				actual = append(actual, tree.Name[:strings.LastIndex(tree.Name, "-")])
			}
		}
	}
	if slices.Sort(actual); !slices.Equal(slices.Compact(slices.Clone(actual)), []string{node.Catalog, node.HistoryServer, "release"}) {
		t.Errorf("the credentials are in the trees %q", actual)
	}
}
