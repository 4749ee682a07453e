package apply

import (
	"context"
	"path"
	"slices"
	"strings"

	"ferry/internal/content"
	"ferry/internal/drift"
	"ferry/internal/fleet"
	"ferry/internal/helper"
	"ferry/internal/machine"
	"ferry/internal/node"
	"ferry/internal/plan"
)

// inspection is one host's part in comparing a cluster with its plan.
type inspection struct {
	*plan.Host
	machine.Inspected
	member *fleet.Member
	// stored names the trees in the host's store, and trees are the planned ones that are built again.
	stored    map[string]bool
	trees     []node.Tree
	unchecked []string
	// sound has the sizes, by digest, of those trees' blobs that the host holds whole.
	sound map[string]int64
}

// pending reports whether the host runs another release than the planned one, as opposed to having lost its link to that one.
func (i *inspection) pending() bool {
	release := i.Desired.State.Release
	return i.Facts.Current != release && (i.Facts.Trees[i.Facts.Current] || !i.Facts.Trees[release])
}

// bare reports whether nothing was ever staged on the host.
func (i *inspection) bare() bool { return len(i.Facts.Trees) == 0 && i.Facts.Current == "" }

// takeStock finds the trees that are missing and the blobs that are damaged.
func (i *inspection) takeStock(ctx context.Context, prefix node.Prefix) error {
	if i.bare() {
		return nil
	}
	// Trees that were staged since the facts count too, as a tampered Python may have compiled them.
	now, err := fleet.Ask(ctx, i.member, helper.Installed, false)
	if err != nil {
		return err
	}
	i.stored = now.Trees
	for _, tree := range i.Desired.Trees {
		if i.stored[tree.Name] || i.compilesWith(prefix.Tree(tree.Name)) {
			i.trees = append(i.trees, tree)
			for _, artifact := range tree.Artifacts {
				i.sound[artifact.SHA256] = artifact.Size
			}
		}
		if !i.Facts.Trees[tree.Name] && !i.pending() {
			i.Findings = append(i.Findings, drift.Finding{Path: prefix.Tree(tree.Name), Kind: drift.Missing, Detail: "the whole tree"})
		}
	}
	if err := helper.DropReference.Do(ctx, i.member.Helper, false); err != nil {
		return err
	}
	blobs, err := helper.CheckBlobs.Call(ctx, i.member.Helper, i.sound)
	for _, blob := range blobs {
		delete(i.sound, path.Base(blob.Path))
		blob.Detail = "a held blob, which is fetched again if a sound copy is at hand"
		i.Findings = append(i.Findings, blob)
	}
	return err
}

// compilesWith reports whether a stored tree takes its Python from a folder.
func (i *inspection) compilesWith(folder string) bool {
	return slices.ContainsFunc(i.Desired.Trees, func(tree node.Tree) bool {
		return i.stored[tree.Name] && tree.Python != nil && strings.HasPrefix(tree.Python.Interpreter, folder+"/")
	})
}

// dropUnobtainable leaves out the trees that cannot be built from trusted parts alone.
func (i *inspection) dropUnobtainable(obtainable func(content.Artifact) bool) {
	lacking := func(tree node.Tree) bool {
		return slices.ContainsFunc(tree.Artifacts, func(a content.Artifact) bool { return !obtainable(a) })
	}
	// Compiling one of Python's trees runs the other.
	noPython := slices.ContainsFunc(i.trees, func(tree node.Tree) bool { return tree.Python != nil && lacking(tree) })
	i.trees = slices.DeleteFunc(i.trees, func(tree node.Tree) bool {
		drop := lacking(tree) || noPython && tree.Python != nil
		if drop {
			i.unchecked = append(i.unchecked, tree.Name)
		}
		return drop
	})
}

func (i *inspection) request(p *plan.Plan, metadata []byte) machine.Inspection {
	request := machine.Inspection{Outside: machine.Outside{
		Activation: machine.Activation{State: i.Desired.State, SystemFiles: i.Desired.SystemFiles, Secret: p.Secret, Metadata: metadata},
		Pending:    i.pending(),
	}}
	if i.Facts.DigestSecret != "" { // a host gets the file with its next activation
		request.Outside.DigestSecret = p.DigestSecret
	}
	if !i.pending() {
		request.Outside.Current = i.Desired.State.Release
	} else if i.Facts.Trees[i.Facts.Current] {
		request.Outside.Current = i.Facts.Current
	}
	for _, artifact := range p.Release.Artifacts() {
		if artifact.Kind == content.KindInstaller {
			request.Outside.Installers = append(request.Outside.Installers, artifact.SHA256)
		}
	}
	for _, tree := range i.trees {
		if i.stored[tree.Name] {
			request.Trees = append(request.Trees, tree.Name)
		}
		if tree.Python != nil {
			request.Interpreter = tree.Python.Interpreter
		}
	}
	return request
}
