//go:build !matrix

package guides

import "strings"

// leftToMatrix spares make test the rehearsal of a whole stack, which repeats the local install of TestReadme.
func leftToMatrix(s step) bool { return strings.HasPrefix(s.text, "ferry-bundle rehearse ") }
