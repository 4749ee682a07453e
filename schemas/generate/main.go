// Command generate writes the schemas into the current folder, from the types that Ferry decodes its files into.
package main

import (
	"log"
	"os"

	"ferry/hosts"
	"ferry/manifest"
	"ferry/schemas"
)

type source struct {
	schemas.Schema
	document any
	choices  map[string][]string
}

var sources = []source{
	{schemas.Bundle, manifest.Manifest{}, manifest.Choices()},
	{schemas.Cluster, hosts.Document{}, hosts.Choices()},
}

func main() {
	for _, s := range sources {
		text, err := s.generate()
		if err == nil {
			err = os.WriteFile(s.File(), text, 0o644)
		}
		if err != nil {
			log.Fatal(err)
		}
	}
}
