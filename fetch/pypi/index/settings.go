package index

import (
	"cmp"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"ferry/fetch"
	"ferry/internal/fault"
	"ferry/manifest/requirement"
)

// Setting is an index's address as somebody wrote it, perhaps with a login, and where they wrote it.
type Setting struct{ Address, Origin string }

// Settings is one source's choice of indexes.
type Settings struct {
	Default Setting
	// Extra indexes are asked first, in order.
	Extra []Setting
	// KeepsUserExtra says that Default comes from a tool's settings file, which uv merges with the user's settings.
	KeepsUserExtra bool
	// IsHashPinned says that hashes fix the project's files, so that any default index is safe.
	IsHashPinned bool
}

// Choose returns the indexes to ask, in order. The project's choice of a default index replaces the
// user's settings, which then only lend their logins. pip's find-links is never used: it names
// files of one machine, and a lock must not depend on those.
func Choose(client *fetch.Client, project Settings) ([]Index, error) {
	fromUV, err := uvSettings()
	if err != nil {
		return nil, err
	}
	fromPip, err := pipSettings()
	if err != nil {
		return nil, err
	}
	user := slices.Concat(fromUV.Extra, fromPip.Extra)
	for _, setting := range append([]Setting{fromUV.Default, fromPip.Default}, user...) {
		client.Adopt(setting.Address)
	}
	chosen := slices.Clone(project.Extra)
	if override := fromUV.Default; project.KeepsUserExtra && strings.HasPrefix(override.Origin, "UV_") && !requirement.IsSameIndex(override.Address, project.Default.Address) {
		if !project.IsHashPinned && !requirement.IsSameIndex(project.Default.Address, string(Public())) {
			return nil, fault.Input("%s and %s name different default indexes", project.Default.Origin, override.Origin).Fix("unset %s, or name the same index in both", override.Origin)
		}
		project.Default = override // as in uv, the environment ranks above a settings file
	}
	if project.Default.Address == "" || project.KeepsUserExtra {
		chosen = append(chosen, user...)
	}
	chosen = append(chosen, cmp.Or(project.Default, fromUV.Default, fromPip.Default, Setting{Address: string(Public())}))

	var indexes []Index
	for _, setting := range chosen {
		index, err := Register(client, setting)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(indexes, index) {
			indexes = append(indexes, index)
		}
	}
	// The public index is last even where it is named as an extra one, so that it cannot shadow a private package.
	if i := slices.Index(indexes, Public()); i >= 0 {
		indexes = append(slices.Delete(indexes, i, i+1), Public())
	}
	return indexes, nil
}

// Register validates the address of an index, and gives its credentials to the client.
func Register(client *fetch.Client, setting Setting) (Index, error) {
	parsed, err := url.Parse(setting.Address)
	if err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		// The address is not shown: one that cannot be parsed still has its password in it.
		return "", fault.Input("%s: the index is not an http or https address", setting.Origin).
			Fix("write it as https://HOST/PATH/simple, with special characters in a login percent-encoded; for a folder, use python.wheels")
	}
	return Index(strings.TrimSuffix(client.AdoptRegistry(fetch.PythonIndex, setting.Address), "/")), nil
}

// NewSetting converts a project's index, and adds the credentials that uv's environment variables have for its name.
func NewSetting(address requirement.Address) Setting {
	if address.Name != "" {
		address.Address = withLogin(address.Name, address.Address)
	}
	return Setting{address.Address, address.Origin}
}

// replaceDefault applies a setting of higher precedence, if it is set.
func (s *Settings) replaceDefault(address, origin string) {
	if address = strings.TrimSpace(address); address != "" {
		s.Default = Setting{address, origin}
	}
}

func settingsFrom(addresses []string, origin string) (settings []Setting) {
	for _, address := range addresses {
		settings = append(settings, Setting{address, origin})
	}
	return settings
}

// configDirs returns the folders that hold pip's and uv's folders, for the system and for the user.
func configDirs() (system []string, user string) {
	if runtime.GOOS == "windows" {
		return []string{os.Getenv("ProgramData")}, os.Getenv("APPDATA")
	}
	return filepath.SplitList(cmp.Or(os.Getenv("XDG_CONFIG_DIRS"), "/etc/xdg")), cmp.Or(os.Getenv("XDG_CONFIG_HOME"), inHome(".config"))
}

func inHome(name string) string {
	home, _ := os.UserHomeDir() // without a home, the path names nothing
	return filepath.Join(cmp.Or(home, os.DevNull), name)
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
