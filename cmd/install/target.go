package main

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"ferry/hosts"
	"ferry/internal/apply"
	"ferry/internal/archive"
	"ferry/internal/cli"
	"ferry/internal/content"
	"ferry/internal/fault"
	"ferry/internal/fleet"
	"ferry/internal/node"
	"ferry/internal/plan"
	"ferry/internal/term"
	"ferry/verify"
)

// targetFlags choose a cluster and the bundle that it should run.
type targetFlags struct {
	clusterFlags
	trust  verify.Policy
	intent plan.Intent
}

// target is a cluster with a verified bundle.
type target struct {
	*plan.Topology
	// bundle and verified are nil if none was named and the hosts hold none; the topology is then a nominal one.
	bundle   *archive.Bundle
	verified *verify.Result
	// path is empty for a bundle that the hosts hold.
	path  string
	fleet *fleet.Fleet
}

func (t *targetFlags) addUpgradeFlags(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&t.intent.AllowOlder, "allow-older", false, "accept a bundle that is older than the cluster's")
	cmd.Flags().BoolVar(&t.intent.AllowOtherName, "allow-other-name", false, "accept a bundle with another name than the cluster's")
}

// onTarget makes cmd verify its BUNDLE, if it has one, before it contacts any host. Hosts for which
// known is true are not contacted at all.
func (t *targetFlags) onTarget(cmd *cobra.Command, ui *term.UI, known func(*hosts.Host) bool, work func(context.Context, target) error) *cobra.Command {
	t.addTo(cmd)
	cli.OptionalTrustFlags(cmd, &t.trust)
	cmd.Args = cobra.MaximumNArgs(1)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx := cmd.Context()
		cluster, err := t.load()
		if err != nil {
			return err
		}
		if cluster.Conflicts != nil {
			return cluster.Conflicts
		}
		found, release := target{path: cmd.Flags().Arg(0)}, plan.NominalRelease()
		if len(args) == 1 {
			if found.verified, err = t.verify(ctx, ui, cluster, found.path); err != nil {
				return err
			}
			found.bundle, release = found.verified.Bundle, &found.verified.Bundle.Release
			defer func() { _ = found.verified.Bundle.Close() }()
			if _, err = plan.Arrange(cluster, release); err != nil {
				return err
			}
		}
		f, err := connect(ctx, cluster.Without(known), found.bundle, ui)
		if err != nil {
			return err
		}
		defer f.Close()
		cluster, found.fleet = cluster.Removing(f.Cluster.Removed...), f
		if latest := f.Latest(); found.bundle == nil && latest != nil {
			held, err := t.held(ctx, f, cluster, latest.Bundle)
			if err != nil {
				return err
			}
			return t.remind(work(ctx, held))
		}
		if found.Topology, err = t.arrange(cluster, release); err != nil {
			return err
		}
		return t.remind(work(ctx, found))
	}
	return cmd
}

// onHeld makes cmd work on an installed cluster and the bundle that its hosts hold.
func (t *targetFlags) onHeld(cmd *cobra.Command, ui *term.UI, work func(context.Context, target) error) *cobra.Command {
	cli.OptionalTrustFlags(cmd, &t.trust)
	return t.operate(cmd, ui, func(ctx context.Context, f *fleet.Fleet) error {
		found, err := t.held(ctx, f, f.Cluster, f.Latest().Bundle)
		if err != nil {
			return err
		}
		return work(ctx, found)
	})
}

func (t *targetFlags) held(ctx context.Context, f *fleet.Fleet, cluster *hosts.Cluster, bundle node.BundleID) (target, error) {
	trust, err := t.policy(cluster)
	if err != nil {
		return target{}, err
	}
	verified, err := apply.HeldBundle(ctx, f, bundle, trust)
	if err != nil {
		return target{}, err
	}
	topology, err := t.arrange(cluster, &verified.Bundle.Release)
	return target{Topology: topology, bundle: verified.Bundle, verified: verified, fleet: f}, err
}

func (t *targetFlags) arrange(cluster *hosts.Cluster, release *content.Release) (*plan.Topology, error) {
	topology, err := plan.Arrange(cluster, release)
	topology.Intent = t.intent
	return topology, err
}

// policy lets flags name other files than cluster.toml does, but never lower its threshold.
func (t *targetFlags) policy(cluster *hosts.Cluster) (verify.Policy, error) {
	policy := t.trust
	policy.Signers, policy.Revoked = cmp.Or(policy.Signers, cluster.Trust.Signers), cmp.Or(policy.Revoked, cluster.Trust.Revoked)
	policy.Threshold = max(policy.Threshold, cluster.Trust.Threshold)
	if policy.Signers == "" {
		return policy, fault.Input("nothing says whose signatures to trust").Fix("pass --trust allowed_signers, or set signers under [trust] in the cluster file")
	}
	return policy, nil
}

func (t *targetFlags) verify(ctx context.Context, ui *term.UI, cluster *hosts.Cluster, path string) (*verify.Result, error) {
	trust, err := t.policy(cluster)
	if err != nil {
		return nil, err
	}
	result, err := verify.Bundle(ctx, path, trust, ui)
	if err != nil {
		return nil, err
	}
	ui.Notef("Verified %s %s", result.Bundle.Release.Name, result.Bundle.Release.Version)
	for _, signature := range result.Signatures {
		if signature.Trusted {
			ui.Notef("  signed by %s", signature)
		}
	}
	return result, nil
}

// survey plans from the hosts' facts.
func (t target) survey(ctx context.Context) *plan.Plan {
	root := ""
	if t.bundle != nil {
		root = t.bundle.Root
	}
	return apply.Survey(ctx, t.fleet, t.Topology, root)
}

func (t target) noteNominal(ui *term.UI) {
	if t.bundle == nil {
		ui.Notef("With no BUNDLE, this assumes a JDK, Spark, Hadoop and Python of no particular size.")
	}
}
