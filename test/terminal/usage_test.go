//go:build linux

package terminal

import (
	"strings"
	"testing"
)

func TestMistakesInUsageGetASuggestion(t *testing.T) {
	s := newSite(t, 1)
	for line, want := range map[string]string{
		"ferry-install aply a.tar --trust x":        "did you mean 'ferry-install apply'?",
		"ferry-install install":                     "did you mean 'ferry-install apply'?",
		"ferry-install help stauts":                 "did you mean 'ferry-install status'?",
		"ferry-install catalog bakup":               "did you mean 'ferry-install catalog backup'?",
		"ferry-install helpr":                       "lists the commands",
		"ferry-install build":                       "'ferry-bundle build'",
		"ferry-bundle version":                      "'ferry-bundle --version'",
		"ferry-bundle verify a.tar --trsut x":       "did you mean --trust?",
		"ferry-bundle verify a.tar -trust x":        "did you mean --trust?",
		"ferry-bundle verify":                       "verify needs BUNDLE and --trust FILE",
		"ferry-bundle merge a --trust x --output y": "merge needs DELTA\n",
		"ferry-bundle inspect a b c":                `unexpected argument "b"`,
		"ferry-bundle sign a.tar":                   "sign needs --key or --signature",
		"ferry-install status -c x --local":         "--cluster and --local exclude each other",
		"ferry-install apply --wait soon":           "see 'ferry-install apply --help'",
		"ferry-install completion bsah":             `did you mean "bash"?`,
	} {
		program, args, _ := strings.Cut(line, " ")
		if result := s.run(program, args).Expect(2, want); result.Stdout != "" {
			t.Errorf("a result from %s", result)
		}
	}
}

func TestCompletion(t *testing.T) {
	s := newSite(t, 1)
	s.write("site.toml", "name = \"prod\"\n[[host]]\nname = \"head\"\nroles = [\"master\"]\n[[host]]\nname = \"node[1-2]\"\nroles = [\"worker\", \"edge\"]\n")
	const files, noFiles, folders = ":0\n", ":4\n", ":16\n"
	for line, want := range map[string]string{
		"ferry-install remove -c site.toml":   "node1\nnode2\n" + noFiles,
		"ferry-install failover -c site.toml": "head\n" + noFiles,
		"ferry-install apply --trust x":       files,
		"ferry-install apply --trust":         files,
		"ferry-install apply --reason":        noFiles,
		"ferry-install apply --prefix":        folders,
		"ferry-install stop":                  noFiles,
		"ferry-bundle build --split":          "fat32\ndvd\nbluray\n" + noFiles,
	} {
		cmd := s.command("sh", "-c", strings.Replace(line, " ", " __complete ", 1)+" ''")
		if got, err := cmd.Output(); err != nil || string(got) != want {
			t.Errorf("%s: got %q, %v", line, got, err)
		}
	}
}
