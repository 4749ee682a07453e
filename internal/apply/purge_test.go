package apply

import (
	"testing"

	"ferry/internal/health"
)

func TestPurgeRequiresAReliableCountOfMissingBlocks(t *testing.T) {
	for name, test := range map[string]struct {
		hdfs      health.HDFS
		isRefused bool
	}{
		"healthy":        {health.HDFS{}, false},
		"missing blocks": {health.HDFS{MissingBlocks: 1}, true},
		"safe mode":      {health.HDFS{SafeMode: true}, true},
	} {
		if err := requireNoMissingBlocks(&test.hdfs, "node07"); (err != nil) != test.isRefused {
			t.Errorf("%s: got %v, expected a refusal: %t", name, err, test.isRefused)
		}
	}
}
