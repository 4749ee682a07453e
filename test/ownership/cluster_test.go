// Package ownership tests, on lab hosts and without a JVM, that Ferry leaves a site's own files, units and accounts alone.
package ownership

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ferry/internal/archive/archivetest"
	"ferry/internal/content"
	"ferry/test/harness"
	"ferry/test/lab"
)

// testCluster is a lab in which each host's name is its role.
type testCluster struct {
	*lab.Lab
	t      *testing.T
	signer *archivetest.Site
	// header and footer go before and after the hosts in cluster.toml, which lacks the host named omittedHost.
	header, footer, omittedHost string
}

func newTestCluster(t *testing.T, options lab.Options, roles ...string) *testCluster {
	t.Helper()
	return &testCluster{Lab: options.New(t, roles...), t: t, signer: archivetest.New(t)}
}

func (c *testCluster) buildFilesBundle() string {
	c.t.Helper()
	file := c.signer.Artifact(content.KindFile, "note", []byte("text"))
	file.Place = &content.Placement{Format: content.FormatCopy, To: file.File}
	release := archivetest.Release(file)
	release.Target.Arch = []string{content.ArchX86, content.ArchARM}
	return c.signer.Build("files.tar", release)
}

func (c *testCluster) runInstaller(args ...string) harness.Result {
	c.t.Helper()
	var text strings.Builder
	fmt.Fprintf(&text, "name = 'lab'\n%s\nssh = {user = %q, key = %q, known_hosts = %q}\ntrust = {signers = %q}\n", c.header, lab.User, c.Key, c.KnownHosts, c.signer.Policy.Signers)
	for _, host := range c.Hosts {
		if host.Name != c.omittedHost {
			fmt.Fprintf(&text, "[[host]]\nname = %q\naddress = %q\nroles = [%[1]q]\ndata_dirs = ['/disk']\n", host.Name, host.Address)
		}
	}
	if err := os.WriteFile(filepath.Join(c.Dir, "cluster.toml"), []byte(text.String()+c.footer), 0o600); err != nil {
		c.t.Fatal(err)
	}
	cmd := c.Admin.Command(c.t.Context(), harness.Binary(c.t, "ferry-install"), args...)
	cmd.Dir = c.Dir
	return harness.Run(c.t, cmd)
}

// runScript fails the test unless every command of script succeeds as root.
func (c *testCluster) runScript(host, script string) string {
	c.t.Helper()
	return harness.Run(c.t, c.Host(host).Root(c.t.Context(), "set -ex\n"+script)).OK().Stdout
}
