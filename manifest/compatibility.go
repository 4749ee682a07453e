package manifest

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"ferry/internal/content"
)

// defaultSpark is what Ferry suggests where the user has not chosen.
const defaultSpark = "3.5.7"

// sparkLine is what one series of Spark runs on.
type sparkLine struct {
	series string
	// java lists major versions, and scala has Apache's default build first.
	java, scala []string
	// newestPython is empty where none is known to fail.
	oldestPython, newestPython string
	// goodPython and goodHadoop work with it on JDK 17.
	goodPython, goodHadoop string
}

// Past their newest Python, Spark 3.3 and 3.5 cannot pickle a job's functions, and 3.4 imports the removed typing.io.
var sparkLines = []sparkLine{
	{"3.3", []string{"8", "11", "17"}, []string{"2.12", "2.13"}, "3.7", "3.10", "3.10", "3.3.6"},
	{"3.4", []string{"8", "11", "17"}, []string{"2.12", "2.13"}, "3.7", "3.12", "3.11", "3.3.6"},
	{"3.5", []string{"8", "11", "17"}, []string{"2.12", "2.13"}, "3.8", "3.13", "3.11", "3.3.6"},
	{"4.0", []string{"17", "21"}, []string{"2.13"}, "3.9", "", "3.11", "3.4.1"},
	{"4.1", []string{"17", "21"}, []string{"2.13"}, "3.10", "", "3.11", "3.4.2"},
	{"4.2", []string{"17", "21", "25"}, []string{"2.13"}, "3.10", "", "3.11", "3.5.0"},
	{"4.3", []string{"17", "21", "25"}, []string{"2.13"}, "3.11", "", "3.11", "3.5.0"},
}

// hadoopLines gives the JDKs that Hadoop's daemons run on, from each series to the next.
var hadoopLines = []struct {
	series string
	java   []string
}{
	{"3.0", []string{"8"}},
	{"3.3", []string{"8", "11", "17"}},
	{"3.4", []string{"8", "11", "17", "21"}},
	{"3.5", []string{"17", "21"}},
}

// Stack is a combination of versions. An empty one is absent or not known yet.
type Stack struct{ JDK, Spark, Scala, Hadoop, Python string }

// Stack returns the versions that the manifest asks for.
func (m *Manifest) Stack() Stack {
	var release content.Release
	for _, s := range m.Runtimes() {
		release.Components = append(release.Components, content.Component{Kind: s.Kind, Version: string(s.Version), Scala: string(s.Scala)})
	}
	return StackOf(&release)
}

// StackOf returns the versions of a release.
func StackOf(release *content.Release) Stack {
	find := func(kind content.Kind) *content.Component { return cmp.Or(release.Find(kind), &content.Component{}) }
	spark := find(content.KindSpark)
	return Stack{find(content.KindJDK).Version, spark.Version, spark.Scala, find(content.KindHadoop).Version, find(content.KindPython).Version}
}

// DefaultScala returns the Scala version of a Spark release's main build.
func DefaultScala(spark string) string { return sparkLineOf(spark).scala[0] }

// sparkLineOf judges a Spark that the table lacks by the nearest one in it.
func sparkLineOf(version string) sparkLine {
	line := sparkLines[0]
	for _, later := range sparkLines {
		if CompareVersions(version, later.series) >= 0 {
			line = later
		}
	}
	return line
}

// CheckStack refuses versions that cannot work together, and names some that can.
func (m *Manifest) CheckStack(s Stack) error {
	var problems []error
	refuse := func(key, format string, args ...any) {
		problems = append(problems, m.TOML.Errorf(key, format, args...).Fix("this works: %s", s.nearestWorking()))
	}
	java, python, line := Series(s.JDK, 1), Series(s.Python, 2), sparkLineOf(s.Spark)
	switch {
	case s.Spark == "":
	case CompareVersions(s.Spark, line.series) < 0:
		refuse("spark.version", "Spark %s is older than %s, the first that Ferry installs", s.Spark, line.series)
	default:
		if java != "" && !slices.Contains(line.java, java) {
			refuse("jdk.version", "Spark %s runs on JDK %s, not on JDK %s", s.Spark, either(line.java), java)
		}
		if s.Scala != "" && !slices.Contains(line.scala, s.Scala) {
			refuse("spark.scala", "Spark %s is built for Scala %s, not %s", s.Spark, either(line.scala), s.Scala)
		}
		if python != "" && CompareVersions(python, line.oldestPython) < 0 {
			refuse("python.version", "Spark %s needs Python %s or newer, not %s", s.Spark, line.oldestPython, python)
		}
		if line.newestPython != "" && CompareVersions(python, line.newestPython) > 0 {
			refuse("python.version", "Spark %s needs Python %s or older, not %s", s.Spark, line.newestPython, python)
		}
	}
	switch javas := hadoopJavas(s.Hadoop); {
	case s.Hadoop == "":
	case javas == nil:
		refuse("hadoop.version", "Hadoop %s is older than %s, the first that Ferry installs", s.Hadoop, hadoopLines[0].series)
	case java != "" && !slices.Contains(javas, java):
		refuse("jdk.version", "Hadoop %s runs on JDK %s, not on JDK %s", s.Hadoop, either(javas), java)
	}
	return errors.Join(problems...)
}

func hadoopJavas(version string) (javas []string) {
	for _, line := range hadoopLines {
		if CompareVersions(version, line.series) >= 0 {
			javas = line.java
		}
	}
	return javas
}

// nearestWorking keeps the user's Spark and Hadoop where it can.
func (s Stack) nearestWorking() string {
	if CompareVersions(s.Spark, sparkLines[0].series) < 0 {
		s.Spark = defaultSpark
	}
	line := sparkLineOf(s.Spark)
	if !slices.Contains(hadoopJavas(s.Hadoop), "17") {
		s.Hadoop = line.goodHadoop
	}
	return fmt.Sprintf("Spark %s (Scala %s), Hadoop %s, JDK 17 and Python %s", s.Spark, line.scala[0], s.Hadoop, line.goodPython)
}

func either(choices []string) string {
	last := len(choices) - 1
	if last == 0 {
		return choices[0]
	}
	return strings.Join(choices[:last], ", ") + " or " + choices[last]
}
