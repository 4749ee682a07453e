package hosts

import (
	"cmp"
	"net/netip"
	"path"
	"regexp"
	"slices"

	"ferry/internal/fault"
	"ferry/internal/node"
	"ferry/internal/tomlfile"
)

var (
	accountName = regexp.MustCompile(`^[A-Za-z0-9_][A-Za-z0-9_.-]{0,63}(@[A-Za-z0-9][A-Za-z0-9_.-]{0,252})?$`)
	// Spark and Hadoop split paths at commas, colons and spaces, and read some of them as URLs.
	portablePath = regexp.MustCompile(`^(/[A-Za-z0-9_.+@=-]+)+$`)
)

func (l *loader) problem(key, format string, args ...any) *fault.Error {
	err := l.file.Errorf(key, format, args...)
	l.problems = append(l.problems, err)
	return err
}

// choice returns value in lower case, and reports it unless it is one of the choices.
func (l *loader) choice(key, value string, choices ...string) string {
	value = tomlfile.Word(value)
	if !slices.Contains(choices, value) {
		l.problem(key, "unknown value %q", value).Fix("%s", tomlfile.Hint(value, choices))
	}
	return value
}

// count returns a positive number, or the default for one that was left out.
func (l *loader) count(key string, written, byDefault int) int {
	if written < 0 {
		l.problem(key, "%d is not a count", written).Fix("write 1 or more")
	}
	return cmp.Or(written, byDefault)
}

func (l *loader) account(key, name string) string {
	if !accountName.MatchString(name) || name == "root" {
		l.problem(key, "%q cannot name an unprivileged account or group", name).Fix("use up to 64 letters, digits, dots, underscores and dashes, and optionally @domain")
	}
	return name
}

// parseServiceAccount is account for a name that goes into a systemd unit.
func (l *loader) parseServiceAccount(key, name string) string {
	if node.IsNumericName(name) {
		l.problem(key, "systemd would read the name %q as a numeric id", name).Fix("use a name that contains a letter")
	}
	return l.account(key, name)
}

func (l *loader) hostPath(key, folder string) string {
	folder = path.Clean(folder)
	if err := checkPath(folder); err != nil {
		l.problem(key, "%w", err).Fix("choose another folder")
	}
	return folder
}

func checkPath(folder string) *fault.Error {
	if portablePath.MatchString(folder) {
		return nil
	}
	return fault.Input("Spark and Hadoop cannot use the folder %q: it must be absolute, with only letters, digits and _.+@=- in its names", folder)
}

func (l *loader) networks(key string, written []string) []netip.Prefix {
	var networks []netip.Prefix
	for _, text := range written {
		network, err := netip.ParsePrefix(text)
		if address, addressErr := netip.ParseAddr(text); addressErr == nil {
			network, err = address.Prefix(address.BitLen())
		}
		if err != nil {
			l.problem(key, "%q is not a network", text).Fix(`write an address or a range such as "192.0.2.0/24"`)
		}
		networks = append(networks, network.Masked())
	}
	return networks
}
