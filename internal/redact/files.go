package redact

import (
	"encoding/xml"
	"html"
	"regexp"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/google/shlex"
)

// settingsFormat is the syntax of one type of settings file. The groups of entry are a name and its encoded value.
type settingsFormat struct {
	suffix         string
	entry          *regexp.Regexp
	decode, encode func(string) string
}

var settingsFormats = []settingsFormat{
	{".xml", regexp.MustCompile(`<name>\s*([^<]*?)\s*</name>\s*<value>((?s:.*?))</value>`), html.UnescapeString, escapeXML},
	{"-env.sh", regexp.MustCompile(`(?m)^[ \t]*(?:export[ \t]+)?(\w+)=((?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|\S)*)`), unquoteShell, shellescape.Quote},
	{
		"spark-defaults.conf", regexp.MustCompile(`(?m)^[ \t]*(spark\.(?:\\.|[^\s=:\\])*)[ \t=:]+((?:\\\r?\n|\\.|[^\r\n])*)`),
		strings.NewReplacer(`\\`, `\`, `\n`, "\n", `\r`, "\r", `\t`, "\t").Replace,
		strings.NewReplacer(`\`, `\\`, "\n", `\n`, "\r", `\r`, "\t", `\t`).Replace,
	},
}

func escapeXML(text string) string {
	var escaped strings.Builder
	_ = xml.EscapeText(&escaped, []byte(text)) // a Builder does not fail
	return escaped.String()
}

func unquoteShell(word string) string {
	if words, err := shlex.Split(word); err == nil && len(words) == 1 {
		return words[0]
	}
	return word
}

// File masks the text of the file at path. In a settings file it masks each value as Setting does, so the
// result does not depend on whether cluster.toml still has that value. Any other text is masked as by Text.
func File(path, text string, secrets ...string) string {
	return replaceInFile(path, text, secrets, maskAlways)
}

// FindInFile returns the secrets that File masks.
func FindInFile(path, text string) (secrets []string) {
	replaceInFile(path, text, nil, func(_, secret string) string {
		secrets = append(secrets, secret)
		return Mask
	})
	return secrets
}

func replaceInFile(path, text string, secrets []string, mask maskFunc) string {
	var masked strings.Builder
	done := 0
	for _, format := range settingsFormats {
		if !strings.HasSuffix(path, format.suffix) {
			continue
		}
		for _, match := range format.entry.FindAllStringSubmatchIndex(text, -1) {
			key, encoded := text[match[2]:match[3]], text[match[4]:match[5]]
			masked.WriteString(replace(text[done:match[4]], secrets, mask))
			value := format.decode(encoded)
			if spans := append(findInSetting(key, value), findLiterals(value, secrets)...); len(spans) > 0 {
				encoded = format.encode(replaceSpans(value, spans, func(part, secret string) string { return mask(key+" "+part, secret) }))
			}
			masked.WriteString(encoded)
			done = match[5]
		}
	}
	return masked.String() + replace(text[done:], secrets, mask)
}
