package main

import (
	"ferry/internal/cli"
	"ferry/schemas"
)

var schemaCommand = cli.Schema("ferry-install", schemas.Cluster)
