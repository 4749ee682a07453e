package hosts

import (
	"regexp"
	"strings"

	"ferry/internal/content"
	"ferry/internal/textfile"
	"ferry/internal/tomlfile"
)

// listWord finds the words between separators and quotes. A comma within brackets stays, to be refused with its range.
var listWord = regexp.MustCompile(`(?:\[[^\]\s]*\]|[^\s\pZ,;、"'])+`)

func wordsOf(line string) []string { return listWord.FindAllString(withoutComment(line), -1) }

// freeRows reads lines in which a word's form tells what it is: a host, then its address or name, then roles.
func (l *List) freeRows(text string) (rows []*row) {
	// In "192.0.2.1 master" the word is a name if other lines, too, have a name after the address.
	namesFollow := false
	for _, line := range textfile.Lines(text) {
		if words := wordsOf(line); len(words) > 1 && isNumeric(words[0]) && rolesIn(words[1]) == nil && mayBeName(words[1]) {
			namesFollow = true
			break
		}
	}
	first := true
	for number, line := range textfile.Lines(text) {
		words := wordsOf(line)
		if len(words) == 0 || first && strings.HasPrefix(line, "sep=") { // as Excel names its separator
			continue
		}
		if first && isHeader(words) {
			l.checkSpacedHeader(number, words)
		} else if r := l.freeRow(number, words, namesFollow, !strings.ContainsAny(withoutComment(line), ",;")); r != nil {
			rows = append(rows, r)
		}
		first = false
	}
	return rows
}

// checkSpacedHeader refuses the headings that freeRow could misread, since it identifies a word by its form and not by its column.
func (l *List) checkSpacedHeader(line int, headings []string) {
	l.notef("Line %d is taken as a header.", line)
	for _, heading := range headings {
		if c := columnOf(heading); normalizeHeading(heading) != "" && (c == unknownColumn || c == auxiliaryColumn) {
			l.problem(line, "column %.80q is not the hosts' name, address or role", heading).
				Fix("delete the column, or separate the columns with commas or tabs")
		}
	}
}

// freeRow returns nil after a problem. Further names are aliases only on a line that /etc/hosts could have.
func (l *List) freeRow(number int, words []string, namesFollow, spaced bool) *row {
	r := &row{line: number}
	r.setHost(words[0])
	likeEtcHosts := spaced && r.address == words[0]
	for i, word := range words[1:] {
		user, host, port := splitLogin(word)
		switch roles := rolesIn(word); {
		case i == 0 && r.name == "" && (namesFollow && isName(word) || roles == nil && mayBeName(word)):
			r.name = word
		case roles != nil:
			r.roles = append(r.roles, roles...)
		case host != word && r.via == "":
			r.user, r.via, r.port = user, host, port
		case isNumeric(word) && r.address == "":
			r.address = word
		case likeEtcHosts && isAlias(word, r.name):
			r.aliases = append(r.aliases, word)
		default:
			l.unknownRole(number, host)
			return nil
		}
	}
	return r
}

func isName(word string) bool { return hostName.MatchString(word) && !isNumeric(word) }

// isAlias tells a further name of a host from a second address and a mistyped role.
func isAlias(word, name string) bool {
	return isName(word) && (strings.HasPrefix(name, word) || mayBeName(word))
}

// mayBeName tells a name, or a range of names, from an address, a login and a mistyped role.
func mayBeName(word string) bool {
	_, host, _ := splitLogin(word)
	return host == word && !isNumeric(word) && (strings.ContainsAny(word, "0123456789") || tomlfile.Suggest(word, content.Roles) == "")
}

func (l *List) unknownRole(line int, word string) {
	err := l.problem(line, "%.80q is not a role", word)
	if likely := tomlfile.Suggest(word, content.Roles); likely != "" {
		err.Fix("did you mean %q? Each line has one host, then its roles", likely)
	} else {
		err.Fix("write one host a line, as NAME or USER@NAME, then any of master, worker and edge; other columns need a header row")
	}
}

func withoutComment(text string) string {
	text, _, _ = strings.Cut(text, "#")
	return strings.TrimSpace(text)
}
