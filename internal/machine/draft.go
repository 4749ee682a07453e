package machine

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"ferry/internal/content"
	"ferry/internal/fault"
	"ferry/internal/node"
	"ferry/internal/relay"
	"ferry/internal/unpack"
)

// draft is a tree while it is being built.
type draft struct {
	node.Tree
	folder   unpack.Folder
	unplaced sync.WaitGroup
	failed   atomic.Bool
}

func newDraft(tree node.Tree, workshop string, prefix node.Prefix) (*draft, error) {
	folder := path.Join(workshop, tree.Name)
	if err := os.Mkdir(folder, 0o755); err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(folder)
	if err != nil {
		return nil, err
	}
	d := &draft{Tree: tree, folder: unpack.Folder{Root: root, FinalPath: prefix.Tree(tree.Name)}}
	if tree.Python != nil {
		d.folder.PythonVersion = tree.Python.Version
	}
	d.unplaced.Add(len(tree.Artifacts))
	return d, nil
}

func (d *draft) close() { _ = d.folder.Root.Close() }

func (d *draft) place(ctx context.Context, artifact content.Artifact, depot *relay.Depot) error {
	defer d.unplaced.Done()
	err := context.Cause(ctx)
	if err == nil {
		err = depot.Read(artifact.SHA256, func(bytes io.ReaderAt) error { return unpack.Place(ctx, d.folder, artifact, bytes) })
	}
	if err != nil {
		d.failed.Store(true)
	}
	return err
}

// placed waits for the artifacts and reports whether all are in place.
func (d *draft) placed() bool {
	d.unplaced.Wait()
	return !d.failed.Load()
}

// finish adds the generated files and bytecode. If an artifact failed, place has said why.
func (d *draft) finish(ctx context.Context, others []*draft) error {
	if !d.placed() {
		return nil
	}
	root := d.folder.Root
	for _, file := range d.Files {
		if err := errors.Join(root.MkdirAll(path.Dir(file.Path), 0o755), root.WriteFile(file.Path, []byte(file.Text), file.Mode)); err != nil {
			return err
		}
		if file.Group != "" {
			gid, err := groupID(ctx, file.Group)
			if err = errors.Join(err, root.Chown(file.Path, -1, gid)); err != nil {
				return err
			}
		}
	}
	for link, target := range d.Links {
		if err := errors.Join(root.MkdirAll(path.Dir(link), 0o755), root.RemoveAll(link), root.Symlink(target, link)); err != nil {
			return err
		}
	}
	if d.Python == nil {
		return nil
	}
	interpreter := d.Python.Interpreter
	for _, other := range others {
		if inside, found := strings.CutPrefix(interpreter, other.folder.FinalPath+"/"); found {
			if !other.placed() {
				return nil
			}
			interpreter = path.Join(other.folder.Root.Name(), inside)
		}
	}
	return d.compile(ctx, interpreter)
}

// compile writes bytecode, which users could not cache in a tree that root owns. It runs only the
// standard library. Like pip, it passes over modules that do not compile.
func (d *draft) compile(ctx context.Context, interpreter string) error {
	const program = `import compileall, py_compile, re, sys
folder, final, workers = sys.argv[1:]
compileall.compile_dir(folder, maxlevels=100, ddir=final, force=True, quiet=2, workers=int(workers),
    rx=re.compile(re.escape(folder) + "/(.*/)?(tests?|idlelib)/"), invalidation_mode=py_compile.PycInvalidationMode.UNCHECKED_HASH)`
	modules := "/lib/python" + d.Python.Version
	workers := strconv.Itoa(min(runtime.NumCPU(), 16))
	cmd := exec.CommandContext(ctx, interpreter, "-I", "-S", "-B", "-c", program, d.folder.Root.Name()+modules, d.folder.FinalPath+modules, workers)
	endGroupOnCancel(cmd)
	if output, err := cmd.CombinedOutput(); err != nil {
		return fault.Failed("Python does not run here: %w", fmt.Errorf("%w: %s", err, strings.TrimSpace(string(output)))).
			Fix("check that the bundle's [target] matches this host")
	}
	return nil
}
