//go:build manpages

package main

func init() { program.Hidden = append(program.Hidden, program.ManPages) }
