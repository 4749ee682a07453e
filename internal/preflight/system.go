package preflight

import (
	"slices"
	"strings"
	"time"

	"golang.org/x/mod/semver"

	"ferry/internal/content"
	"ferry/internal/hostlibs"
	"ferry/internal/plan"
	"ferry/internal/term"
)

const (
	wantedOpenFiles = 65536
	// Block and container tokens last ten minutes, so a clock that is minutes off makes them fail.
	tolerableSkew = 5 * time.Second
	fatalSkew     = 2 * time.Minute
)

func architecture(s *subject) {
	if target := s.plan.Release.Target.Arch; !slices.Contains(target, s.Facts.Arch) {
		s.fail("this host is %s, and the bundle is for %s", s.Facts.Arch, strings.Join(target, " and ")).
			fix("add %q to arch under [target] in bundle.toml, and build again", s.Facts.Arch)
	}
}

func glibc(s *subject) {
	have, want := s.Facts.Glibc, s.plan.Release.Target.Glibc
	if have == "" {
		s.fail("this host has no glibc, which the bundle's programs need").fix("use a distribution with glibc %s or later", want)
	} else if semver.Compare("v"+have, "v"+want) < 0 {
		s.fail("this host has glibc %s, and the bundle needs %s", have, want).fix("write glibc = %q under [target] in bundle.toml, and build again", have)
	}
}

func libraries(s *subject) {
	for _, component := range s.plan.Components(s.Host.Host) {
		for _, library := range component.Libraries {
			if library.Arch == s.Facts.Arch && slices.Contains(s.Facts.MissingLibraries, library.Soname) {
				report, need := s.fail, "needs it"
				if library.Optional {
					report, need = s.warn, "works without it, but for the parts that use it"
				}
				report("the shared library %s is missing; %s %s", library.Soname, strings.Join(library.NeededBy, ", "), need).
					fix("install %s", hostlibs.Supplier(library.Soname))
			}
		}
	}
}

func systemPython(s *subject) {
	for _, tree := range s.Desired.Trees {
		if tree.Python == nil || strings.HasPrefix(tree.Python.Interpreter, s.plan.Cluster.Prefix.Store()) {
			continue
		}
		if s.Facts.Python != tree.Python.Interpreter {
			s.fail("the bundle uses the hosts' own Python %s, and this host has none at %s", tree.Python.Version, tree.Python.Interpreter).
				fix(`install it there on every worker and edge, or bundle a Python with source = "standalone" or "conda-forge"`)
		}
	}
}

func membership(s *subject) {
	state, cluster := s.Facts.State, s.plan.Cluster
	switch {
	case s.Facts.HasOtherPrefix():
		s.fail("another Ferry cluster, under another prefix, has its units on this host").fix("set prefix in cluster.toml to that cluster's, or use another host")
	case state != nil && state.Cluster != cluster.Name:
		s.fail("this host belongs to cluster %s, not %s", state.Cluster, cluster.Name).fix("correct the name or the hosts in cluster.toml")
	case state != nil && len(state.Services) > 0 && (state.Accounts.HDFS != cluster.Accounts.HDFS || state.Accounts.Compute != cluster.Accounts.Compute):
		s.fail("its data belongs to the accounts %q and %q", state.Accounts.HDFS, state.Accounts.Compute).fix("restore [accounts] and sudo in cluster.toml")
	}
}

func release(s *subject) {
	if err := s.network.Lacking[s.Name]; err != nil {
		s.findings = append(s.findings, failure("", err))
	}
	if s.speaksForCluster() {
		for _, problem := range slices.Concat(s.plan.ReleaseProblems(), s.plan.RosterProblems()) {
			s.findings = append(s.findings, failure("", problem))
		}
	}
}

func roles(s *subject) {
	if s.Share.Edge && s.Has(content.RoleMaster) && len(s.plan.Hosts) > 1 {
		s.warn("users' drivers run on a master, where they can starve the NameNode").fix(`give the role "edge" to another host`)
	}
}

func users(s *subject) {
	if s.Share.Edge && len(s.plan.Cluster.Users) > 0 && !s.plan.Cluster.Root {
		s.warn("without root, the users in cluster.toml get homes and groups in HDFS, but only %s can submit jobs", s.Facts.User).fix("install with sudo")
	}
}

func memory(s *subject) {
	if s.Share.Shortfall > 0 {
		s.fail("it has %d MiB of memory, and its roles need %d MiB more", s.Share.Memory, s.Share.Shortfall).fix("add memory, or move a role to another host")
	}
	// The kernel keeps a few per cent of what a machine was sold with.
	if s.Facts.Memory > 0 && s.Memory > s.Facts.Memory+s.Facts.Memory/8 {
		s.fail("cluster.toml gives it %s of memory, and it has %s", term.Bytes(s.Memory), term.Bytes(s.Facts.Memory)).fix("correct memory, or remove it to have it measured")
	}
	if s.Facts.Cores > 0 && s.Cores > s.Facts.Cores {
		s.warn("cluster.toml gives it %d cores, and it has %d", s.Cores, s.Facts.Cores).fix("correct cores, or remove it to have them counted")
	}
}

// executors catches overrides with which the default executor would fit no worker.
func executors(s *subject) {
	asked := s.Capacity.Asks
	if asked.Memory == 0 || !s.knowsAllHosts() {
		return
	}
	fits := func(offer plan.Resources) bool { return asked.Memory <= offer.Memory && asked.Cores <= offer.Cores }
	placed := slices.ContainsFunc(s.plan.Hosts, func(h *plan.Host) bool { return fits(h.Capacity.Offers) })
	refused := slices.ContainsFunc(s.plan.Hosts, func(h *plan.Host) bool { return h.Capacity.Limit.Memory > 0 && !fits(h.Capacity.Limit) })
	if !placed || refused {
		s.fail("its jobs ask for executors of %d cores and %d MiB, which no worker may offer", asked.Cores, asked.Memory).
			fix("lower the spark.executor overrides, or raise those of the workers and of YARN's maximum allocation")
	}
}

func swap(s *subject) {
	if s.Facts.Swap > 0 && s.Facts.Swappiness > 10 && s.hasDaemons() && !s.plan.Cluster.Local {
		s.warn("swap is on with vm.swappiness = %d, and a swapped JVM pauses long enough to be thought dead", s.Facts.Swappiness).
			fix("set vm.swappiness to 1, or turn swap off")
	}
}

func openFiles(s *subject) {
	if s.hasDaemons() && !s.Desired.State.Systemd && !s.plan.Cluster.Local && s.Facts.OpenFiles < wantedOpenFiles {
		s.warn("daemons can open only %d files, the login's hard limit", s.Facts.OpenFiles).fix("raise nofile to %d in /etc/security/limits.conf", wantedOpenFiles)
	}
}

// clock compares with the first master, since the admin's own clock does not matter to the cluster.
func clock(s *subject) {
	for _, master := range s.plan.Hosts {
		if !master.Has(content.RoleMaster) || s.network.Unreachable[master.Name] != nil {
			continue
		}
		report := s.warn
		skew := (s.Facts.ClockSkew - master.Facts.ClockSkew).Abs().Round(time.Second)
		if skew >= fatalSkew {
			report = s.fail
		}
		if skew > tolerableSkew {
			report("its clock differs from %s's by %s", master.Name, skew).fix("set all hosts from one time source inside the network")
		}
		return
	}
}

func (s *subject) hasDaemons() bool { return len(s.Desired.State.Services) > 0 }
