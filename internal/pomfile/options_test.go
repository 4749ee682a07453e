package pomfile

import (
	"fmt"
	"strings"
	"testing"
)

func TestParseOptionsNormalizesEveryForm(t *testing.T) {
	for arguments, expected := range map[string]string{
		"-s a.xml -sb.xml --settings c.xml --settings=d.xml": "[{-s a.xml} {-s b.xml} {-s c.xml} {-s d.xml}]",
		"-B -Px,y --show-version -D a=b -gs g.xml -pl core":  "[{-P x,y} {-D a=b} {-gs g.xml} {-pl core}]",
		"-T 4 --strict-checksums -ntp":                       "[]",
	} {
		if actual := fmt.Sprint(ParseOptions(strings.Fields(arguments))); actual != expected {
			t.Errorf("%s: expected %s, got %s", arguments, expected, actual)
		}
	}
}
