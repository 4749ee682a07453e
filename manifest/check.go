package manifest

import (
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"ferry/internal/tomlfile"
)

var sha256Hex = regexp.MustCompile(`^[0-9a-f]{64}$`)

// checkWords lower-cases words in place and reports those that are not known.
func (m *Manifest) checkWords(key, noun string, words, known []string) []error {
	var problems []error
	for i, word := range words {
		words[i] = tomlfile.Word(word)
		if !slices.Contains(known, words[i]) {
			problems = append(problems, m.TOML.Errorf(key, "unknown %s %.80q", noun, word).Fix("%s", tomlfile.Hint(word, known)))
		}
	}
	return problems
}

const maxNameSize = 200

// checkName accepts what can be a file's name.
func (m *Manifest) checkName(key, name string) []error {
	unfit := func(r rune) bool { return r == '/' || r == '\\' || !unicode.IsGraphic(r) }
	if strings.Trim(name, ". ") != "" && len(name) <= maxNameSize && !strings.ContainsFunc(name, unfit) {
		return nil
	}
	field := key[strings.LastIndex(key, ".")+1:]
	return []error{m.TOML.Errorf(key, "%s %.80q cannot be used as a file's name", field, name).
		Fix("set %s to text of at most %d bytes, with no slashes or control characters", field, maxNameSize)}
}

// checkURL accepts an empty address. It never repeats one, since it may hold a password.
func (m *Manifest) checkURL(key, address string) []error {
	parsed, err := url.Parse(address)
	if address == "" || err == nil && parsed.Host != "" && (parsed.Scheme == "https" || parsed.Scheme == "http") {
		return nil
	}
	return []error{m.TOML.Errorf(key, "%s is not a web address", key).
		Fix("start it with https://, and percent-encode special characters in a login, as %%40 for @")}
}

// checkBaseURL is checkURL for an address that paths are added to. With a query it could never
// work, and messages would show the token that the query holds.
func (m *Manifest) checkBaseURL(key, address string) []error {
	if problems := m.checkURL(key, address); problems != nil || !strings.ContainsAny(address, "?#") {
		return problems
	}
	return []error{m.TOML.Errorf(key, "%s cannot have a ? or # part, since paths are added to it", key).
		Fix("end the address before it, and put a login or token in ~/.netrc")}
}

// checkSHA256 brings a digest to lower-case hex in place.
func (m *Manifest) checkSHA256(key string, digest *string) []error {
	*digest = strings.TrimPrefix(tomlfile.Word(*digest), "sha256:")
	if sha256Hex.MatchString(*digest) {
		return nil
	}
	return []error{m.TOML.Errorf(key, "sha256 must be 64 hexadecimal digits").
		Fix("copy it from the publisher's page, or from sha256sum (Get-FileHash on Windows)")}
}

// checkFile reports a path that names no regular file.
func (m *Manifest) checkFile(key, path string) []error {
	info, err := os.Stat(m.TOML.Path(path))
	if err != nil {
		return []error{m.TOML.Errorf(key, "%w", err).Fix("check the path, which is relative to %s", m.TOML.Name)}
	}
	if !info.Mode().IsRegular() {
		return []error{m.TOML.Errorf(key, "%s is not a regular file", path).Fix("pack a folder into an archive, and name that")}
	}
	return nil
}
