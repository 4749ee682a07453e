package outfile

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

var noteKind = NewMarkedKind("a note", "note")

func TestCommitRefusesAFileThatAppearedAfterCreate(t *testing.T) {
	path := filepath.Join(t.TempDir(), "output")
	file, err := Create(path, noteKind, 0)
	if err := errors.Join(err, os.WriteFile(path, []byte("key"), 0o600)); err != nil {
		t.Fatal(err)
	}
	defer file.Discard()
	if file.Commit() == nil || Remove(path, noteKind) == nil {
		t.Error("expected Commit and Remove to fail")
	}
	if text, _ := os.ReadFile(path); string(text) != "key" {
		t.Errorf("the file contains %q", text)
	}
}

func TestWriteRefusesASymlinkToAnotherKind(t *testing.T) {
	dir := t.TempDir()
	if err := errors.Join(os.WriteFile(dir+"/empty", nil, 0o600), os.WriteFile(dir+"/key", []byte("key"), 0o600)); err != nil {
		t.Fatal(err)
	}
	for _, target := range []string{"empty", "key", "missing", "."} {
		link := filepath.Join(dir, "link-"+target)
		if err := os.Symlink(target, link); err != nil {
			t.Fatal(err)
		}
		if Write(link, noteKind, []byte("note")) == nil {
			t.Errorf("the symlink to %s was replaced", target)
		}
	}
}
