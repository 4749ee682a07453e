package machine

import (
	"slices"
	"testing"
)

func TestNamesInTheHostsFileAreFound(t *testing.T) {
	got := listedIn("192.0.2.1\tNode1.example.org. node1#old\r\n", []string{"node1", "node10", "node1.example.org", "node"})
	if want := []string{"node1", "node1.example.org"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
