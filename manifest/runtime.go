package manifest

import (
	"regexp"
	"slices"

	"ferry/internal/content"
	"ferry/internal/tomlfile"
)

// The places that a runtime can come from.
const (
	SourceApache     = "apache"
	SourceTemurin    = "temurin"
	SourceStandalone = "standalone"
	SourceConda      = "conda-forge"
	SourcePyPI       = "pypi"
	SourceMaven      = "maven"
	SourceFile       = "file"
	SourceURL        = "url"
)

// Runtime is a [jdk], [spark] or [hadoop] section, or the interpreter's part of [python].
type Runtime struct {
	Version tomlfile.Text `toml:"version" doc:"In quotes. Exact for Spark and Hadoop; for the JDK and Python also a series, such as 17 or 3.11."`
	// After Load, Source is never empty; File and URL show as SourceFile and SourceURL.
	Source      tomlfile.List `toml:"source" doc:"Where it comes from. Of a list, the first usable one is locked."`
	Mirror      tomlfile.List `toml:"mirror" doc:"Addresses that replace the publisher's, tried in order."`
	Keys        string        `toml:"keys" doc:"The address of the publisher's OpenPGP keys, for apache and temurin."`
	Fingerprint string        `toml:"fingerprint" doc:"The one OpenPGP key that may have signed, for apache and temurin."`
	Channel     string        `toml:"channel" doc:"The address of a mirror of conda-forge."`
	Release     tomlfile.Text `toml:"release" doc:"For Python from standalone: a tag such as 20260814, in place of the latest."`
	Scala       tomlfile.Text `toml:"scala" doc:"For Spark: 2.12 or 2.13."`
	File        tomlfile.List `toml:"file" doc:"In place of source: your own archive, or one for each architecture."`
	URL         tomlfile.List `toml:"url" doc:"In place of source: the address of your own archive, or one for each architecture."`
	SHA256      tomlfile.List `toml:"sha256" doc:"The digest of each url or file."`
}

// Section is a Runtime with its kind, which is also its name in the file.
type Section struct {
	Kind content.Kind
	*Runtime
}

// Runtimes returns the runtime sections that the manifest has, in the order of the lock.
func (m *Manifest) Runtimes() []Section {
	sections := []Section{{content.KindJDK, m.JDK}, {content.KindSpark, m.Spark}, {content.KindHadoop, m.Hadoop}}
	if m.Python != nil {
		sections = append(sections, Section{content.KindPython, &m.Python.Runtime})
	}
	return slices.DeleteFunc(sections, func(s Section) bool { return s.Runtime == nil })
}

// Key returns the full name of one of the section's keys, for tomlfile.File.Errorf.
func (s Section) Key(name string) string { return string(s.Kind) + "." + name }

// Publisher returns the source that is the runtime's own site.
func (s Section) Publisher() string { return runtimeRules[s.Kind].publisher }

var fullVersion = regexp.MustCompile(`^\d+\.\d+\.\d+(-preview\d*)?$`)

var runtimeRules = map[content.Kind]struct {
	// publisher and registry are the default sources, in that order.
	publisher, registry string
	version             *regexp.Regexp
	example             string
}{
	content.KindJDK:    {SourceTemurin, SourceConda, regexp.MustCompile(`^\d+(\.\d+){0,3}$`), `"17" or "17.0.12"`},
	content.KindSpark:  {SourceApache, SourcePyPI, fullVersion, `all three numbers, such as "3.5.7"`},
	content.KindHadoop: {SourceApache, SourceMaven, fullVersion, `all three numbers, such as "3.3.6"`},
	content.KindPython: {SourceStandalone, SourceConda, regexp.MustCompile(`^3\.\d+(\.\d+)?$`), `"3.11" or "3.11.9"`},
}

func (s Section) validate(m *Manifest) []error {
	ownArchive := len(s.File)+len(s.URL)+len(s.SHA256) > 0
	problems := s.validateVersion(m, ownArchive)
	if ownArchive {
		problems = append(problems, s.validateArchives(m)...)
	} else {
		problems = append(problems, s.validateSources(m)...)
	}
	if len(problems) == 0 {
		problems = s.validateOptions(m)
	}
	return problems
}

func (s Section) validateVersion(m *Manifest, optional bool) []error {
	rules := runtimeRules[s.Kind]
	if s.Kind == content.KindJDK {
		s.Version = tomlfile.Text(JavaVersion(string(s.Version)))
	}
	switch {
	case s.Version == "" && optional, rules.version.MatchString(string(s.Version)):
		return nil
	case s.Version == "":
		return []error{m.TOML.Errorf(s.Key("version"), "[%s] has no version", s.Kind).Fix("add a version: %s", rules.example)}
	}
	return []error{m.TOML.Errorf(s.Key("version"), "%.80q is not a %s version", s.Version, s.Kind).Fix("write %s", rules.example)}
}

func (s Section) validateSources(m *Manifest) []error {
	if len(s.Source) == 0 {
		s.Source = tomlfile.List{s.Publisher(), runtimeRules[s.Kind].registry}
	}
	return m.checkWords(s.Key("source"), "source", s.Source, s.knownSources())
}

func (s Section) knownSources() []string {
	known := []string{s.Publisher(), runtimeRules[s.Kind].registry}
	if s.Kind == content.KindPython {
		known = append(known, content.SourceSystem)
	}
	return known
}

func (s Section) validateArchives(m *Manifest) []error {
	var problems []error
	switch {
	case len(s.Source) > 0 || len(s.File) > 0 && len(s.URL) > 0:
		problems = append(problems, m.TOML.Errorf(s.Key("source"), "[%s] has more than one of source, file and url", s.Kind).Fix("keep one"))
	case len(s.SHA256) != len(s.URL)+len(s.File) && len(s.SHA256)+len(s.URL) > 0:
		problems = append(problems, m.TOML.Errorf(s.Key("url"), "[%s] needs one sha256 for each url", s.Kind).
			Fix(`write url = "https://..." and sha256 = "...", with the digest from the publisher's page`))
	}
	s.Source = tomlfile.List{SourceURL}
	for _, path := range s.File {
		s.Source[0] = SourceFile
		problems = append(problems, m.checkFile(s.Key("file"), path)...)
	}
	for _, address := range s.URL {
		problems = append(problems, m.checkURL(s.Key("url"), address)...)
	}
	for i := range s.SHA256 {
		problems = append(problems, m.checkSHA256(s.Key("sha256"), &s.SHA256[i])...)
	}
	return problems
}
