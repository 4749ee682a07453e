package helper

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"

	"ferry/hosts"
	"ferry/hosts/transport"
	"ferry/internal/archive"
	"ferry/internal/archive/archivetest"
	"ferry/internal/content"
	"ferry/internal/node"
)

// TestMain lets the test program serve as the helper.
func TestMain(m *testing.M) {
	if len(os.Args) == 2 && os.Args[1] == Command {
		_ = Serve(context.Background(), os.Stdin, os.Stdout)
		return
	}
	m.Run()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestAHostOfAnotherArchitectureRunsTheBundlesInstaller(t *testing.T) {
	const arch = "other"
	site := archivetest.New(t)
	must(t, os.WriteFile(site.Path("uname"), []byte("#!/bin/sh\necho "+arch+"\n"), 0o755))
	t.Setenv("PATH", site.Dir+":"+os.Getenv("PATH"))

	// An installer notes its edition and the path that it runs from.
	installer := func(edition string) []byte {
		return fmt.Appendf(nil, "#!/bin/sh\necho %s \"$0\" >%q\nexec %q \"$@\"\n", edition, site.Path("ran"), ownProgramPath())
	}
	artifact := site.Artifact(content.KindInstaller, "ferry-install", installer("signed"))
	artifact.Arch = arch
	bundle, err := archive.Open(site.Build("b.tar", archivetest.Release(artifact)))
	must(t, err)
	defer func() { _ = bundle.Close() }()

	for _, c := range []struct {
		name, kept string
		bundle     *archive.Bundle
		want       string
	}{
		{"a bare host", "", bundle, "signed /proc/self/fd/9"},
		{"a host that has it", "signed", bundle, "signed PREFIX/ferry-install"},
		{"a host whose copy differs", "forged", bundle, "signed /proc/self/fd/9"},
		{"no bundle at hand", "earlier", nil, "earlier PREFIX/ferry-install"},
	} {
		t.Run(c.name, func(t *testing.T) {
			cluster := &hosts.Cluster{Prefix: node.Prefix(t.TempDir())}
			if c.kept != "" {
				must(t, os.WriteFile(cluster.Prefix.Installer(), installer(c.kept), 0o755))
			}
			client, err := Launch(t.Context(), transport.Local(), cluster, &Programs{Bundle: c.bundle})
			must(t, err)
			client.Close()
			ran, err := os.ReadFile(site.Path("ran"))
			must(t, err)
			if got := strings.Replace(string(ran), string(cluster.Prefix), "PREFIX", 1); got != c.want+"\n" {
				t.Errorf("ran %q, want %q", got, c.want)
			}
		})
	}

	t.Run("a host that has it, after the medium has failed", func(t *testing.T) {
		cluster := &hosts.Cluster{Prefix: node.Prefix(t.TempDir())}
		must(t, os.WriteFile(cluster.Prefix.Installer(), installer("signed"), 0o755))
		must(t, os.Truncate(site.Path("b.tar"), 0))
		client, err := Launch(t.Context(), transport.Local(), cluster, &Programs{Bundle: bundle})
		must(t, err)
		client.Close()
	})
}
