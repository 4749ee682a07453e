package rehearse

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"

	"ferry/internal/archive"
	"ferry/internal/content"
	"ferry/internal/fault"
)

const installerPath = "/input/ferry-install"

// shareInputs shows the sandbox the installer, the bundle and the trust files, and nothing that lies
// beside them, where the signing key often does. It returns the installer's arguments for them.
func (r *rehearsal) shareInputs(options Options) ([]string, error) {
	if err := r.extractInstaller(); err != nil {
		return nil, err
	}
	policy := options.Policy
	args := []string{"/input/0/" + filepath.Base(options.Bundle), "--threshold", strconv.Itoa(policy.Threshold)}
	for flag, path := range map[string]string{"trust": policy.Signers, "revoked": policy.Revoked} {
		if path != "" {
			r.sandbox.Files["/input/"+flag] = path
			args = append(args, "--"+flag, "/input/"+flag)
		}
	}

	name := archive.WholePath(filepath.Base(options.Bundle))
	belongs := regexp.MustCompile(`^` + regexp.QuoteMeta(name) + `(\.\d{3}|-\d{3}\.sidecar)?$`)
	for i, folder := range append([]string{filepath.Dir(options.Bundle)}, policy.Folders...) {
		entries, err := os.ReadDir(folder)
		if err != nil {
			return nil, fault.Input("%w", err).Fix("put the bundle in a folder that you can list")
		}
		inside, shared := fmt.Sprint("/input/", i), len(r.sandbox.Files)
		for _, entry := range entries {
			if belongs.MatchString(entry.Name()) {
				r.sandbox.Files[inside+"/"+entry.Name()] = filepath.Join(folder, entry.Name())
			}
		}
		if i > 0 && len(r.sandbox.Files) > shared {
			args = append(args, "--parts", inside)
		}
	}
	return args, nil
}

func (r *rehearsal) extractInstaller() error {
	for _, artifact := range r.bundle.Release.Artifacts() {
		if artifact.Kind != content.KindInstaller || artifact.Arch != r.Arch {
			continue
		}
		blob, err := r.bundle.Blob(artifact.SHA256)
		if err != nil {
			return err
		}
		path := filepath.Join(r.sandbox.Dir, "ferry-install")
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o700)
		if err != nil {
			return err
		}
		r.sandbox.Files[installerPath] = path
		_, err = io.Copy(file, blob)
		if err := errors.Join(err, file.Close()); err != nil {
			return err
		}
		if _, err := exec.LookPath(path); err != nil {
			return fault.Failed("no program can run in %s: %w", filepath.Dir(r.sandbox.Dir), err).Fix("set TMPDIR to a folder that is not mounted noexec")
		}
		return nil
	}
	return fault.Failed("the bundle has no installer for %s", r.Arch).Fix("build it again")
}
