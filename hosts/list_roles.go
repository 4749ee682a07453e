package hosts

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/width"

	"ferry/internal/content"
	"ferry/internal/tomlfile"
)

// nodeSuffix may follow a role in Chinese, as in "master节点".
const nodeSuffix = `([节節][点點]|服[务務]器|伺服器|主?[机機])`

// roleWords matches what admins call each role. In a name that has several, the first counts.
var roleWords = []struct {
	role  string
	words *regexp.Regexp
}{
	{content.RoleWorker, regexp.MustCompile(`(worker|slave|datanode)s?` + nodeSuffix + `?|(工作|[从從]屬?|[计計运運]算|[数數][据據]|資料)` + nodeSuffix + `|^(工作者?|[从從])$`)},
	{content.RoleMaster, regexp.MustCompile(`(master|namenode)s?` + nodeSuffix + `?|(主[控要]|管理|控制|名[称稱])` + nodeSuffix + `|主([节節][点點]|服[务務]器|伺服器)|^主控?$`)},
	{content.RoleEdge, regexp.MustCompile(`(edge|gateway)s?` + nodeSuffix + `?|([边邊][缘緣]|[网網][关關]|[闸閘]道|[客用][户戶]端)` + nodeSuffix + `|^([边邊][缘緣]|[网網][关關]|[闸閘]道|[客用][户戶]端)$`)},
}

// rolesIn returns the roles of a word such as "Master", "master+edge" or "主节点(master)", or nil if it is anything else.
func rolesIn(word string) (roles []string) {
	for i, part := range strings.FieldsFunc(tomlfile.Word(word), func(r rune) bool { return strings.ContainsRune("+/|()兼和", r) }) {
		for _, known := range roleWords {
			if known.words.FindString(part) == part {
				roles = append(roles, known.role)
			}
		}
		if len(roles) == i {
			return nil
		}
	}
	return roles
}

func isRole(word string) bool { return rolesIn(word) != nil }

// rolesInCell returns the roles of a text that has only roles, or else nil.
func rolesInCell(text string) []string { return rolesIn(strings.Join(wordsOf(text), "+")) }

// scriptRun matches an English word, or a run of Chinese, which has no spaces between its words.
var scriptRun = regexp.MustCompile(`[A-Za-z]+|\p{Han}+`)

// mentionsRole reports whether a role occurs anywhere in text.
func mentionsRole(text string) bool {
	return slices.ContainsFunc(scriptRun.FindAllString(text, -1), func(run string) bool {
		return isRole(run) || run[0] >= utf8.RuneSelf && roleInName(run) != ""
	})
}

// roleInName returns the role that a host's name, without its domain, suggests, or "".
func roleInName(name string) string {
	name, _, _ = strings.Cut(strings.ToLower(name), ".")
	for _, known := range roleWords {
		if known.words.MatchString(name) {
			return known.role
		}
	}
	return ""
}

func (l *List) withRole(role string) []*ListedHost {
	return slices.DeleteFunc(slices.Clone(l.Hosts), func(h *ListedHost) bool { return !slices.Contains(h.Roles, role) })
}

// settleRoles gives roles to the hosts that have none, and refuses given roles that cannot form a cluster.
func (l *List) settleRoles() {
	masters := l.withRole(content.RoleMaster)
	mostMasters := 2
	if len(l.Hosts) < 3 { // a third host settles which of two is active
		mostMasters = 1
	}
	if len(masters) > mostMasters {
		extra := masters[mostMasters]
		l.problem(extra.row.line, "%s is one master too many", extra.Name).Fix("keep one master, or two in a cluster of at least three hosts")
	}
	if open := slices.DeleteFunc(slices.Clone(l.Hosts), func(h *ListedHost) bool { return len(h.Roles) > 0 }); len(open) > 0 {
		l.chooseRoles(open, len(masters), mostMasters)
	}
	for _, role := range []string{content.RoleMaster, content.RoleWorker} {
		if len(l.withRole(role)) == 0 {
			l.problem(l.Hosts[0].row.line, "no host is a %s", role).Fix("write %s after a host's name; a host can have several roles", role)
		}
	}
	if len(l.withRole(content.RoleEdge)) == 0 {
		l.notef("No host is an edge, so users will submit jobs on the first master.")
	}
}

func (l *List) chooseRoles(open []*ListedHost, masters, mostMasters int) {
	// What all names share, as in edgelab1 and edgelab2, says nothing about any one of them.
	common := roleInName(l.Hosts[0].Name)
	if slices.ContainsFunc(l.Hosts, func(h *ListedHost) bool { return roleInName(h.Name) != common }) {
		common = ""
	}
	statesWorkers := len(l.withRole(content.RoleWorker)) > 0
	var unnamed []*ListedHost
	for _, host := range open {
		role := roleInName(host.Name)
		if role == "" || role == common || role == content.RoleMaster && masters >= mostMasters {
			role, unnamed = content.RoleWorker, append(unnamed, host)
		} else if role == content.RoleMaster {
			masters++
		}
		host.Roles, host.Chosen = []string{role}, true
	}
	grant := func(host *ListedHost, role string) { host.Roles = inUsualOrder(append([]string{role}, host.Roles...)) }
	switch {
	case masters > 0:
	case statesWorkers: // the master's role may have been lost, as in a merged cell
	case len(unnamed) > 0:
		l.checkMasterByOrder(unnamed[0])
		unnamed[0].Roles = []string{content.RoleMaster}
	default:
		l.checkMasterByOrder(open[0])
		grant(open[0], content.RoleMaster)
	}
	if len(l.withRole(content.RoleWorker)) == 0 {
		for _, host := range open {
			grant(host, content.RoleWorker)
		}
	}
	l.notef("Roles that the list left out were chosen by the hosts' names, or else by their order: one master, then workers.")
}

// checkMasterByOrder reports signs that a list has roles where init does not read them: in a comment, or as an alias.
func (l *List) checkMasterByOrder(master *ListedHost) {
	for i, line := range strings.Split(width.Fold.String(l.text), "\n") {
		_, comment, _ := strings.Cut(line, "#")
		if !slices.Contains(rolesInCell(strings.Trim(comment, "#: \t")), content.RoleMaster) {
			continue
		}
		if next := slices.IndexFunc(l.Hosts, func(h *ListedHost) bool { return h.row.line > i }); next >= 0 && l.Hosts[next] != master {
			l.problem(i+1, "only a comment says that %s is a master", l.Hosts[next].Name).Fix("write master after the host's name, without #")
			return
		}
	}
	aliasRows := map[string]*row{}
	for _, host := range l.Hosts {
		for _, alias := range host.row.aliases {
			if previous := aliasRows[alias]; previous != nil && previous != host.row {
				l.problem(host.row.line, "%.80q is not a role, and not an alias either, since line %d has it too", alias, previous.line).
					Fix("write master, worker or edge in its place, or delete it")
				return
			}
			aliasRows[alias] = host.row
		}
	}
}
