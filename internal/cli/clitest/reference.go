package clitest

import (
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"ferry/internal/cli"
)

const regenerate = "go test -p 1 ./cmd/... -run TestReference -update"

var update = flag.Bool("update", false, "rewrite docs/commands.md")

// CheckReference fails if the page differs from the help in the program's own section or in those that both share.
func CheckReference(t *testing.T, program cli.Program, path string) {
	t.Helper()
	stored, err := os.ReadFile(path)
	if err != nil && !*update {
		t.Fatal(err)
	}
	sections := map[string]string{}
	for _, section := range strings.Split(string(stored), "\n## ") {
		title, body, _ := strings.Cut(section, "\n")
		sections[title] = body
	}
	sections[program.Name], sections[bothPrograms] = describeProgram(program)
	page := introduction()
	for _, title := range []string{"ferry-bundle", "ferry-install", bothPrograms} {
		page += "\n## " + title + "\n" + sections[title]
	}
	if *update {
		if err := os.WriteFile(path, []byte(page), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if diff := cmp.Diff(string(stored), page); diff != "" {
		t.Errorf("%s is stale; from the top folder, run: %s\n%s", path, regenerate, diff)
	}
}

func introduction() string {
	return "# Commands\n\n<!-- Generated from the programs' help: " + regenerate + " -->\n\n" +
		"[ferry-bundle](#ferry-bundle) runs on the connected side and [ferry-install](#ferry-install) inside. Some commands are in\n" +
		"[both](#both-programs). `COMMAND --help` prints the same text as this page.\n\n" +
		"Results go to standard output; progress, errors and the command to run next go to standard error. On a terminal, lines are\n" +
		"fitted to its width and long work shows bytes and time left. In a pipe, lines stay whole, a transfer reports every ten\n" +
		"seconds and any other step every thirty. Ctrl-C stops a command and removes its unfinished output; a second Ctrl-C quits\n" +
		"without cleaning up. A hang-up stops it too, unless it runs under `nohup`.\n" +
		table([]string{"Exit code", "Meaning"}, cli.ExitCodes())
}
