package maven

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ferry/fetch"
)

const loginPage = "<!DOCTYPE html><html><body>Sign in</body></html>"

func TestInvalidContentIsRejectedAndNotCached(t *testing.T) {
	const jar, pom, losingPOM, metadata = "t/b/2/b-2.jar", "t/b/2/b-2.pom", "t/c/1/c-1.pom", "t/b/maven-metadata.xml"
	nestedJar := buildJar(buildJar("classes"))
	for name, test := range map[string]struct {
		file, body  string
		hasChecksum bool
	}{
		"HTML jar":               {jar, loginPage, false},
		"HTML jar with checksum": {jar, loginPage, true},
		"JSON jar":               {jar, `{"error": "denied"}`, false},
		"empty jar":              {jar, "", false},
		"truncated jar":          {jar, buildJar("classes")[:60], false},
		"truncated outer jar":    {jar, nestedJar[:strings.LastIndex(nestedJar, "PK\x01\x02")], false},
		"HTML POM":               {pom, loginPage, false},
		"HTML POM with checksum": {pom, loginPage, true},
		"XML error as POM":       {pom, "<Error>denied</Error>", false},
		"empty POM":              {pom, "", false},
		"truncated losing POM":   {losingPOM, "<project><dependencies>", false},
		"HTML metadata":          {metadata, loginPage, false},
		"empty metadata":         {metadata, "", false},
		"truncated metadata":     {metadata, "<metadata><versioning><versions><version>1</version>", false},
	} {
		t.Run(name, func(t *testing.T) {
			private, public, d := newSite(t), newSite(t), newDesk(t)
			private.publish("app:1", needs(on("c:2"), on("b:[1,)")))
			private.publish("b:2", needs(on("c:1")))
			private.publish("c:1")
			private.publish("c:2")
			private.list("b", "2")
			public.publish("b:1")
			public.list("b", "1")
			validBody := private.files[test.file]
			private.put(test.file, test.body)
			if !test.hasChecksum {
				delete(private.files, test.file+sha1Suffix)
			}
			text := fmt.Sprintf("[maven]\nrepositories = [%q, %q]\n", private.URL, public.URL) + packages("app:1")
			if err := d.fails(text, private.URL+"/"+test.file, "fix: "); !errors.Is(err, fetch.ErrMismatch) {
				t.Errorf("expected ErrMismatch, got %v", err)
			}
			blob := filepath.Join(d.dir, "cache", "sha256", fmt.Sprintf("%x", sha256.Sum256([]byte(test.body))))
			if _, err := os.Stat(blob); !errors.Is(err, fs.ErrNotExist) {
				t.Errorf("the invalid file is still cached: %v", err)
			}
			private.remove(test.file)
			private.files[test.file] = validBody
			wantFiles(t, d.lock(text), "jar", "app-1 b-2 c-2")
		})
	}
}

func TestInvalidLocalFileIsRejectedAndNotDeleted(t *testing.T) {
	const jar = "own/t/a/1/a-1.jar"
	d := newDesk(t)
	d.write("own/t/a/1/a-1.pom", "<!-- license --><project/>")
	d.write(jar, loginPage)
	text := newSite(t).asking() + "local = 'own'"
	_ = d.fails(text, jar, "HTML page")
	if _, err := os.Stat(filepath.Join(d.dir, jar)); err != nil {
		t.Error(err)
	}
	d.write(jar, "#!/bin/sh\n"+buildJar("classes"))
	wantFiles(t, d.lock(text), "jar", "a-1")
}
