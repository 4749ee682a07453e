package apply

import (
	"context"

	"ferry/internal/fleet"
	"ferry/internal/node"
	"ferry/internal/plan"
)

// createNamespace formats HDFS, or moves an existing namespace onto a new journal.
func createNamespace(ctx context.Context, f *fleet.Fleet, storage plan.Storage) error {
	if m := f.Find(storage.Format); m != nil {
		return runNameNode(ctx, f, m, "formatting HDFS", "-format", storage.Force)
	}
	if m := f.Find(storage.ShareEdits); m != nil {
		return runNameNode(ctx, f, m, "moving the edit log to the journal", "-initializeSharedEdits", false)
	}
	return nil
}

// copyNamespace gives a new standby the running master's namespace.
func copyNamespace(ctx context.Context, f *fleet.Fleet, storage plan.Storage) error {
	m := f.Find(storage.Bootstrap)
	if m == nil {
		return nil
	}
	return runNameNode(ctx, f, m, "copying the namespace", "-bootstrapStandby", storage.Force)
}

// runNameNode runs the NameNode as a tool. Unless forced, it refuses to overwrite any data.
func runNameNode(ctx context.Context, f *fleet.Fleet, m *fleet.Member, purpose, mode string, force bool) error {
	consent := "-nonInteractive"
	if force {
		consent = "-force"
	}
	f.UI.Stepf("%s: %s", m.Name, purpose)
	service := m.State.Service(node.NameNode)
	if err := stopOn(ctx, m, service.Name); err != nil {
		return m.Blame(err)
	}
	_, err := runBeside(ctx, m, service.Name, purpose, "bash", f.Cluster.Prefix.Tree(service.Tree)+"/run", mode, consent)
	return err
}

// seedJournals gives the journal of a new or reinstalled quorum host the others' identity.
// Hadoop formats journals only all at once; with that file, the JournalNode fetches the edits by itself.
func seedJournals(ctx context.Context, f *fleet.Fleet, storage plan.Storage) error {
	const script = `mkdir -p "$1" && printf %s "$2" >"$1/VERSION.new" && sync "$1/VERSION.new" && mv "$1/VERSION.new" "$1/VERSION"`
	return f.Each(func(_ int, m *fleet.Member) error {
		folder, blank := storage.BlankJournals[m.Name]
		if !blank {
			return nil
		}
		if err := stopOn(ctx, m, node.JournalNode); err != nil {
			return err
		}
		_, err := runBeside(ctx, m, node.JournalNode, "joining the journal", "bash", "-c", script, "seed", folder+"/ferry/current", storage.JournalVersion)
		return err
	})
}
