package install

import (
	"errors"
	"os"
	"strings"
	"syscall"
	"testing"

	"ferry/test/harness"
)

func TestSupportTakesOnlyBoundedMaskedText(t *testing.T) {
	dir := t.TempDir()
	install, logs := onLocalCluster(t, dir), dir+"/ferry/logs/daemon"
	bundle, trust := bundleWith(t, "note")
	install("apply", bundle, "--trust", trust).OK()
	secret, err := os.ReadFile(dir + "/ferry/secret")
	write := func(path, text string) error { return os.WriteFile(path, []byte(text), 0o600) }
	if err := errors.Join(err, os.MkdirAll(logs, 0o755), write(dir+"/private", "HIDDEN"),
		write(logs+"/big.log", strings.Repeat("it said "+string(secret)+"\n", 40_000)+"db.password=HIDDEN\nthe end\n"),
		write(logs+"/heap.hprof", "JAVA PROFILE\x00\x01HIDDEN"),
		os.Symlink(dir+"/private", logs+"/link.log"), os.Link(dir+"/private", logs+"/hard.log"), syscall.Mkfifo(logs+"/pipe.log", 0o600),
		os.Symlink(dir, dir+"/ferry/logs/folder"),
	); err != nil {
		t.Fatal(err)
	}

	install("support", "-o", "out.tar.gz").Expect(0, "Wrote out.tar.gz")
	if info, err := os.Stat(dir + "/out.tar.gz"); err != nil || info.Mode() != 0o600 {
		t.Errorf("%v, %v", info, err)
	}
	files := harness.Untar(t, dir+"/out.tar.gz")
	for name, text := range files {
		if strings.Contains(text, "HIDDEN") || strings.Contains(text, string(secret[len(secret)-8:])) || len(text) > 1<<20 || strings.HasSuffix(name, "/releases.json") {
			t.Errorf("%s holds too much: %.200s", name, text)
		}
	}
	for name, phrases := range map[string][]string{
		"summary.txt":                         {"All were collected", "is healthy", "intact"},
		"audit.json":                          {"builder@example.org"},
		"hosts/localhost/state.json":          {"sample"},
		"hosts/localhost/facts.json":          {"Cores"},
		"hosts/localhost/current/env.sh":      {"PATH"},
		"hosts/localhost/logs/daemon/big.log": {"it said ********\n", "the end\n"},
		"hosts/localhost/notes.txt":           {"big.log: only the last", "heap.hprof: left out", "link.log: left out", "pipe.log: left out"},
	} {
		for _, phrase := range phrases {
			if !strings.Contains(files[name], phrase) {
				t.Errorf("%s lacks %q: %.1000s", name, phrase, files[name])
			}
		}
	}
	if log, _ := os.ReadFile(dir + "/ferry/audit/local/log.jsonl"); files["hosts/localhost/audit/log.jsonl"] != string(log) {
		t.Error("the audit log was changed on its way")
	}
}

func TestSupportWorksAfterAFailedFirstInstall(t *testing.T) {
	dir := t.TempDir()
	install := onLocalCluster(t, dir)
	bundle, trust := bundleWith(t, "../escaped")
	if result := install("apply", bundle, "--trust", trust); result.Code == 0 {
		t.Fatal(result)
	}
	install("audit", "--long").Expect(0, "failed after", "../escaped")
	install("support", "-o", "out.tar.gz", "--json").Expect(0, `"file": "out.tar.gz"`)
	if files := harness.Untar(t, dir+"/out.tar.gz"); !strings.Contains(files["audit.json"], "../escaped") || files["hosts/localhost/facts.json"] == "" {
		t.Errorf("the archive holds %v", files)
	}
}

func TestTheDigestSecretIsPrivateAndStable(t *testing.T) {
	dir := t.TempDir()
	install, path := onLocalCluster(t, dir), dir+"/ferry/digest-secret"
	bundle, trust := bundleWith(t, "note")
	install("apply", bundle, "--trust", trust).OK()
	secret := read(t, path)
	if info, err := os.Stat(path); err != nil || info.Mode() != 0o600 || len(secret) < 26 || strings.Contains(read(t, dir, "ferry/secret"), secret) {
		t.Errorf("expected mode 0600 and a random key of its own: %v, %v", info, err)
	}
	if err := os.Remove(dir + "/ferry/current"); err != nil { // so that the host is activated again
		t.Fatal(err)
	}
	install("apply", bundle, "--trust", trust).OK()
	if read(t, path) != secret {
		t.Error("the second apply changed the key")
	}
	install("support", "-o", "out.tar.gz").OK()
	for name, text := range harness.Untar(t, dir+"/out.tar.gz") {
		if strings.Contains(text, secret) {
			t.Errorf("%s contains the key", name)
		}
	}
}
