package apply

import (
	"context"
	"errors"
	"slices"
	"strings"

	"ferry/internal/fault"
	"ferry/internal/fleet"
	"ferry/internal/health"
	"ferry/internal/helper"
	"ferry/internal/node"
)

// The labels of backups that the installer asks for.
const (
	upgradeLabel = "upgrade"
	manualLabel  = "manual"
)

// RequireCatalog fails unless the cluster has an embedded catalog on a host that answers.
func RequireCatalog(f *fleet.Fleet) error {
	if health.CatalogHost(f) != nil {
		return nil
	}
	return errors.Join(fault.Failed("no host that answers has an embedded catalog").Fix("a PostgreSQL or a metastore of the site's is backed up with the site's own tools"), f.Unreachable())
}

func serves(ctx context.Context, m *fleet.Member, name string) (bool, error) {
	closed, err := fleet.Ask(ctx, m, helper.Unreachable, []string{m.State.Service(name).Listens})
	return len(closed) == 0, m.Blame(err)
}

// backUpCatalog precedes each change of bundle. A rollback must work whatever state the cluster is in.
func (r *run) backUpCatalog(ctx context.Context) error {
	m := health.CatalogHost(r.Fleet)
	if m == nil || !r.plan.ChangesBundle() {
		return nil
	}
	running, err := serves(ctx, m, node.Catalog)
	if _, noHDFS := health.ReadHDFS(ctx, r.Fleet); err == nil && running && noHDFS == nil {
		r.UI.Stepf("Backing up the catalog")
		_, err = backUp(ctx, m, upgradeLabel)
	} else if err == nil {
		r.UI.Stepf("The catalog or HDFS is not running, so the catalog is copied to %s/db.before-upgrade on %s", m.State.CatalogDir, m.Name)
		const script = `cd "$0" && [ -d db ] || exit 0; rm -rf db.before-upgrade && cp -a db db.before-upgrade && sync -f .`
		_, err = runBeside(ctx, m, node.Catalog, "copying the catalog", "bash", "-c", script, m.State.CatalogDir)
	}
	if err != nil && r.plan.Intent.Rollback && ctx.Err() == nil {
		r.UI.Warnf("%v", err)
		return nil
	}
	return err
}

// BackUpCatalog backs the embedded catalog up to HDFS, and returns the backup's name.
func BackUpCatalog(ctx context.Context, f *fleet.Fleet) (string, error) {
	m := health.CatalogHost(f)
	if running, err := serves(ctx, m, node.Catalog); err != nil || !running {
		return "", errors.Join(err, m.Blame(fault.Failed("the catalog is not running").Fix("run 'ferry-install start'")))
	}
	return backUp(ctx, m, manualLabel)
}

// backUp is the other side of Catalog.java's requests.
func backUp(ctx context.Context, m *fleet.Member, label string) (string, error) {
	const script = `set -e; cd "$0"; printf %s "$1" >request.new; mv request.new backup.request
while [ -e backup.request ]; do sleep 0.1; done; cat backup.result`
	answer, err := runBeside(ctx, m, node.Catalog, "the catalog's backup", "bash", "-c", script, m.State.CatalogDir, label)
	name, done := strings.CutPrefix(answer, "done ")
	if err == nil && !done {
		headline, _, _ := strings.Cut(answer, "\n")
		err = m.Blame(fault.Failed("the catalog's backup failed: %s", headline).Fix("see 'ferry-install status', and read %s", m.State.Service(node.Catalog).Log))
	}
	return name, err
}

func newestBackup(backups []health.Backup, label string) string {
	for _, backup := range slices.Backward(backups) {
		if label == "" || backup.Label == label {
			return backup.Name
		}
	}
	return ""
}

// RestoreCatalog replaces the embedded catalog with a backup, by default the newest, and returns that one's name.
// The replaced database stays beside it.
func RestoreCatalog(ctx context.Context, f *fleet.Fleet, name string, yes bool) (string, error) {
	backups, err := health.CatalogBackups(ctx, f)
	if err != nil {
		return "", err
	}
	if name == "" {
		name = newestBackup(backups, "")
	}
	if !slices.ContainsFunc(backups, func(backup health.Backup) bool { return backup.Name == name }) {
		return "", fault.Input("HDFS has no backup of the catalog named %q", name).Fix("'ferry-install catalog' lists them")
	}
	if !yes {
		if err := Confirm(f.UI, "The catalog will forget the tables and partitions made since "+name+". Their files stay.", unconfirmed("the restore")); err != nil {
			return "", err
		}
	}
	if err := f.Lock(ctx); err != nil {
		return "", err
	}
	m := health.CatalogHost(f)
	f.UI.Stepf("Restoring the catalog from %s", name)
	restart := func(script string) error {
		if err := stopOn(ctx, m, node.Catalog); err != nil {
			return m.Blame(err)
		}
		if _, err := runBeside(ctx, m, node.Catalog, "the catalog's restore", "bash", "-c", `set -e; cd "$0"; `+script, m.State.CatalogDir, name); err != nil {
			return err
		}
		return m.Blame(startOn(ctx, m, node.Catalog))
	}
	if err := restart(`printf %s "$1" >request.new; mv request.new restore.request`); err != nil {
		return "", errors.Join(err, restart("rm -f restore.request"))
	}
	// A lost disk is restored from the newest backup, which must therefore be this state.
	_, err = backUp(ctx, m, manualLabel)
	return name, err
}
