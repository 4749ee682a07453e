package plan

import (
	"slices"

	"deps.dev/util/semver"

	"ferry/internal/content"
	"ferry/internal/fault"
	"ferry/internal/node"
)

// Intent is what a command asks for besides cluster.toml and the bundle.
type Intent struct {
	AllowOlder, AllowOtherName bool
	// Rollback says that the bundle is an earlier release, to which the cluster returns.
	Rollback bool
	// Settled says that HDFS has finished its upgrade or rollback.
	Settled bool
	// Leaving names a worker to drain.
	Leaving string
}

func states(facts []*node.Facts) []*node.State {
	all := make([]*node.State, len(facts))
	for i, f := range facts {
		all[i] = f.State
	}
	return all
}

// nextHistory carries the line of releases on from the host that is furthest ahead.
func (t *Topology) nextHistory(latest *node.State, facts []*node.Facts, bundle node.BundleID) node.History {
	if latest == nil {
		return node.History{Generation: 1}
	}
	history := latest.History
	if t.Intent.Settled {
		history.HDFSUpgrade = node.HDFSUpgrade{}
	}
	if latest.Bundle.Root == bundle.Root {
		return history
	}
	history.Generation++
	history.Earlier = slices.DeleteFunc(slices.Clone(history.Earlier), func(earlier node.BundleID) bool {
		return earlier.Root == bundle.Root || !slices.ContainsFunc(facts, func(f *node.Facts) bool { return f.Bundles[earlier.Root] })
	})
	if history.RolledBack = t.Intent.Rollback; !history.RolledBack {
		history.Earlier = append(history.Earlier, latest.Bundle)
	}

	before, after := latest.Versions[content.KindHadoop], t.version(content.KindHadoop)
	switch upgrade := &history.HDFSUpgrade; {
	case before == after || before == "" || after == "" || !slices.ContainsFunc(facts, hasNamespace):
	case !upgrade.Pending() && isOlder(before, after):
		*upgrade = node.HDFSUpgrade{From: before, To: after}
	case t.Intent.Rollback && after == upgrade.From:
		upgrade.RollingBack = true
	}
	return history
}

func hasNamespace(facts *node.Facts) bool {
	return facts.State.Service(node.NameNode) != nil &&
		slices.ContainsFunc(facts.State.Storage, func(folder string) bool { return facts.Folders[folder].ClusterID != "" })
}

func hasRollbackImage(host *Host) bool {
	return slices.ContainsFunc(host.Desired.State.Storage, func(folder string) bool { return host.Facts.Folders[folder].RollbackImage })
}

func (t *Topology) version(kind content.Kind) string {
	if component := t.Release.Find(kind); component != nil {
		return component.Version
	}
	return ""
}

// isOlder orders any two versions as Maven does, which reads "2027.9" before "2027.10" and "2-rc1" before "2".
func isOlder(version, than string) bool { return semver.Maven.Compare(version, than) < 0 }

// ReleaseProblems says why the cluster must not go from the release that it has to the planned one.
func (p *Plan) ReleaseProblems() (problems []error) {
	// A DataNode that starts without having switched drops the blocks that a rollback brings back.
	for _, absent := range p.Absent() {
		if p.BeginsHDFSRollback() && absent != p.Intent.Leaving {
			problems = append(problems, fault.Check("HDFS can roll back only with all of its workers, and %s does not answer", absent).
				Fix("bring it back; if it is gone for good, run 'ferry-install remove %s'", absent))
		}
	}
	if p.Bundle.Root == "" || !p.ChangesBundle() {
		return problems
	}
	running := p.Latest.Bundle
	wasEarlier := slices.ContainsFunc(p.Latest.History.Earlier, func(earlier node.BundleID) bool { return earlier.Root == p.Bundle.Root })
	switch {
	case p.Intent.Rollback:
	case running.Name != p.Bundle.Name:
		if !p.Intent.AllowOtherName {
			problems = append(problems, fault.Check("the cluster runs %s, and this bundle is %s", running, p.Bundle).Fix("check the media; to replace it all the same, add --allow-other-name"))
		}
	case !p.Intent.AllowOlder && (isOlder(p.Bundle.Version, running.Version) || wasEarlier && !isOlder(running.Version, p.Bundle.Version)):
		problems = append(problems, fault.Check("this bundle, %s, is older than the cluster's, %s", p.Bundle, running).Fix("use 'ferry-install rollback', or add --allow-older"))
	}
	if err := p.hadoopProblem(); err != nil {
		problems = append(problems, err)
	}
	return problems
}

func (p *Plan) hadoopProblem() error {
	before, after := p.Latest.Versions[content.KindHadoop], p.version(content.KindHadoop)
	upgrade := p.Latest.History.HDFSUpgrade
	switch {
	case upgrade.RollingBack:
		return fault.Check("HDFS has not finished its rollback to Hadoop %s", upgrade.From).Fix("run 'ferry-install rollback' again")
	case before == after || before == "" || after == "" || p.BeginsHDFSUpgrade():
	case !slices.ContainsFunc(p.Hosts, func(h *Host) bool { return hasNamespace(h.Facts) }):
	case p.History.HDFSUpgrade.RollingBack:
		if !slices.ContainsFunc(p.Hosts, hasRollbackImage) {
			return fault.Check("HDFS has no image of Hadoop %s to go back to, so its upgrade is final", after).Fix("run 'ferry-install finalize'")
		}
	case upgrade.Pending():
		return fault.Check("the upgrade from Hadoop %s to %s is not final, and this bundle has %s", upgrade.From, upgrade.To, after).
			Fix("run 'ferry-install finalize' or 'ferry-install rollback' first")
	default:
		return fault.Check("HDFS's data is final under Hadoop %s, which %s may not be able to read", before, after).Fix("build a bundle with the software that you want and Hadoop %s", before)
	}
	return nil
}

// ChangesBundle reports whether an installed cluster gets a bundle that no host runs yet.
func (p *Plan) ChangesBundle() bool { return p.Latest != nil && p.Latest.Bundle.Root != p.Bundle.Root }

// BeginsHDFSUpgrade reports whether HDFS must save a point to roll back to before any host switches.
func (p *Plan) BeginsHDFSUpgrade() bool {
	return p.History.HDFSUpgrade.Pending() && !p.Latest.History.HDFSUpgrade.Pending()
}

// Kept lists the roots of the bundles that are not to be pruned.
func (p *Plan) Kept() []string {
	earlier := p.History.Earlier
	if !p.History.HDFSUpgrade.Pending() {
		earlier = earlier[max(0, len(earlier)+1-p.Cluster.KeepReleases):]
	}
	roots := []string{p.Bundle.Root}
	for _, bundle := range earlier {
		roots = append(roots, bundle.Root)
	}
	return roots
}
