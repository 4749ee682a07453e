package tomlfile

import (
	"regexp"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

var trailingZero = regexp.MustCompile(`^\d+\.\d*[1-9]0+$`)

// Ambiguous returns a warning for each bare number, such as 3.10, that Text takes as written and TOML does not.
func (f *File) Ambiguous() (warnings []error) {
	var parser unstable.Parser
	var visit func(*unstable.Node)
	visit = func(node *unstable.Node) {
		if written := string(node.Data); node.Kind == unstable.Float && trailingZero.MatchString(written) {
			warnings = append(warnings, f.errorAt(parser.Shape(node.Raw).Start.Line, "%s is taken as %[1]q, but without quotes other tools read the number %s",
				written, strings.TrimRight(written, "0")).Fix("write %q", written))
		}
		for children := node.Children(); children.Next(); {
			visit(children.Node())
		}
	}
	for parser.Reset(f.text); parser.NextExpression(); {
		visit(parser.Expression())
	}
	return warnings
}
