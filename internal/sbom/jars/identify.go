package jars

import (
	"bytes"
	"cmp"
	"context"
	"encoding/xml"
	"io"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html/charset"

	"ferry/internal/unpack"
)

// maxDescriptor bounds what is read of each file that describes a jar.
const maxDescriptor = 1 << 20

var (
	descriptor = regexp.MustCompile(`^META-INF/(maven/[^/]+/[^/]+/pom\.(properties|xml)|MANIFEST\.MF|LICENSE(\.txt|\.md)?)$`)
	// versioned splits a file name at the first hyphen that a version follows. "log4j-1.2-api" is a name.
	versioned     = regexp.MustCompile(`^(.+-\d[^-]*-[a-z][a-z0-9_.-]*?|.+?)-(\d+\.\d.*|\d+)$`)
	property      = regexp.MustCompile(`(?m)^(groupId|artifactId|version)[ \t]*=[ \t]*(\S+)`)
	bundleLicense = regexp.MustCompile(`(?m)^Bundle-License: *([^\r\n]+)`)
	apacheText    = regexp.MustCompile(`^\s*Apache License\s+Version 2\.0`)
	unfold        = strings.NewReplacer("\r\n ", "", "\n ", "")
)

// identify reads what Maven leaves in a jar: a folder for the jar's own project, and one for each
// library shaded into it. A jar that has none, or cannot be read, is known by its file name.
func identify(ctx context.Context, fileName string, blob io.ReaderAt, size int64) (self Library, shaded []Library) {
	projects := map[string]Library{}
	var inManifest, inText string
	_ = unpack.ZipFiles(ctx, blob, size, descriptor.MatchString, func(name string, body io.Reader) error {
		data, err := io.ReadAll(io.LimitReader(body, maxDescriptor))
		if err != nil {
			return err
		}
		switch folder, base := path.Split(name); base {
		case "pom.properties":
			projects[folder] = withCoordinates(projects[folder], string(data))
		case "pom.xml":
			projects[folder] = withLicenses(projects[folder], data)
		case "MANIFEST.MF":
			if match := bundleLicense.FindStringSubmatch(unfold.Replace(string(data))); match != nil {
				inManifest = match[1]
			}
		default:
			if apacheText.Match(data) {
				inText = "Apache-2.0"
			}
		}
		return nil
	})

	stem := strings.TrimSuffix(fileName, ".jar")
	for _, folder := range slices.Sorted(maps.Keys(projects)) {
		project := projects[folder]
		if project.Group == "" || project.Name == "" || project.Version == "" {
			continue
		}
		if classifier, own := project.namesFile(stem); own && self.Name == "" {
			self, self.Classifier = project, classifier
		} else {
			shaded = append(shaded, project)
		}
	}
	if self.Name == "" {
		self.Name = stem
		if match := versioned.FindStringSubmatch(stem); match != nil {
			self.Name, self.Version = match[1], match[2]
		}
	}
	self.License = cmp.Or(self.License, inManifest, inText)
	return self, shaded
}

// namesFile reports whether a jar, named without its extension, is this library's own.
func (l Library) namesFile(stem string) (classifier string, own bool) {
	if stem == l.Name || stem == l.Name+"-"+l.Version {
		return "", true
	}
	return strings.CutPrefix(stem, l.Name+"-"+l.Version+"-")
}

func withCoordinates(l Library, properties string) Library {
	fields := map[string]*string{"groupId": &l.Group, "artifactId": &l.Name, "version": &l.Version}
	for _, match := range property.FindAllStringSubmatch(properties, -1) {
		*fields[match[1]] = strings.Clone(match[2])
	}
	return l
}

func withLicenses(l Library, pom []byte) Library {
	var project struct {
		Names []string `xml:"licenses>license>name"`
	}
	decoder := xml.NewDecoder(bytes.NewReader(pom))
	decoder.CharsetReader = charset.NewReaderLabel
	if decoder.Decode(&project) == nil {
		l.License = strings.Join(strings.Fields(strings.Join(project.Names, " OR ")), " ")
	}
	return l
}
