package hosts

import (
	"cmp"
	"encoding/csv"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/width"

	"ferry/internal/content"
	"ferry/internal/tomlfile"
)

// maxTitleLines is how many lines may stand above a header.
const maxTitleLines = 5

// numberedRows matches a header whose first column is "#" above a row number, which tells it from a comment.
var numberedRows = regexp.MustCompile(`^#[,;\t].*\n[0-9]+[,;\t]`)

func newTable(text string, separator rune) *csv.Reader {
	table := csv.NewReader(strings.NewReader(text))
	table.Comma, table.FieldsPerRecord, table.LazyQuotes, table.TrimLeadingSpace = separator, -1, true, separator != '\t'
	return table
}

// header is the row of headings in a text.
type header struct {
	cells     []string
	line      int
	separator rune
	// isFullWidth says that the separators, or some of them, are full-width characters.
	isFullWidth bool
}

// splitHeader returns each way to read a line as at least two cells.
func splitHeader(number int, line string) (candidates []*header) {
	for i, text := range []string{line, width.Fold.String(line)} {
		for _, separator := range "\t;," {
			if cells, _ := newTable(text, separator).Read(); len(cells) > 1 {
				candidates = append(candidates, &header{cells, number, separator, i > 0})
			}
		}
	}
	return candidates
}

// findHeader returns the line with the most headings that init reads, or nil.
// If no heading is recognised, a row of words directly above the first address is the header.
func findHeader(lines []string) (best *header) {
	var previous []*header
	above := 0
	for i, line := range lines {
		if withoutComment(line) == "" && !numberedRows.MatchString(strings.Join(lines[i:min(i+2, len(lines))], "\n")) {
			continue
		}
		if ipv4Address.MatchString(line) && best == nil && len(previous) > 0 && isUnrecognisedHeader(previous[0].cells) {
			return previous[0]
		}
		previous = splitHeader(i+1, strings.TrimSpace(line))
		for _, candidate := range previous {
			// A later line must have several headings, since "server" alone may be a host.
			if isHeader(candidate.cells) && (best == nil || countUsedHeadings(candidate.cells) > max(1, countUsedHeadings(best.cells))) {
				best = candidate
			}
		}
		if above++; above > maxTitleLines {
			break
		}
	}
	return best
}

func isUnrecognisedHeader(cells []string) bool {
	return len(filledIn(cells)) > 1 && !slices.ContainsFunc(cells, func(cell string) bool {
		return rolesInCell(cell) != nil || strings.ContainsAny(cell, "0123456789@#")
	})
}

// tableRows reads a list that a spreadsheet saved with a header row, whose columns may come in any order.
func (l *List) tableRows(text string) (rows []*row, isTable bool) {
	lines := strings.Split(text, "\n")
	h := findHeader(lines)
	if h == nil {
		return nil, false
	}
	if h.separator == '\t' { // the header was found without the tabs of its first, empty cells
		h.cells = append(make([]string, len(lines[h.line-1])-len(strings.TrimLeft(lines[h.line-1], "\t"))), h.cells...)
	}
	t := &table{line: h.line}
	var groups []string
	if h.line > 1 {
		groups, _ = newTable(lines[h.line-2], h.separator).Read()
	}
	for i, cell := range h.cells {
		heading := withoutComment(width.Fold.String(cell))
		// In a header of two rows, "IP" may be below "BMC". The first cell of the upper row is a title.
		if i > 0 && i < len(groups) && columnOf(heading) == addressColumn && columnOf(groups[i]) == auxiliaryColumn && !strings.HasPrefix(groups[0], "#") {
			heading = groups[i] + " " + heading
		}
		t.headings, t.columns = append(t.headings, heading), append(t.columns, columnOf(heading))
	}
	l.notef("Line %d is taken as a header, and the hosts as following it.", h.line)
	l.readRecords(t, h, strings.Join(lines[h.line:], "\n"))
	rowProblemCount := len(l.problems)
	if l.checkColumns(t); len(l.problems) > rowProblemCount {
		return nil, true
	}
	for _, r := range t.records {
		rows = append(rows, r.row)
	}
	return rows, true
}

