package media

import (
	"os"
	"strings"
	"testing"

	"ferry/test/harness"
)

// expectRefusal expects run to name path in its error, and to change no file.
func (s *site) expectRefusal(path string, run func() harness.Result) {
	s.Helper()
	const listFiles = "find . -type f -exec cksum {} + | sort"
	before := s.shell(listFiles).OK().Stdout
	run().Expect(2, "would replace "+path+",")
	if after := s.shell(listFiles).OK().Stdout; after != before {
		s.Errorf("the refusal of %s changed\n%sinto\n%s", path, before, after)
	}
}

func TestAnOutputReplacesOnlyItsOwnKind(t *testing.T) {
	s := newSite(t)
	s.write("model.bin", []byte("model"))
	s.build("-o b.tar --parity 5")
	s.build("-o delta.tar --since b.tar")
	s.shell(`cp key other-key; cp b.tar other.tar; echo '<!doctype html><p>notes' >notes.html
		echo '{"bomFormat":"CycloneDX"}' >scanner.json; tar -cf data.tar model.bin`).OK()
	outputs := map[string]string{"report b.tar": "audit.html", "sbom b.tar": "bom.json", "repair b.tar": "other.tar", "merge b.tar delta.tar": "other.tar", "build": "other.tar"}
	runCommand := func(command, output string) harness.Result {
		if command == "build" {
			return s.bundle("build --key key -o " + output)
		}
		return s.inside(command + " -o " + output)
	}
	for command, output := range outputs {
		s.write("empty", nil)
		for _, path := range []string{output, output, "empty"} {
			runCommand(command, path).OK()
		}
	}
	for command, output := range outputs {
		for _, path := range []string{"other-key", "notes.html", "scanner.json", "data.tar", "audit.html", "bom.json", "other.tar"} {
			if path != output {
				s.expectRefusal(path, func() harness.Result { return runCommand(command, path) })
			}
		}
	}
}

func TestASplitBuildReplacesOnlyItsOwnFiles(t *testing.T) {
	s := newSite(t)
	const arguments = "-o b.tar --split 1MiB --parity 5"
	expectRefusal := func(path string) {
		t.Helper()
		s.write(path, []byte("a volume of another archiver"))
		s.expectRefusal(path, func() harness.Result { return s.bundle("build --key key " + arguments) })
		must(0, os.Remove(s.path(path)))
	}
	// No lock exists yet, so a refusal that comes late leaves one.
	for _, path := range []string{"b.tar.001", "b.tar.002", "b.tar.017", "b.tar-001.sidecar", "b.tar-017.sidecar", "b.tar.parity"} {
		expectRefusal(path)
	}
	s.build(arguments)
	parts := s.glob("b.tar.0*")
	for _, path := range []string{"b.tar.002", "b.tar.017", strings.TrimPrefix(parts[len(parts)-1], s.dir+"/")} {
		expectRefusal(path)
	}
	s.build(arguments)
	s.shell("rm *.sidecar").OK()
	s.build("-o b.tar --split 2MiB")
	s.wantNone("b.tar.003")
}

func TestKeygenChangesOnlyItsOwnKinds(t *testing.T) {
	s := newSite(t)
	s.bundle("keygen --out second").OK()
	for _, path := range []string{"check-bundle.sh", "allowed_signers"} {
		original := s.read(path)
		s.write(path, []byte("#!/bin/sh\necho the site wrote this\n"))
		s.expectRefusal(path, func() harness.Result { return s.bundle("keygen --out third") })
		s.write(path, original)
	}
}
