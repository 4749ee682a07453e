package hosts

import (
	"fmt"
	"regexp"
	"strconv"
)

// MaxHosts is the most hosts that one cluster.toml may list.
const MaxHosts = 5000

var numberRange = regexp.MustCompile(`^(.*)\[([0-9]{1,9})[-:]([0-9]{1,9})\](.*)$`)

// expand turns "node[08-10]" into node08, node09 and node10. A pattern with no range is itself;
// a falling or oversized range gives nothing.
func expand(pattern string) []string {
	var values []string
	for i := range rangeSize(pattern) {
		values = append(values, narrow(pattern, i, i))
	}
	return values
}

// rangeSize returns how many values expand gives.
func rangeSize(pattern string) int {
	parts := numberRange.FindStringSubmatch(pattern)
	if parts == nil {
		return 1
	}
	first, _ := strconv.Atoi(parts[2])
	last, _ := strconv.Atoi(parts[3])
	if last < first || last-first >= MaxHosts {
		return 0
	}
	return last - first + 1
}

// narrow returns the pattern for some of a pattern's values, counted from 0.
func narrow(pattern string, from, to int) string {
	parts := numberRange.FindStringSubmatch(pattern)
	if parts == nil {
		return pattern
	}
	first, _ := strconv.Atoi(parts[2])
	width := len(parts[2])
	if from == to {
		return fmt.Sprintf("%s%0*d%s", parts[1], width, first+from, parts[4])
	}
	return fmt.Sprintf("%s[%0*d-%0*d]%s", parts[1], width, first+from, width, first+to, parts[4])
}
