package machine

import (
	"slices"
	"testing"
)

func TestParseDirectorySources(t *testing.T) {
	for config, expected := range map[string][]string{
		"passwd: files systemd\ngroup: files [SUCCESS=merge] systemd # sss\nhosts: dns\n#passwd: ldap\n": nil,
		"passwd:sss files\n group : files [ NOTFOUND=return ] winbind sss\n":                             {"sss", "winbind"},
		"passwd: compat\npasswd_compat: nis\n":                                                           {"nis"},
	} {
		if sources := parseDirectorySources(config); !slices.Equal(sources, expected) {
			t.Errorf("%q has sources %v, expected %v", config, sources, expected)
		}
	}
}
