package term

import (
	"strings"
	"testing"
)

func TestRedactSecretsCoversResultsAndMessages(t *testing.T) {
	var output strings.Builder
	ui := New(&output, &output)
	ui.RedactSecrets("HIDDEN-1", "master")
	ui.Printf("HIDDEN-1")
	ui.Table([][]string{{"master", "HIDDEN-1"}})
	ui.Warnf("jdbc:x://db?pwd=%s", "HIDDEN-2")
	ui.Notef("%s", "HIDDEN-1")
	err := ui.JSON("HIDDEN-1")
	if text := output.String(); err != nil || strings.Contains(text, "HIDDEN") || strings.Count(text, "********") != 5 || !strings.Contains(text, "master") {
		t.Errorf("got %q and %v", text, err)
	}
}
