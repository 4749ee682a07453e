// Package imports holds the direction of Ferry's imports: commands, then workflows, then formats.
package imports

import (
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// Each name stands for the packages below it too. What is in neither list counts as a format.
var (
	commands  = []string{"cmd", "internal/cli"}
	workflows = []string{
		"fetch", "verify/report", "internal/acceptance", "internal/apply", "internal/builder", "internal/fleet", "internal/health",
		"internal/helper", "internal/jobs", "internal/locker", "internal/machine", "internal/push", "internal/rehearse",
		"internal/serve", "internal/smoke", "internal/support", "internal/trail",
	}
)

func within(name string, folders ...string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return strings.HasPrefix(name+"/", folder+"/") })
}

// graph maps each of Ferry's packages to what it imports on any system. Ferry's own go by their folders.
type graph map[string][]string

func readGraph(t *testing.T) graph {
	const root = "../.."
	g := graph{}
	err := filepath.WalkDir(root, func(file string, entry fs.DirEntry, err error) error {
		name := strings.TrimPrefix(filepath.ToSlash(file), root+"/")
		switch {
		case err != nil:
			return err
		case within(name, ".git", "bin", "dist") && entry.IsDir():
			return fs.SkipDir
		case path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go"):
			return nil
		}
		parsed, err := parser.ParseFile(token.NewFileSet(), file, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, spec := range parsed.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value)
			g[path.Dir(name)] = append(g[path.Dir(name)], strings.TrimPrefix(imported, "ferry/"))
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return g
}

// reach maps all that some packages import, directly or through Ferry's others, to a chain that leads to it.
func (g graph) reach(from ...string) map[string]string {
	chains := map[string]string{}
	for _, name := range from {
		chains[name] = name
	}
	for queue := from; len(queue) > 0; queue = queue[1:] {
		for _, imported := range g[queue[0]] {
			if chains[imported] == "" {
				chains[imported], queue = chains[queue[0]]+" -> "+imported, append(queue, imported)
			}
		}
	}
	return chains
}

func TestImportsPointOneWay(t *testing.T) {
	g := readGraph(t)
	linked := g.reach("cmd/bundle", "cmd/install")
	if linked["internal/content"] == "" {
		t.Fatalf("the commands import only %q", linked)
	}
	for name := range linked {
		for _, imported := range g[name] {
			if !within(name, commands...) && within(imported, commands...) {
				t.Errorf("%s imports the command %s", name, imported)
			}
			if !within(name, commands...) && !within(name, workflows...) && within(imported, workflows...) {
				t.Errorf("%s imports the workflow %s; if it is one itself, add it to the list", name, imported)
			}
		}
	}
}

func TestSomePackagesStayApart(t *testing.T) {
	g := readGraph(t)
	for from, barred := range map[string][]string{
		"cmd/install": {"fetch"},
		"cmd/bundle":  {"hosts", "internal/machine"},
		"manifest":    {"net/http", "os/exec", "fetch"},
	} {
		for name, chain := range g.reach(from) {
			if within(name, barred...) {
				t.Errorf("%s must not be linked: %s", name, chain)
			}
		}
	}
}
