package main

import (
	"ferry/internal/cli"
	"ferry/schemas"
)

var schemaCommand = cli.Schema("ferry-bundle", schemas.Bundle)
