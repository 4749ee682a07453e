package hosts

import (
	_ "embed"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"ferry/internal/content"
)

//go:embed starter.toml.tmpl
var starterTemplate string

// ExampleList stands in for the user's own host list.
const ExampleList = "node01 master\nnode[02-03] worker\nedge01 edge\n"

// Section is a [[host]] of a first cluster.toml: one host, or a range.
type Section struct {
	Name, Address, SSH string
	Roles              []string
	Chosen             bool
}

// Stores reports whether the section's hosts keep HDFS's blocks.
func (s Section) Stores() bool { return slices.Contains(s.Roles, content.RoleWorker) }

// Sections returns the list's hosts, with ranges kept as far as their roles agree.
// What [ssh] says for all hosts is left out.
func (l *List) Sections() (sections []Section) {
	user, port := l.sharedLogin()
	for rest := l.Hosts; len(rest) > 0; {
		first, n := rest[0], 1
		for n < len(rest) && rest[n].row == first.row && rest[n].index == first.index+n && slices.Equal(rest[n].Roles, first.Roles) {
			n++
		}
		own := *first.row
		own.user, own.port = strings.TrimPrefix(own.user, user), strings.TrimPrefix(own.port, port)
		part := func(pattern string) string { return narrow(pattern, first.index, first.index+n-1) }
		sections = append(sections, Section{part(own.host()), part(own.address), part(own.login()), first.Roles, first.Chosen})
		rest = rest[n:]
	}
	return sections
}

// sharedLogin returns the user and the port, each only if all hosts have the same.
func (l *List) sharedLogin() (user, port string) {
	user, port = l.Hosts[0].row.user, l.Hosts[0].row.port
	for _, host := range l.Hosts {
		if host.row.user != user {
			user = ""
		}
		if host.row.port != port {
			port = ""
		}
	}
	return user, port
}

// Starter returns a commented cluster.toml for the list's hosts.
func (l *List) Starter() (string, error) {
	user, port := l.sharedLogin()
	number, _ := strconv.Atoi(port)
	// ParseList lets through only printable text, which Go and TOML quote alike.
	starter := template.Must(template.New("").Funcs(template.FuncMap{"quote": strconv.Quote}).Parse(starterTemplate))
	var text strings.Builder
	err := starter.Execute(&text, map[string]any{"User": user, "Port": number, "Sections": l.Sections()})
	return text.String(), err
}
