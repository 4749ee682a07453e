package plan

import (
	"errors"
	"slices"

	"ferry/hosts"
	"ferry/internal/content"
	"ferry/internal/fault"
	"ferry/internal/node"
)

// Topology says which daemons run where. It follows from cluster.toml and the bundle alone.
type Topology struct {
	Cluster *hosts.Cluster
	Release *content.Release

	Masters, Workers []*hosts.Host
	// Quorum holds ZooKeeper and the journal when there are two masters.
	Quorum []*hosts.Host
	// Edges submit jobs. The first master stands in when no host has that role.
	Edges []*hosts.Host

	Intent Intent
	// NewDigestSecret is used if no host has one yet. It must be random, or empty for a plan that is only to be shown.
	NewDigestSecret string
}

// Arrange places the daemons, or says why the roles cannot run the release.
func Arrange(cluster *hosts.Cluster, release *content.Release) (*Topology, error) {
	t := &Topology{
		Cluster: cluster, Release: release,
		Masters: cluster.WithRole(content.RoleMaster), Workers: cluster.WithRole(content.RoleWorker), Edges: cluster.WithRole(content.RoleEdge),
	}
	if len(cluster.Smoke) > 0 && !t.has(content.KindSpark) {
		return t, fault.Input("cluster %s: its smoke jobs need Spark, which the bundle lacks", cluster.Name).Fix("add [spark] to the bundle, or remove [[smoke]]")
	}
	if !t.hasDaemons() {
		return t, nil
	}
	if len(t.Edges) == 0 && len(t.Masters) > 0 {
		t.Edges = t.Masters[:1]
	}
	if len(t.Masters) == 2 {
		// A worker is the better third, since people restart edge hosts more freely.
		others := slices.DeleteFunc(slices.Concat(t.Workers, t.Edges), func(h *hosts.Host) bool { return h.Has(content.RoleMaster) })
		t.Quorum = slices.Concat(t.Masters, others[:min(1, len(others))])
	}
	return t, t.validate()
}

func (t *Topology) validate() error {
	problems := []error{t.Cluster.Conflicts}
	if t.has(content.KindHadoop) {
		problems = append(problems, t.Cluster.HadoopConflicts)
	}
	refuse := func(broken bool, cause, remedy string) {
		if broken {
			problems = append(problems, fault.Input("cluster %s: %s", t.Cluster.Name, cause).Fix("%s", remedy))
		}
	}
	refuse(len(t.Masters) == 0, "no host is a master", `give one host the role "master"`)
	refuse(len(t.Masters) > 2, "more than two hosts are masters", "keep one master, or two for a standby")
	refuse(len(t.Workers) == 0, "no host is a worker", `give at least one host the role "worker"`)
	refuse(len(t.Quorum) == 2, "two masters need a third host to settle which is active", "add a host, or keep one master")
	refuse(len(t.Masters) == 2 && !t.has(content.KindHadoop), "two masters need ZooKeeper, which comes with Hadoop", "add [hadoop] to the bundle, or keep one master")
	refuse(t.yarn() && !t.has(content.KindHadoop), "YARN comes with Hadoop, which the bundle lacks", `add [hadoop] to the bundle, or use scheduler = "standalone"`)
	refuse(!t.has(content.KindJDK), "the bundle has no JDK for its daemons", "add [jdk] to bundle.toml and build again")
	refuse(t.Cluster.Catalog.Postgres != "" && t.Release.Name != nominalName && t.driver() == nil, "the catalog needs PostgreSQL's JDBC driver, which the bundle lacks",
		`add "`+driverName+`:42.7.7", or a later one, to packages under [maven] in bundle.toml, and build again`)
	refuse(len(t.Cluster.Folders) > 0 && !t.has(content.KindHadoop), "its folders are in HDFS, which the bundle lacks", "add [hadoop] to the bundle, or remove [[folder]]")
	return errors.Join(problems...)
}

func (t *Topology) has(kind content.Kind) bool { return t.Release.Find(kind) != nil }

func (t *Topology) hasDaemons() bool { return t.has(content.KindSpark) || t.has(content.KindHadoop) }

func (t *Topology) yarn() bool { return t.Cluster.Scheduler == hosts.YARN }

func (t *Topology) isEdge(host *hosts.Host) bool { return slices.Contains(t.Edges, host) }

// firewalled reports whether Ferry's own table guards the ports.
func (t *Topology) firewalled() bool {
	return t.Cluster.Root && !t.Cluster.SiteFirewall && t.hasDaemons()
}

// daemons names the services of a host, in the order in which they start.
func (t *Topology) daemons(host *hosts.Host) []string {
	master, worker := host.Has(content.RoleMaster), host.Has(content.RoleWorker)
	hdfs, spark := t.has(content.KindHadoop), t.has(content.KindSpark)
	ha, quorum := len(t.Quorum) > 0, slices.Contains(t.Quorum, host)
	var names []string
	add := func(name string, runs bool) {
		if runs {
			names = append(names, name)
		}
	}
	add(node.Firewall, t.firewalled())
	add(node.ZooKeeper, quorum)
	add(node.JournalNode, quorum)
	add(node.NameNode, master && hdfs)
	add(node.ZKFC, master && ha)
	add(node.SecondaryNameNode, master && hdfs && !ha)
	add(node.SparkMaster, master && spark && !t.yarn())
	add(node.ResourceManager, master && t.yarn())
	add(node.DataNode, worker && hdfs)
	add(node.SparkWorker, worker && spark && !t.yarn())
	add(node.NodeManager, worker && t.yarn())
	add(node.HistoryServer, master && spark && hdfs)
	add(node.Catalog, slices.Contains(t.catalogHosts(), host))
	add(node.Pages, master && spark && len(t.Cluster.AllowUI) > 0)
	return names
}

// needs reports whether a host's roles use a component.
func (t *Topology) needs(host *hosts.Host, component *content.Component) bool {
	switch component.Kind {
	case content.KindJDK, content.KindSpark, content.KindHadoop:
		return true
	case content.KindPython, content.KindWheel:
		return host.Has(content.RoleWorker) || t.isEdge(host)
	case content.KindMaven, content.KindMavenTool:
		return t.isEdge(host)
	case content.KindFile:
		return len(component.Roles) == 0 || slices.ContainsFunc(component.Roles, host.Has) ||
			t.isEdge(host) && slices.Contains(component.Roles, content.RoleEdge)
	}
	return false
}

// Components returns the parts of the release that a host gets.
func (t *Topology) Components(host *hosts.Host) []*content.Component {
	var needed []*content.Component
	for i := range t.Release.Components {
		if component := &t.Release.Components[i]; t.needs(host, component) {
			needed = append(needed, component)
		}
	}
	return needed
}
