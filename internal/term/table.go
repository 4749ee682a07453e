package term

import (
	"slices"
	"strings"

	"github.com/rivo/uniseg"
)

const (
	columnGap = 2
	// rowIndent marks the further lines of a row.
	rowIndent = 4
	// minTextWidth is the narrowest that a table's last column is wrapped to.
	minTextWidth = 16
)

// Table writes rows of results in aligned columns. No cell can pass for a further cell or row.
// What a terminal is too narrow for continues on the next line; nothing is left out.
func (u *UI) Table(rows [][]string) {
	if len(rows) > 0 {
		u.Verbatim(Tabulate(rows, u.results.width()))
	}
}

// Tabulate lays out a table as Table does.
func Tabulate(rows [][]string, width int) string {
	cells := make([][]string, len(rows))
	var columns [][]int // the widths of each column's cells
	for r, row := range rows {
		for c, cell := range row {
			if c == len(columns) {
				columns = append(columns, nil)
			}
			cells[r] = append(cells[r], OneLine(cell))
			columns[c] = append(columns[c], uniseg.StringWidth(cells[r][c]))
		}
	}
	starts := columnStarts(columns, width, 100)
	if !slices.IsSorted(starts) {
		starts = columnStarts(columns, width, 90) // a few long cells need not break every row
	}
	lines := make([]string, len(rows))
	for r, row := range cells {
		lines[r] = layOutRow(row, starts, width)
	}
	return strings.Join(lines, "\n")
}

// columnStarts places each column after the one before it, or else at the start of a further line.
// It makes room for that percentage of each column's cells.
func columnStarts(columns [][]int, width, percent int) []int {
	var widths []int
	for _, cells := range columns {
		widths = append(widths, slices.Sorted(slices.Values(cells))[(len(cells)*percent+99)/100-1])
	}
	starts := make([]int, len(widths))
	for c := 1; c < len(widths); c++ {
		need := widths[c]
		if c == len(widths)-1 {
			need = min(need, minTextWidth)
		}
		if starts[c] = starts[c-1] + widths[c-1] + columnGap; starts[c]+need > width {
			starts[c] = rowIndent
		}
	}
	return starts
}

func layOutRow(row []string, starts []int, width int) string {
	var lines []string
	line := ""
	endLine := func() {
		if strings.TrimSpace(line) != "" {
			lines = append(lines, strings.TrimRight(line, " "))
		}
		line = ""
	}
	for c, cell := range row {
		start := starts[c]
		if start+uniseg.StringWidth(cell) > width && start+widestWord(cell) > width {
			start = min(start, rowIndent)
		}
		if c > 0 && start < uniseg.StringWidth(line)+columnGap && line != "" {
			endLine()
		}
		line = Fill(line+strings.Repeat(" ", start-uniseg.StringWidth(line))+cell, width, start)
	}
	endLine()
	return strings.Join(lines, "\n")
}

func widestWord(text string) (widest int) {
	for _, w := range word.FindAllString(text, -1) {
		widest = max(widest, uniseg.StringWidth(strings.TrimSpace(w)))
	}
	return widest
}
