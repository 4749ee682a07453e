package machine

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
)

// prunedMarker is the file in a tree that is retained only for users' virtual environments. Such a tree does not count as installed.
const prunedMarker = ".pruned"

func (m *Machine) isPruned(tree string) bool {
	return exists(filepath.Join(m.Prefix.Tree(tree), prunedMarker))
}

// pruneTree removes a tree, less what a virtual environment may refer to. Those can be anywhere, also on a disk
// that is not mounted, so none is searched for. Their pyvenv.cfg and bin/python name the interpreter's
// tree or, before Python 3.11, the link to it in the environment's tree.
func (m *Machine) pruneTree(tree string) error {
	isEnvironment := strings.HasPrefix(tree, "environment-")
	if !isEnvironment && !strings.HasPrefix(tree, "python-") {
		return m.removeTree(tree)
	}
	path := m.Prefix.Tree(tree)
	if info, err := os.Lstat(path); err != nil || !info.IsDir() {
		return err
	}
	const text = "No release uses this directory. Delete it once no virtual environment does.\n"
	if err := writeFile(filepath.Join(path, prunedMarker), []byte(text), 0o644); err != nil || !isEnvironment {
		return err
	}
	return errors.Join(
		removeEntries(path, func(name string) bool { return name != prunedMarker && name != "bin" && name != "pyvenv.cfg" }),
		removeEntries(path+"/bin", func(name string) bool { return !strings.HasPrefix(name, "python") }),
	)
}
