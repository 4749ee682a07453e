package hosts

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/width"

	"ferry/internal/content"
	"ferry/internal/fault"
	"ferry/internal/term"
	"ferry/internal/textfile"
)

const (
	maxListSize  = 4 << 20
	maxListLines = 10 * MaxHosts
	maxListLine  = 2000
	// maxListProblems keeps the message short when the file is something else altogether.
	maxListProblems = 50
)

// spreadsheetError matches the value of a failed formula, whose # must not hide the rest of its row as a comment.
var spreadsheetError = regexp.MustCompile(`#(N/A|NAME\?|(?:REF|VALUE|DIV/0|NUM|NULL|SPILL)!)`)

// List is a plain host list, in which every host has been given roles.
type List struct {
	Hosts []*ListedHost
	// Notes say what was passed over, and what was chosen for the user.
	Notes []string

	file     string
	text     string
	problems []lineProblem
	// known finds a host by its name or address, in lower case.
	known map[string]*ListedHost
}

// ListedHost is one machine of a List.
type ListedHost struct {
	Name    string   `json:"name"`
	Address string   `json:"address,omitempty"`
	Roles   []string `json:"roles"`
	// Chosen says that the list gave no roles.
	Chosen bool `json:"roles_chosen"`

	row *row
	// index is the host's place in its row's range.
	index int
}

// ParseList reads a host list, as textfile.Read returns it, and reports all of its problems together.
func ParseList(file string, data []byte) (*List, error) {
	text, err := listText(file, data)
	if err != nil {
		return nil, err
	}
	text = spreadsheetError.ReplaceAllString(text, "$1")
	l := &List{file: file, text: text, known: map[string]*ListedHost{}}
	rows, isTable := l.tableRows(text)
	if !isTable {
		rows = l.freeRows(width.Fold.String(text))
	}
	l.addRows(rows)
	if len(l.problems) == 0 {
		l.settleRoles()
	}
	if len(l.problems) > 0 {
		return nil, errors.Join(checkEncoding(file, text), l.report())
	}
	return l, nil
}

// checkEncoding explains the problems of a list in a legacy code page. Alone it is no error: such bytes may be in skipped columns.
func checkEncoding(file, text string) error {
	for number, line := range textfile.Lines(text) {
		if !utf8.ValidString(line) {
			return fault.Input("%s:%d: the text is not UTF-8, so headings and roles outside ASCII cannot be read", file, number).
				Fix(`save the file as "CSV UTF-8", or convert it, as in: iconv -f GB18030 -t UTF-8 (BIG5 for traditional Chinese)`)
		}
	}
	return nil
}

func listText(file string, data []byte) (string, error) {
	const remedy = "check that this is the file you meant, and keep only the cluster's hosts in it"
	if len(data) > maxListSize {
		return "", fault.Input("%s is larger than %s, the limit for a host list", file, term.Bytes(maxListSize)).Fix(remedy)
	}
	text, err := textfile.Plain(file, data)
	for number, line := range textfile.Lines(text) {
		if number > maxListLines || len(line) > maxListLine {
			return "", fault.Input("%s:%d: a host list has at most %d lines of %d bytes", file, number, maxListLines, maxListLine).Fix(remedy)
		}
	}
	return text, err
}

// lineProblem is a problem with one line of a host list.
type lineProblem struct {
	line int
	err  error
}

func (l *List) problem(line int, format string, args ...any) *fault.Error {
	err := fault.Input("%s:%d: %w", l.file, line, fmt.Errorf(format, args...))
	if len(l.problems) <= maxListProblems {
		l.problems = append(l.problems, lineProblem{line, err})
	}
	return err
}

func (l *List) report() error {
	slices.SortStableFunc(l.problems, func(a, b lineProblem) int { return a.line - b.line })
	var all []error
	for _, problem := range l.problems {
		all = append(all, problem.err)
	}
	if len(all) > maxListProblems {
		all[maxListProblems] = fault.Input("%s has more problems than these", l.file).Fix("check that it is a list of hosts")
	}
	return errors.Join(all...)
}

func (l *List) notef(format string, args ...any) {
	l.Notes = append(l.Notes, fmt.Sprintf(format, args...))
}

func (l *List) addRows(rows []*row) {
	var onlyIPv6 []*row
	skipped, mentions := 0, 0
	for _, r := range rows {
		address, _ := netip.ParseAddr(narrow(r.address, 0, 0))
		switch {
		case r.port == "" && r.isLocal():
			skipped++
		case r.isLocal():
			l.problem(r.line, "other hosts cannot reach a loopback address").Fix("put the host's own name or address first, as in: node01 127.0.0.1:2201")
		case address.Is6():
			onlyIPv6 = append(onlyIPv6, r)
		case l.check(r):
			// A host may be listed once for each role.
			if mentions += rangeSize(r.host()); mentions <= len(content.Roles)*MaxHosts {
				l.add(r)
			}
			if mentions > len(content.Roles)*MaxHosts || len(l.Hosts) > MaxHosts {
				l.problem(r.line, "the list has more than %d hosts", MaxHosts).Fix("keep only the cluster's hosts, and check the ranges")
				return
			}
		}
	}
	for _, r := range onlyIPv6 {
		if skipped++; l.known[strings.ToLower(r.name)] == nil {
			l.problem(r.line, "%s has only an IPv6 address, and Hadoop needs IPv4", r.host()).Fix("give its IPv4 address, or remove the line")
		}
	}
	if skipped > 0 {
		l.notef("Lines passed over as loopback or IPv6: %d.", skipped)
	}
	if len(l.Hosts)+len(l.problems) == 0 {
		l.problem(1, "the list names no host, apart from loopback").Fix("write one name or address a line; for this machine alone, use 'ferry-install apply --local'")
	}
}

// add takes a row's hosts. One that is listed again in the same way gains the row's roles.
func (l *List) add(r *row) {
	roles := inUsualOrder(r.roles)
	for i, name := range expand(r.host()) {
		host := &ListedHost{Name: name, Address: narrow(r.address, i, i), Roles: roles, row: r, index: i}
		nameKey, addressKey := strings.ToLower(name), strings.ToLower(cmp.Or(host.Address, name))
		switch earlier := cmp.Or(l.known[nameKey], l.known[addressKey]); {
		case earlier == nil:
			l.Hosts, l.known[nameKey], l.known[addressKey] = append(l.Hosts, host), host, host
		case strings.EqualFold(earlier.Name, name) && earlier.Address == host.Address && strings.EqualFold(earlier.login(), host.login()):
			earlier.Roles = inUsualOrder(slices.Concat(earlier.Roles, host.Roles))
		default:
			l.problem(r.line, "%s has the name or address of the host on line %d, but is listed in another way", name, earlier.row.line).Fix("keep one line for each machine")
			return
		}
	}
}

func (h *ListedHost) login() string { return narrow(h.row.login(), h.index, h.index) }
