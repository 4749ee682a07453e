package trail

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"ferry/hosts"
	"ferry/internal/fault"
)

func (s *site) refuse(reason string) {
	f, cause := s.connect(), fault.Check("a check failed")
	defer f.Close()
	if err := Record(s.t.Context(), f, Request{Reason: reason}, func() ([]string, error) { return nil, cause }); !errors.Is(err, cause) {
		s.t.Errorf("the command's error became %v", err)
	}
}

func TestOnlyChangesAndRefusalsOfAKnownClusterAreWritten(t *testing.T) {
	s := newSite(t, "master")
	s.refuse("too early")
	s.audit(fault.CodeFailed, "no host has an audit trail")
	s.change("a")
	f := s.connect()
	defer f.Close()
	s.must(Record(t.Context(), f, Request{}, func() ([]string, error) { return nil, nil }))
	s.names = append(s.names, "worker")
	s.refuse("b")
	if refusal := s.expect("a", "b refused").Commands[1]; refusal.ExitCode != fault.CodeCheck || refusal.Error != "a check failed" {
		t.Errorf("%+v", refusal)
	}
	if _, err := os.Stat(filepath.Join(s.dir, "worker")); err == nil {
		t.Error("a refusal wrote to a new host")
	}
}

func TestRefusalsAtOnceDoNotForkTheHoldersChain(t *testing.T) {
	s := newSite(t, "master1", "master2", "worker")
	f := s.connect()
	defer f.Close()
	s.must(Record(t.Context(), f, Request{Reason: "holder"}, func() ([]string, error) {
		s.must(f.Lock(t.Context()))
		var others sync.WaitGroup
		for range 5 {
			others.Go(func() { s.refuse("other") })
		}
		others.Wait()
		if outcome := s.audit(fault.CodeOK).Commands[0].Outcome; outcome != Running {
			t.Errorf("the holder is shown as %s", outcome)
		}
		return nil, nil
	}))
	s.expect("holder", "other refused", "other refused", "other refused", "other refused", "other refused")
}

func TestACommandThatLosesAllHostsNeverFinishes(t *testing.T) {
	s := newSite(t, "master")
	f := s.connect()
	s.must(Record(t.Context(), f, Request{Reason: "a"}, func() ([]string, error) {
		defer f.Close()
		return nil, f.Lock(t.Context())
	}))
	s.expect("a never finished")
}

func TestNothingChangesUnlessTheStartIsOnRecord(t *testing.T) {
	s := newSite(t, "master")
	s.change("a")
	s.must(os.RemoveAll(filepath.Join(s.dir, "master/audit")))
	s.must(os.WriteFile(filepath.Join(s.dir, "master/audit"), nil, 0o644))
	f := s.connect()
	defer f.Close()
	err := Record(t.Context(), f, Request{}, func() ([]string, error) { return nil, f.Lock(t.Context()) })
	if !strings.Contains(fmt.Sprint(err), "no host could write to the audit trail") {
		t.Errorf("got %v", err)
	}
}

func TestEntriesHoldNoSecretAndNoTerminalCode(t *testing.T) {
	s := newSite(t, "master")
	s.change("a")
	s.must(os.WriteFile(filepath.Join(s.dir, "master/secret"), []byte("SPARKSECRET"), 0o600))
	f := s.connect()
	defer f.Close()
	f.Members[0].Config = hosts.Overrides{"core-site": {"fs.s3a.secret.key": "S3SECRET"}}
	request := Request{Line: []string{"apply", "--db-password=ARGSECRET"}, Reason: "one\r\ntwo \x1b[2J\u009b\u202e \xff"}
	_ = Record(t.Context(), f, request, func() ([]string, error) {
		s.must(f.Lock(t.Context()))
		return []string{"uses S3SECRET"}, errors.New("bad SPARKSECRET at jdbc://u:URLSECRET@db " + strings.Repeat("é", 1<<20))
	})
	if log := string(s.log("master")); strings.Contains(log, "SECRET") || len(log) > 20_000 {
		t.Errorf("the log is %d bytes: %.3000s", len(log), log)
	}
	s.expect("a", "one\ntwo \ufffd[2J\ufffd\ufffd \ufffd failed")
}
