package main

import (
	"fmt"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"ferry/internal/cli"
)

// command is a command of this program for the user to run next, on the same cluster.
func (c *clusterFlags) command(words ...string) []string {
	words = append([]string{programName}, words...)
	if c.local {
		words = append(words, "--local")
	} else if c.file != defaultClusterFile {
		words = append(words, "-c", c.file)
	}
	if c.prefix != "" {
		words = append(words, "--prefix", c.prefix)
	}
	return words
}

// remind keeps the command in a remedy from going to another cluster than this one.
func (c *clusterFlags) remind(err error) error {
	if flags := c.command()[1:]; err != nil && len(flags) > 0 && strings.Contains(err.Error(), "'"+programName+" ") {
		return fmt.Errorf("%w\nFor this cluster, add %s to those commands.", err, shellescape.QuoteCommand(flags)) //nolint:staticcheck,revive // a sentence of its own
	}
	return err
}

// trusting is command for those that verify a bundle, even one that the hosts hold.
func (t *targetFlags) trusting(words ...string) []string {
	return cli.WithPolicy(t.trust, t.command(words...)...)
}

// withBundle is trusting, with the BUNDLE that the user named and what they allowed it to be.
func (t *targetFlags) withBundle(name string, found target) []string {
	words := []string{name}
	if found.path != "" {
		words = append(words, found.path)
	} else if found.bundle == nil {
		words = append(words, "BUNDLE")
	}
	if t.intent.AllowOlder {
		words = append(words, "--allow-older")
	}
	if t.intent.AllowOtherName {
		words = append(words, "--allow-other-name")
	}
	return t.trusting(words...)
}
