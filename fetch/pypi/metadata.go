package pypi

import (
	"slices"
	"strings"
)

// headers are a wheel's core metadata, by lower-case name. They are not read with net/mail, which
// refuses the control characters that licence texts have.
type headers map[string][]string

// withoutBody drops the description, which is most of the text.
func withoutBody(metadata string) string {
	head, _, _ := strings.Cut(strings.ReplaceAll(metadata, "\r\n", "\n"), "\n\n")
	return strings.Clone(head)
}

func parseHeaders(metadata string) headers {
	all, name := headers{}, ""
	for line := range strings.Lines(withoutBody(metadata)) {
		if values := all[name]; line[0] == ' ' || line[0] == '\t' {
			if len(values) > 0 && len(values[len(values)-1]) < maxFoldedLength {
				values[len(values)-1] += "\n" + strings.TrimSpace(line)
			}
			continue
		}
		key, value, _ := strings.Cut(line, ":")
		name = strings.ToLower(key)
		all[name] = append(all[name], strings.TrimSpace(value))
	}
	return all
}

// maxFoldedLength is where a header of several lines is cut off. Only prose is that long.
const maxFoldedLength = 4096

func (h headers) first(name string) string {
	if len(h[name]) == 0 {
		return ""
	}
	return h[name][0]
}

func (h headers) hasRequiredFields() bool { return h.first("name") != "" && h.first("version") != "" }

// isCompleteMetadata rejects an error page, and a metadata file that is truncated inside a header: uv would skip
// that release. Headers that are missing entirely are corrected from the wheel.
func isCompleteMetadata(text string) bool {
	parsed := parseHeaders(text)
	endsAfterHeader := strings.HasSuffix(text, "\n") || strings.Contains(strings.ReplaceAll(text, "\r", ""), "\n\n")
	return endsAfterHeader && parsed.first("metadata-version") != "" && parsed.hasRequiredFields()
}

// resolvesLike reports whether two sets of metadata lead a resolver to the same result.
func (h headers) resolvesLike(other headers) bool {
	return slices.Equal(h["requires-dist"], other["requires-dist"]) && slices.Equal(h["requires-python"], other["requires-python"])
}

// maxLicenseName tells the name of a licence from its text, which some packages put in the same field.
const maxLicenseName = 80

// license returns an SPDX expression if the package states one, or else the licence's name in its own words.
func (h headers) license() string {
	if expression := h.first("license-expression"); expression != "" {
		return expression
	}
	if name := h.first("license"); name != "" && name != "UNKNOWN" && len(name) <= maxLicenseName && !strings.Contains(name, "\n") {
		return name
	}
	var names []string
	for _, classifier := range h["classifier"] {
		if parts := strings.Split(classifier, " :: "); parts[0] == "License" && len(parts) > 1 && parts[len(parts)-1] != "OSI Approved" {
			names = append(names, parts[len(parts)-1])
		}
	}
	return strings.Join(names, ", ")
}
