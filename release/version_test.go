package main

import (
	"testing"
	"time"
)

func TestPackageVersion(t *testing.T) {
	for description, want := range map[string]string{
		"v1.2.0":                          "1.2.0",
		"1.2":                             "1.2",
		"v1.2.0-rc.1":                     "1.2.0~rc.1",
		"v1.2.0-3-g0123456789ab":          "1.2.0+3.g0123456789ab",
		"v1.2.0-dirty":                    "1.2.0+dirty",
		"v1.2.0-rc-1-3-g0123456789-dirty": "1.2.0~rc.1+3.g0123456789.dirty",
		"012345678901":                    "0.0.0+20270102030405.012345678901",
		"abcdef012345-dirty":              "0.0.0+20270102030405.abcdef012345.dirty",
	} {
		if got := packageVersion(description, time.Date(2027, 1, 2, 3, 4, 5, 0, time.UTC)); got != want {
			t.Errorf("%s gives %s, want %s", description, got, want)
		}
	}
}
