package install

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"ferry/internal/archive/archivetest"
	"ferry/internal/content"
	"ferry/test/harness"
)

// applyPython installs a release whose interpreter is a copy of the system's, in a tree that differs for each number.
func (w workstation) applyPython(number int) harness.Result {
	w.Helper()
	const systemPython = "/usr/bin/python3"
	harness.NeedTool(w.T, systemPython)
	program := read(w.T, systemPython)
	var packed bytes.Buffer
	zipped, _ := gzip.NewWriterLevel(&packed, gzip.NoCompression)
	zipped.Comment = fmt.Sprint(number)
	archive := tar.NewWriter(zipped)
	headerErr := archive.WriteHeader(&tar.Header{Name: "bin/python3", Mode: 0o755, Size: int64(len(program))})
	_, err := archive.Write([]byte(program))
	if err := errors.Join(headerErr, err, archive.Close(), zipped.Close()); err != nil {
		w.Fatal(err)
	}
	artifact := w.site.Artifact(content.KindPython, "python.tar.gz", packed.Bytes())
	artifact.Place = &content.Placement{Format: content.FormatTarGz}
	release := archivetest.Release(artifact)
	release.Version, release.Target.Arch, release.Target.Glibc = fmt.Sprint(number), []string{content.ArchX86, content.ArchARM}, "2.17"
	release.Components[0].Version = strings.Fields(harness.Run(w.T, exec.Command(systemPython, "--version")).OK().Stdout)[1]
	bundle := w.site.Build("bundle.tar", release)
	defer os.Remove(bundle)
	return w.trusting("apply", bundle)
}

func TestVirtualEnvironmentSurvivesPruning(t *testing.T) {
	w := newWorkstation(t)
	runScript := func(script string) harness.Result {
		t.Helper()
		cmd := exec.Command("bash", "-ec", script)
		cmd.Dir = w.dir
		return harness.Run(t, cmd)
	}
	w.applyPython(1).OK()
	w.applyPython(2).OK()
	// Before Python 3.11, venv links to the environment's tree and not to the interpreter's.
	runScript(`ferry/current/bin/python -m venv --without-pip venv
		ln -s "$(readlink ferry/current/python)/bin/python3" python3.10-link
		echo 'print("imported")' >"$(echo venv/lib/python*/site-packages)/mine.py"`).OK()
	const useEnvironments = "venv/bin/python -m mine; ./python3.10-link -c 'import json'"

	w.trusting("rollback").Expect(0, "back at")
	w.expectExistence(true, "store/environment-*/.pruned")
	runScript(useEnvironments).Expect(0, "imported")

	w.applyPython(2).OK()
	w.trusting("status", "--deep").Expect(0, "in every file")
	runScript(useEnvironments).Expect(0, "imported")

	w.trusting("rollback").OK()
	w.run("uninstall", "--yes").OK()
	w.expectExistence(false, "store")
}
