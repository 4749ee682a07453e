package term

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestWrapKeepsWhatPeopleCopyOnOneLine(t *testing.T) {
	for text, want := range map[string]string{
		"the hosts' disks have only 12 GiB":                 "the hosts' disks have only\n  12 GiB",
		"cause\n  fix: then run 'ferry-install stop' first": "cause\n  fix: then run\n       'ferry-install stop'\n       first",
		"if it is new, run: ssh-keygen -R host -f file":     "if it is new,\n  run: ssh-keygen -R host -f file",
		"a  b": "a  b",
	} {
		if got := Wrap(text, 30); got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	}
}

func TestTablesFitAndLoseNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		columns := rapid.IntRange(1, 7).Draw(t, "columns")
		cell := rapid.StringMatching(`([a-z]{1,30}( [a-z]{1,30}){0,4})?`)
		rows := rapid.SliceOfN(rapid.SliceOfN(cell, columns, columns), 1, 20).Draw(t, "rows")
		table := Tabulate(rows, Columns)
		for line := range strings.SplitSeq(table, "\n") {
			if len(line) > Columns {
				t.Fatalf("too wide:\n%s", table)
			}
		}
		if !slices.Equal(strings.Fields(table), strings.Fields(strings.Join(slices.Concat(rows...), " "))) {
			t.Fatalf("other words:\n%s", table)
		}
	})
}

func TestTableLayout(t *testing.T) {
	rows := [][]string{{"TEST", "DETAIL"}, {"pi", "close enough\nto the real one"}, {"file", "a-name-of-26-characters.gz"}}
	for width, want := range map[int]string{
		unlimited: "TEST  DETAIL\npi    close enough to the real one\nfile  a-name-of-26-characters.gz",
		30:        "TEST  DETAIL\npi    close enough to the real\n      one\nfile\n    a-name-of-26-characters.gz",
	} {
		if got := Tabulate(rows, width); got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	}
}

func TestAShellReadsAFoldedCommandAsItWasMeant(t *testing.T) {
	args := []string{"--trust", "my keys/it's  signed", "-o", "$(false) a; b.tar", "--local", "--prefix", `"x y" *`, ""}
	for width := 10; width < 100; width += 10 {
		folded := FoldCommand(Quote(append([]string{"printf", `%s\n`}, args...)), width)
		got, err := exec.Command("sh", "-c", folded).Output()
		if err != nil || string(got) != strings.Join(args, "\n")+"\n" {
			t.Errorf("%s\ngave %q, %v", folded, got, err)
		}
	}
}

func TestABarInAPipeWritesPlainLinesWithTheTimeLeft(t *testing.T) {
	var said strings.Builder
	bar := New(nil, &said).Bar("sending", 400<<20)
	bar.Add(1)
	bar.began, bar.reported = bar.began.Add(-plainInterval), bar.reported.Add(-plainInterval)
	bar.Add(100 << 20)
	bar.Add(1)
	bar.Close()
	if got := said.String(); !strings.HasPrefix(got, "sending: 100 MiB of 400 MiB, ") || !strings.HasSuffix(got, "s left\n") || strings.Count(got, "\n") != 1 {
		t.Errorf("got %q", got)
	}
}

func TestTimeWithoutWorkDoesNotCountAgainstABar(t *testing.T) {
	bar := Discard().Bar("downloading", 0)
	bar.began, bar.moved = bar.began.Add(-time.Hour-10*time.Second), bar.moved.Add(-time.Hour)
	bar.done, bar.total = 100, 100
	bar.Grow(100)
	if _, _, left := bar.figures(); left != ", 11s left" {
		t.Errorf("got %q", left)
	}
}
