package main

import "testing"

func TestTheStoredSchemasAreCurrent(t *testing.T) {
	for _, s := range sources {
		if text, err := s.generate(); err != nil || string(text) != s.JSON {
			t.Errorf("%s is out of date (%v); run 'go generate ./schemas'", s.File(), err)
		}
	}
}
