package maven

import (
	"errors"
	"io/fs"
	"net/url"
	"os"
	"slices"
	"strings"

	"deps.dev/util/maven"

	"ferry/internal/fault"
	"ferry/internal/pomfile"
)

// settings is what Maven's settings.xml files say about where artifacts come from.
// In each list, the user's entries come before those of the installation.
type settings struct {
	Mirrors        []mirror       `xml:"mirrors>mirror"`
	Servers        []server       `xml:"servers>server"`
	Proxies        []proxy        `xml:"proxies>proxy"`
	Profiles       []profile      `xml:"profiles>profile"`
	ActiveProfiles []maven.String `xml:"activeProfiles>activeProfile"`
}

type mirror struct {
	ID       maven.String    `xml:"id"`
	URL      maven.String    `xml:"url"`
	MirrorOf maven.String    `xml:"mirrorOf"`
	Blocked  maven.FalsyBool `xml:"blocked"`
}

type profile struct {
	maven.Profile
	PluginRepositories []maven.Repository `xml:"pluginRepositories>pluginRepository"`
}

func loadSettings(files pomfile.SettingsFiles) (*settings, error) {
	all := &settings{}
	for _, file := range []string{files.User, files.Global} {
		if err := pomfile.Read(file, all); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, fault.Input("%s: %w", file, err).Fix("correct Maven's settings; 'mvn help:effective-settings' checks them")
		}
	}
	return all, nil
}

// repositories returns those of the active profiles.
func (s *settings) repositories() []maven.Repository {
	var active []maven.Repository
	for _, p := range s.Profiles {
		if slices.Contains(s.ActiveProfiles, p.ID) || p.Activation.ActiveByDefault.Boolean() {
			active = slices.Concat(active, p.Repositories, p.PluginRepositories)
		}
	}
	return active
}

// mirrorOf returns the mirror that Maven would use in place of a repository: one that names it alone,
// or else the first whose patterns match.
func (s *settings) mirrorOf(r maven.Repository) (mirror, bool) {
	i := slices.IndexFunc(s.Mirrors, func(m mirror) bool { return m.MirrorOf == r.ID })
	if i < 0 {
		i = slices.IndexFunc(s.Mirrors, func(m mirror) bool { return m.matches(r) })
	}
	if i < 0 {
		return mirror{}, false
	}
	return s.Mirrors[i], true
}

func (m mirror) matches(r maven.Repository) (matched bool) {
	address, err := url.Parse(string(r.URL))
	external := err == nil && address.Scheme != "file" && address.Hostname() != "localhost" && address.Hostname() != "127.0.0.1"
	for pattern := range strings.SplitSeq(string(m.MirrorOf), ",") {
		switch strings.TrimSpace(pattern) {
		case string(r.ID):
			return true
		case "!" + string(r.ID):
			return false
		case "*":
			matched = true
		case "external:*":
			matched = matched || external
		case "external:http:*":
			matched = matched || external && address.Scheme == "http"
		}
	}
	return matched
}

// expandSetting fills in ${env.NAME} and ${user.home}.
func expandSetting(text maven.String) string {
	return expand(string(text), func(name string) (string, bool) {
		if variable, ok := strings.CutPrefix(name, "env."); ok {
			return os.LookupEnv(variable)
		}
		home, err := os.UserHomeDir()
		return home, name == "user.home" && err == nil
	})
}
