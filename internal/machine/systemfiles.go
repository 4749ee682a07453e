package machine

import (
	"bytes"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"ferry/internal/node"
)

// listUnits returns the paths in a directory that have the form of Ferry's unit names.
func listUnits(directory string) []string {
	units, _ := filepath.Glob(filepath.Join(directory, node.UnitName("*")))
	return units
}

func parseServiceName(unitPath string) string {
	return strings.TrimSuffix(strings.TrimPrefix(filepath.Base(unitPath), "ferry-"), ".service")
}

// ownsSystemFile reports whether Ferry wrote a unit or the login profile. One that has been edited
// is in the current release's record. A site's unit that began as a copy of Ferry's runs another command.
func (m *Machine) ownsSystemFile(path string) bool {
	text := string(readStart(path))
	if strings.HasPrefix(text, "# Written by Ferry") &&
		(path == node.ProfilePath || strings.Contains(text, "/current/services/"+parseServiceName(path)+"\n")) {
		return true
	}
	_, isRecorded := m.written().Files[path]
	return isRecorded
}

// systemFiles lists Ferry's units, login profile and commands.
func (m *Machine) systemFiles() []string {
	files := slices.DeleteFunc(append(listUnits(node.UnitDir), node.ProfilePath), func(path string) bool { return !exists(path) || !m.ownsSystemFile(path) })
	for _, command := range node.Commands {
		path := filepath.Join(node.CommandDir, command)
		if !crossesSymlink(node.CommandDir, path) && bytes.HasPrefix(readStart(path), []byte(node.CommandMark)) {
			files = append(files, path)
		}
	}
	return files
}

// listForeignSystemFiles returns the paths at which a unit or login profile would replace or override the site's own.
func (m *Machine) listForeignSystemFiles() (paths []string) {
	if !m.managesSystem {
		return nil
	}
	if exists(node.ProfilePath) {
		paths = append(paths, node.ProfilePath)
	}
	for _, directory := range unitFolders {
		for _, unit := range listUnits(directory) {
			paths = append(paths, filepath.Join(node.UnitDir, filepath.Base(unit)))
		}
	}
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(paths))), m.ownsSystemFile)
}

// takenCommands lists the names that another program has, or all of them where nothing can be added.
func (m *Machine) takenCommands() []string {
	if unix.Access(node.CommandDir, unix.W_OK) != nil {
		return node.Commands
	}
	own := m.systemFiles()
	return slices.DeleteFunc(slices.Clone(node.Commands), func(command string) bool {
		path := filepath.Join(node.CommandDir, command)
		return !exists(path) || slices.Contains(own, path)
	})
}

func systemFileMode(path string) fs.FileMode {
	if filepath.Dir(path) == node.CommandDir {
		return 0o755
	}
	return 0o644
}

func writeSystemFiles(ctx context.Context, wanted map[string]string) error {
	var enable []string
	for path, text := range wanted {
		if held, _ := readText(path); held != text {
			if err := writeFile(path, []byte(text), systemFileMode(path)); err != nil {
				return err
			}
		}
		if filepath.Dir(path) == node.UnitDir {
			enable = append(enable, filepath.Base(path))
		}
	}
	if len(enable) == 0 {
		return nil
	}
	return systemctl(ctx, append([]string{"enable"}, enable...)...) // which reloads the units too
}

// removeSystemFiles removes those of Ferry that are not wanted, and stops their units.
func (m *Machine) removeSystemFiles(ctx context.Context, wanted map[string]string) error {
	for _, path := range m.systemFiles() {
		if _, keep := wanted[path]; keep {
			continue
		}
		if filepath.Dir(path) == node.UnitDir && hasSystemd() {
			if err := systemctl(ctx, "disable", "--now", filepath.Base(path)); err != nil {
				return err
			}
		}
		if err := os.Remove(path); err != nil {
			return err
		}
	}
	return nil
}
