package hosts

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

var ipv4Address = regexp.MustCompile(`(^|[^0-9.])([0-9]{1,3}\.){3}[0-9\[]`)

// table is a host list with a header row. Headings and cells are trimmed, and have no full-width forms.
type table struct {
	line     int
	headings []string
	columns  []column
	records  []record
}

// record is a row of a table, with the cells of the columns that init does not read.
type record struct {
	*row
	cells []string
}

// describeColumn returns the heading for a message. Cells are never quoted, since they may be passwords.
func (t *table) describeColumn(index int) string {
	if t.headings[index] == "" {
		return fmt.Sprintf("%d (no heading)", index+1)
	}
	return fmt.Sprintf("%d (%.80q)", index+1, strings.ToValidUTF8(t.headings[index], "?"))
}

func (r record) getCell(index int) string {
	if index < len(r.cells) {
		return r.cells[index]
	}
	return ""
}

// listValues returns the non-empty cells of a column.
func (t *table) listValues(index int) (values []string) {
	for _, r := range t.records {
		if cell := r.getCell(index); cell != "" {
			values = append(values, cell)
		}
	}
	return values
}

// checkColumns reports each column that makes the names, addresses or roles ambiguous, and notes the skipped ones.
func (l *List) checkColumns(t *table) {
	var skipped []string
	address := slices.Index(t.columns, addressColumn)
	identifiesHosts := address >= 0 || slices.Contains(t.columns, nameColumn)
	if !identifiesHosts {
		l.problem(t.line, "the header has no name column and no address column").Fix(`name a column "hostname" or "address"`)
	}
	for i, c := range t.columns {
		first := slices.Index(t.columns, c)
		hasAddresses := c == unknownColumn && slices.ContainsFunc(t.listValues(i), ipv4Address.MatchString)
		switch {
		case c == addressColumn && i != address, hasAddresses && address >= 0:
			l.problem(t.line, "columns %s and %s may both contain the hosts' addresses", t.describeColumn(min(i, address)), t.describeColumn(max(i, address))).
				Fix(`name the column of the cluster's network "address", and delete the other`)
		case c.isUsed() && c != rolesColumn && i != first:
			l.problem(t.line, "columns %s and %s mean the same", t.describeColumn(first), t.describeColumn(i)).Fix("delete one")
		case c.isUsed():
		case hasAddresses:
			l.reportUnreadColumn(t, i, "addresses", `"address"`)
		case t.mayContainNames(i) && t.mayContainRoles(i):
			l.reportUnreadColumn(t, i, "host names or roles", `"hostname" or "role"`)
		case t.mayContainNames(i):
			l.reportUnreadColumn(t, i, "host names", `"hostname"`)
		case t.mayContainRoles(i):
			l.reportUnreadColumn(t, i, "roles", `"role"`)
		case c == auxiliaryColumn && !identifiesHosts:
			l.problem(t.line, "column %s is never used as the hosts' address", t.describeColumn(i)).
				Fix(`name the column "address" only if the cluster runs on that network`)
		case t.headings[i] != "":
			skipped = append(skipped, strings.ToValidUTF8(t.headings[i], "?"))
		}
	}
	if skipped != nil {
		l.notef("Columns passed over: %.200s.", strings.Join(skipped, ", "))
	}
}

func (l *List) reportUnreadColumn(t *table, index int, contents, heading string) {
	l.problem(t.line, "column %s may contain %s, but init does not read a column with that heading", t.describeColumn(index), contents).
		Fix("name the column %s if it does; otherwise delete it", heading)
}

// mayContainNames reports whether an unread column could supply the names that the table does not have.
func (t *table) mayContainNames(index int) bool {
	if t.columns[index] == descriptiveColumn || slices.ContainsFunc(t.records, func(r record) bool { return r.name != "" }) {
		return false
	}
	values := t.listValues(index)
	isConstant := len(values) > 1 && len(slices.Compact(slices.Clone(values))) == 1
	return !isConstant && slices.ContainsFunc(values, func(value string) bool {
		return isName(narrow(value, 0, 0)) && !startsWithDigit(value) && !isRole(value)
	})
}

// mayContainRoles reports whether skipping an unread column could lose a role that the list states.
func (t *table) mayContainRoles(index int) bool {
	isUnknown := t.columns[index] == unknownColumn
	for _, r := range t.records {
		cell := r.getCell(index)
		addsRole := slices.ContainsFunc(rolesInCell(cell), func(role string) bool { return !slices.Contains(r.roles, role) })
		if r.roles == nil && mentionsRole(cell) || isUnknown && addsRole {
			return true
		}
	}
	values, heading := t.listValues(index), t.headings[index]
	switch {
	case !isUnknown || len(values) == 0:
		return false
	case isRole(heading): // a column for each role, with a mark in the host's row
		return true
	case slices.ContainsFunc(t.records, func(r record) bool { return r.roles != nil }):
		return false
	case heading == "": // row numbers and labels such as rack1 often have no heading
		return slices.ContainsFunc(values, func(value string) bool { return !strings.ContainsFunc(value, unicode.IsDigit) })
	}
	// Any word may be a role in some language, and 0 and 1 may mark the master.
	isBoolean := len(t.records) > 1 && !slices.ContainsFunc(values, func(value string) bool { return value != "0" && value != "1" })
	return isBoolean || slices.ContainsFunc(values, func(value string) bool { return !startsWithDigit(value) })
}

func startsWithDigit(text string) bool { return strings.IndexFunc(text, unicode.IsDigit) == 0 }