func (l *List) readRecords(t *table, h *header, body string) {
	// Between ASCII separators, a full-width comma is a part of its cell.
	if h.isFullWidth {
		body = width.Fold.String(body)
	}
	reader := newTable(body, h.separator)
	for reader.Comment = '#'; ; {
		cells, err := reader.Read()
		if err != nil { // with lazy quotes, only the end
			return
		}
		line, _ := reader.FieldPos(0)
		if slices.Equal(cells, h.cells) { // repeated above a further group of hosts
			continue
		}
		if folded := width.Fold.String(cells[0]); len(cells) == 1 && folded != cells[0] {
			cells = strings.Split(folded, string(h.separator))
		}
		if h.separator == '\t' {
			cells = l.realigned(h.line+line, h.cells, cells)
		}
		if r := l.tableRow(h.line+line, t, cells); r != nil {
			t.records = append(t.records, *r)
		}
	}
}

// realigned moves a row's cells under their headings, where the header has further tabs that line it up for the eye.
// A spreadsheet's column without a heading looks the same, but its rows fill every other column or end in an empty cell.
// It returns nil after a problem.
func (l *List) realigned(line int, header, cells []string) []string {
	headed, written := filledIn(header), filledIn(cells)
	stray := slices.IndexFunc(written, func(at int) bool { return !slices.Contains(headed, at) })
	switch {
	case stray < 0 || len(headed) == 0 || headed[len(headed)-1] == len(headed)-1:
		return cells
	case cells[len(cells)-1] == "" || !slices.ContainsFunc(headed, func(at int) bool { return !slices.Contains(written, at) }):
		return cells
	case len(written) != len(headed):
		l.problem(line, "the tabs leave %.80q under no heading", cells[written[stray]]).Fix("fill in every column, or put one tab between each two")
		return nil
	}
	moved := make([]string, len(header))
	for i, at := range written {
		moved[headed[i]] = cells[at]
	}
	return moved
}

// filledIn returns the places of the cells that hold more than a comment.
func filledIn(cells []string) (places []int) {
	for i, cell := range cells {
		if withoutComment(cell) != "" {
			places = append(places, i)
		}
	}
	return places
}

// tableRow returns nil for an empty row, and after a problem.
func (l *List) tableRow(line int, t *table, cells []string) *record {
	r := &record{row: &row{line: line}}
	for i, written := range cells {
		// Cells past the header are further roles, as in "node01,master,edge".
		c, cell := rolesColumn, withoutComment(width.Fold.String(written))
		if i < len(t.columns) {
			c = t.columns[i]
		}
		r.cells = append(r.cells, cell)
		previousAddress := r.address
		switch {
		case cell == "" || !c.isUsed():
		case c == nameColumn:
			r.setHost(cell)
		case c == addressColumn:
			user, host, port := splitLogin(cell)
			r.user, r.address, r.port = cmp.Or(user, r.user), host, cmp.Or(port, r.port)
		case c == userColumn:
			r.user = cell
		case c == portColumn:
			r.port = cell
		default:
			for _, word := range wordsOf(cell) {
				if !isRole(word) {
					l.reportUnknownRoleInColumn(line, word, t, i)
					return nil
				}
				r.roles = append(r.roles, rolesIn(word)...)
			}
		}
		// checkColumns reports two address columns, once for all rows.
		if previousAddress != "" && previousAddress != r.address && (c == nameColumn || i == slices.Index(t.columns, addressColumn)) {
			l.problem(line, "the row has two addresses, %.80q and %.80q", previousAddress, r.address).
				Fix("write the host's name in column %s", t.describeColumn(slices.Index(t.columns, nameColumn)))
			return nil
		}
		if c.isUsed() && strings.Contains(written, "#") {
			break // the rest is a comment
		}
	}
	if len(filledIn(r.cells)) == 0 {
		return nil
	}
	return r
}

func (l *List) reportUnknownRoleInColumn(line int, word string, t *table, index int) {
	if index >= len(t.columns) {
		l.unknownRole(line, word)
		return
	}
	l.problem(line, "%.80q in column %s is not a role", word, t.describeColumn(index)).Fix("%s", tomlfile.Hint(word, content.Roles))
}
