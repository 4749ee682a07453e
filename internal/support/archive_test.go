package support

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"strings"
	"testing"
	"time"
)

func TestEveryKindOfMemberIsMasked(t *testing.T) {
	const awkward = `HIDDEN"<\&`
	var packed bytes.Buffer
	a := newArchive(&packed, "top", []string{"", awkward, "HIDDEN-later"})
	a.addText("log", "kept "+awkward+"\ndb.password=HIDDEN\n", time.Now())
	a.addAudit("sound", `{"reason":"kept token=********\nkept"}`, time.Now())
	a.addAudit("leaky", `{"reason":"kept HIDDEN-later"}`, time.Now())
	facts := map[string]any{"Secret": "HIDDEN", "Units": []string{"kept " + awkward}, "Free": int64(1<<62 + 1)}
	if err := errors.Join(a.addJSON("facts", facts), a.close()); err != nil {
		t.Fatal(err)
	}
	zipped, err := gzip.NewReader(&packed)
	if err != nil {
		t.Fatal(err)
	}
	files := tar.NewReader(zipped)
	for _, want := range []string{"kept ********\n", `token=********\nkept"}`, "kept ********", "4611686018427387905"} {
		header, err := files.Next()
		if err != nil {
			t.Fatal(err)
		}
		if text, _ := io.ReadAll(files); bytes.Contains(text, []byte("HIDDEN")) || !bytes.Contains(text, []byte(want)) {
			t.Errorf("%s is %q", header.Name, text)
		}
	}
}

func TestAHostCannotNameAFileOutsideItsFolder(t *testing.T) {
	var stream bytes.Buffer
	sent := tar.NewWriter(&stream)
	if err := errors.Join(sent.WriteHeader(&tar.Header{Name: "../other/state.json"}), sent.Close()); err != nil {
		t.Fatal(err)
	}
	a := newArchive(io.Discard, "top", nil)
	if err := a.addFiles("hosts/n1/", &stream); err == nil || !strings.Contains(err.Error(), "../other") || a.files != 0 {
		t.Errorf("%v, with %d files", err, a.files)
	}
}

func TestSettingsFilesAndOldAuditEntriesAreMasked(t *testing.T) {
	var packed bytes.Buffer
	a := newArchive(&packed, "top", nil)
	a.addText("core-site.xml", "<property><name>site.handshake</name><value>HIDDEN</value></property>", time.Now())
	a.addText("spark-env.sh", "export SITE_HANDSHAKE='HIDDEN'\n", time.Now())
	a.addAudit("log.jsonl", `{"reason":"use pwd=HIDDEN"}`, time.Now())
	if err := a.close(); err != nil {
		t.Fatal(err)
	}
	zipped, err := gzip.NewReader(&packed)
	if err != nil {
		t.Fatal(err)
	}
	if text, _ := io.ReadAll(zipped); bytes.Contains(text, []byte("HIDDEN")) || bytes.Count(text, []byte("********")) != 3 {
		t.Errorf("the archive contains %q", bytes.ReplaceAll(text, []byte{0}, nil))
	}
}
