package harness

import (
	"io/fs"
	"os"
	"os/exec"
	"testing"
)

// Untar has the system's tar unpack an archive of one folder, and returns the texts of its files by their paths in that folder.
func Untar(t testing.TB, archive string) map[string]string {
	t.Helper()
	dir, files := t.TempDir(), map[string]string{}
	Run(t, exec.Command(NeedTool(t, "tar"), "-xf", archive, "--strip-components=1", "-C", dir)).OK()
	if err := fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := fs.ReadFile(os.DirFS(dir), path)
		files[path] = string(text)
		return err
	}); err != nil {
		t.Fatal(err)
	}
	return files
}
