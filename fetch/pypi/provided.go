package pypi

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"ferry/fetch"
	"ferry/fetch/pypi/index"
	"ferry/internal/census"
	"ferry/internal/content"
	"ferry/internal/fault"
	"ferry/internal/unpack"
)

// sparkFacts is what a Spark archive says of itself.
type sparkFacts struct {
	Scala, Py4j string
	// Requires is pyspark's requires.txt.
	Requires string
}

var (
	scalaJar = regexp.MustCompile(`(?:^|/)jars/scala-library-(\d+\.\d+)\.`)
	py4jZip  = regexp.MustCompile(`(?:^|/)lib/py4j-([\d.]+)-src\.zip$`)
)

func readSpark(ctx context.Context, client *fetch.Client, spark *content.Component) (sparkFacts, error) {
	for _, archive := range spark.Artifacts {
		if archive.Place == nil {
			continue
		}
		found, err := client.Census(ctx, archive)
		if err != nil {
			return sparkFacts{}, err
		}
		var facts sparkFacts
		for file := range found.Files() {
			if unpack.Keeps(archive.Place, file.Path) {
				facts.note(file)
			}
		}
		if facts.Scala == "" || facts.Py4j == "" {
			return facts, fault.Failed("%s lacks Spark's jars or its Python part", archive.File).Fix("use Apache's binary tarball or the pyspark sdist")
		}
		return facts, nil
	}
	return sparkFacts{}, fault.Failed("the lock holds no archive of Spark").Fix("run 'ferry-bundle lock --upgrade spark'")
}

func (f *sparkFacts) note(file census.Landmark) {
	if match := scalaJar.FindStringSubmatch(file.Path); match != nil {
		f.Scala = match[1]
	}
	if match := py4jZip.FindStringSubmatch(file.Path); match != nil {
		f.Py4j = match[1]
	}
	if strings.HasSuffix(file.Path, "pyspark.egg-info/requires.txt") {
		f.Requires = string(file.Head)
	}
}

// provided returns pyspark and py4j as wheels that have only metadata, so that they constrain the
// solution and are never downloaded.
func (f sparkFacts) provided(sparkVersion string) map[string]*candidate {
	var extras strings.Builder
	marker := ""
	for line := range strings.Lines(f.Requires) {
		line = strings.TrimSpace(line)
		if section, isSection := strings.CutPrefix(line, "["); isSection {
			extra, condition, _ := strings.Cut(strings.TrimSuffix(section, "]"), ":")
			if marker = ""; extra == "" {
				continue
			}
			fmt.Fprintf(&extras, "Provides-Extra: %s\n", extra)
			if marker = fmt.Sprintf("extra == %q", extra); condition != "" {
				marker += " and (" + condition + ")"
			}
		} else if line != "" && marker != "" {
			fmt.Fprintf(&extras, "Requires-Dist: %s ; %s\n", line, marker)
		}
	}
	standIn := func(name, version, headers string) *candidate {
		return &candidate{
			File: index.File{Name: pureWheelName(name, version)}, project: name, version: version, provided: true,
			metadata: fmt.Sprintf("Metadata-Version: 2.1\nName: %s\nVersion: %s\n%s", name, version, headers),
		}
	}
	return map[string]*candidate{"pyspark": standIn("pyspark", pythonSpelling(sparkVersion), extras.String()), "py4j": standIn("py4j", f.Py4j, "")}
}

func pureWheelName(name, version string) string {
	return strings.ReplaceAll(name, "-", "_") + "-" + version + "-py3-none-any.whl"
}
