package machine

import (
	"context"
	"encoding/json"
	"errors"
	"os"

	"github.com/google/renameio/v2"

	"ferry/internal/node"
)

// Activation makes staged trees the ones in use.
type Activation struct {
	State        node.State
	SystemFiles  map[string]string
	Secret       string
	DigestSecret string
	// Metadata is the bundle's signed metadata.
	Metadata []byte
	Record   node.Release
}

// Activate switches the host to a release with one rename. It restarts nothing, and each step can be repeated.
func (m *Machine) Activate(ctx context.Context, request Activation) error {
	record, err := json.Marshal(request.Record)
	if err != nil {
		return err
	}
	root := request.State.Bundle.Root
	if err := errors.Join(m.keepInstaller(), writeFile(m.Prefix.Secret(), []byte(request.Secret), 0o600), writeFile(m.recordPath(root), record, 0o600)); err != nil {
		return err
	}
	if err := errors.Join(writeFile(m.Prefix.DigestSecret(), []byte(request.DigestSecret), 0o600), writeFile(m.metadataPath(root), request.Metadata, 0o644)); err != nil {
		return err
	}
	// A unit runs what the current release has for it, and nothing if that has none.
	if m.managesSystem {
		if err := writeSystemFiles(ctx, request.SystemFiles); err != nil {
			return err
		}
	}
	if _, err := os.Lstat(m.Prefix.State()); err != nil {
		if err := m.linkState(); err != nil {
			return err
		}
	}
	if err := renameio.Symlink(m.Prefix.Tree(request.State.Release), m.Prefix.Current()); err != nil {
		return err
	}
	// A state.json that is a file of its own had to stay until the release with its successor was current.
	if err := errors.Join(m.linkState(), withFolder(string(m.Prefix), (*os.File).Sync)); err != nil || !m.managesSystem {
		return err
	}
	return m.removeSystemFiles(ctx, request.SystemFiles)
}

func (m *Machine) linkState() error {
	return renameio.Symlink(m.stateTarget(), m.Prefix.State())
}

// keepInstaller saves this very program, which was hashed on arrival, for later commands and the firewall's unit.
func (m *Machine) keepInstaller() error {
	own, _ := os.Stat("/proc/self/exe")
	if kept, err := os.Stat(m.Prefix.Installer()); err == nil && os.SameFile(own, kept) {
		return nil
	}
	program, err := os.ReadFile("/proc/self/exe")
	if err != nil {
		return err
	}
	return writeFile(m.Prefix.Installer(), program, 0o755)
}
