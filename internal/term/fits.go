package term

import (
	"strings"

	"github.com/rivo/uniseg"
)

// Fits reports whether Table can give each row a single line. In a pipe it always can.
func (u *UI) Fits(rows [][]string) bool {
	width := u.results.width()
	if width == unlimited {
		return true
	}
	for line := range strings.SplitSeq(Tabulate(rows, unlimited), "\n") {
		if uniseg.StringWidth(line) > width {
			return false
		}
	}
	return true
}
