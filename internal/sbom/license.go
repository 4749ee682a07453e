package sbom

import (
	"regexp"
	"strings"
	"sync"

	cdx "github.com/CycloneDX/cyclonedx-go"
	"github.com/github/go-spdx/v2/spdxexp"
)

// spellings are the ways in which POMs, manifests and wheels write common licences. A name that does
// not say which BSD licence it means gets no SPDX identifier.
var spellings = sync.OnceValue(func() map[string]*regexp.Regexp {
	return map[string]*regexp.Regexp{
		"Apache-2.0":      spelling(`apache( software)?( licen[cs]e)?`+versionWord+`2(\.0)?`, `apache\.org/licenses/LICENSE-2\.0`),
		"MIT":             spelling(`MIT( licen[cs]e)?( \(MIT\))?`, registers+`MIT(-license)?`),
		"BSD-2-Clause":    spelling(`BSD[ -]2[ -]clause|2[ -]clause BSD`, registers+`BSD-2-Clause`),
		"BSD-3-Clause":    spelling(`BSD[ -]3[ -]clause|3[ -]clause BSD`, registers+`BSD-3-Clause`),
		"BSD License":     spelling(`BSD`, registers+`bsd-license`),
		"New BSD License": spelling(`(new|revised|modified) BSD`),
		"CDDL-1.0":        spelling(cddl + versionWord + `1\.0`),
		"CDDL-1.1":        spelling(cddl + versionWord + `1\.1`),
		"EDL 1.0":         spelling(`(EDL|eclipse distribution license)`+versionWord+`1\.0`, `eclipse\.org/org/documents/edl-v10`),
		"EPL-1.0":         spelling(`(EPL|eclipse public license)`+versionWord+`1\.0`, `eclipse\.org/legal/epl-v10`),
		"EPL-2.0":         spelling(`(EPL|eclipse public license)`+versionWord+`2\.0`, `eclipse\.org/legal/epl-(v20|2\.0)`),
		"MPL-1.1":         spelling(`(MPL|mozilla public license)` + versionWord + `1\.1`),
		"MPL-2.0":         spelling(`(MPL|mozilla public license)` + versionWord + `2\.0( \(MPL 2\.0\))?`),
	}
})

const (
	versionWord = `[ ,-]*(version |v\.? ?)?`
	registers   = `(opensource|spdx)\.org/licenses/`
	cddl        = `(CDDL|common development and distribution license( \(CDDL\))?)`
)

// spelling matches a licence's name or address, also with the quotes and attributes of a Bundle-License.
func spelling(name string, addresses ...string) *regexp.Regexp {
	forms := `(the )?(` + name + `)( licen[cs]e)?`
	for _, address := range addresses {
		forms += `|https?://(www\.)?` + address + `(\.txt|\.html|\.php|/)?`
	}
	return regexp.MustCompile(`(?i)^"?(` + forms + `)"?(; ?(link|description)=[^,]*)?$`)
}

// nameless matches what stands for a licence without naming it: nothing, or the file that has its text.
var nameless = regexp.MustCompile(`(?i)^((META-INF/)?(LICEN[CS]E|COPYING)(\.txt|\.md|\.rst)?)?$`)

// LicenseName returns a declared licence, under its SPDX identifier where that is beyond doubt. It is
// empty if the declaration names none, as when a POM lists its licences by address alone.
func LicenseName(declared string) string {
	var names []string
	// Doubled spaces give each OR its own, even beside another.
	for choice := range strings.SplitSeq(" "+strings.Join(strings.Fields(declared), "  ")+" ", " OR ") {
		name := strings.Join(strings.Fields(choice), " ")
		for usual, pattern := range spellings() {
			if pattern.MatchString(name) {
				name = usual
			}
		}
		if !nameless.MatchString(name) {
			names = append(names, name)
		}
	}
	return strings.Join(names, " OR ")
}

// licenseCache spares parsing the same few licences for thousands of files.
type licenseCache map[string]*cdx.Licenses

func (c licenseCache) of(declared string) *cdx.Licenses {
	licenses, known := c[declared]
	if known {
		return licenses
	}
	if name := LicenseName(declared); name != "" {
		licenses = &cdx.Licenses{{License: &cdx.License{Name: name}}}
		if valid, _ := spdxexp.ValidateLicenses([]string{name}); valid {
			licenses = &cdx.Licenses{{Expression: name}}
		}
	}
	c[declared] = licenses
	return licenses
}
