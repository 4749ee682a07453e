package tomlfile

import (
	"bytes"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2/unstable"
)

// line returns where a key, or else its nearest table, stands; 0 if neither does.
func (f *File) line(key string) int {
	if f.lines == nil {
		f.lines = indexLines(f.text)
	}
	for key = strings.ToLower(key); key != ""; key = key[:max(strings.LastIndex(key, "."), 0)] {
		if line, ok := f.lines[key]; ok {
			return line
		}
	}
	return 0
}

// characterAt returns what stands at a line and a byte in it, both counted from 1.
func (f *File) characterAt(line, column int) rune {
	rest := f.text
	for range line - 1 {
		_, rest, _ = bytes.Cut(rest, []byte("\n"))
	}
	r, _ := utf8.DecodeRune(rest[min(max(column-1, 0), len(rest)):])
	return r
}

func indexLines(text []byte) map[string]int {
	lines := map[string]int{}
	entries := map[string]int{} // how many [[tables]] of each name have begun
	table, line, counted := "", 1, 0
	var parser unstable.Parser
	parser.Reset(text)
	for parser.NextExpression() {
		node := parser.Expression()
		path := ""
		if node.Kind == unstable.KeyValue {
			path = table
		}
		for parts := node.Key(); parts.Next(); {
			offset := int(parts.Node().Raw.Offset)
			line += bytes.Count(text[counted:offset], []byte("\n"))
			counted = offset
			path = strings.TrimPrefix(path+"."+strings.ToLower(string(parts.Node().Data)), ".")
			if _, seen := lines[path]; !seen {
				lines[path] = line
			}
			if node.Kind == unstable.ArrayTable && parts.IsLast() {
				entries[path]++
			}
			if n := entries[path]; n > 0 {
				path += "." + strconv.Itoa(n-1)
			}
		}
		lines[path] = line
		if node.Kind != unstable.KeyValue {
			table = path
		}
	}
	return lines
}
