package census

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"ferry/internal/hostlibs/elftest"
)

func TestOnePassIsRememberedAndSurvivesADamagedCache(t *testing.T) {
	a := pack(t, "jdk", members{
		"x/a-1.0.jar": []byte("same"), "y/a-1.0.jar": []byte("same"), "b-2.jar": nil, "x/._a-1.0.jar": []byte("fork"),
		"x/bin/java": elftest.X86("", "libjli.so"), "x/notes": []byte("text"),
	})
	dir, opened := t.TempDir(), 0
	take := func() Census {
		found, err := Take(t.Context(), dir, a, func() (string, error) { opened++; return a.Path, nil })
		if err != nil {
			t.Fatal(err)
		}
		return found
	}
	cold := take()
	var names []string
	for file := range cold.Files() {
		names = append(names, file.Path)
	}
	if slices.Sort(names); !cmp.Equal(names, []string{"b-2.jar", "x/a-1.0.jar", "x/bin/java", "y/a-1.0.jar"}) || len(cold.Jars) != 2 {
		t.Errorf("found %q, and the jars %+v", names, cold.Jars)
	}
	if len(cold.Binaries) != 1 || !cmp.Equal(cold.Binaries[0].Needs, []string{"libjli.so"}) {
		t.Errorf("the landmark was not read as a binary too: %+v", cold.Binaries)
	}
	if warm := take(); !cmp.Equal(warm, cold) || opened != 1 {
		t.Errorf("opened %d times, got %+v", opened, warm)
	}
	entries, _ := filepath.Glob(filepath.Join(dir, "*"))
	info, err := os.Stat(entries[0])
	if err != nil || len(entries) != 1 || os.Truncate(entries[0], info.Size()-1) != nil {
		t.Fatalf("the cache holds %q: %v", entries, err)
	}
	if again := take(); !cmp.Equal(again, cold) || opened != 2 {
		t.Errorf("opened %d times, got %+v", opened, again)
	}
}

func TestAMemberThatEscapesIsRefused(t *testing.T) {
	a := pack(t, "notes", members{"../notes.txt": nil})
	if _, err := Take(t.Context(), t.TempDir(), a, func() (string, error) { return a.Path, nil }); err == nil || !strings.Contains(err.Error(), "escapes its folder") {
		t.Errorf("got %v", err)
	}
}
