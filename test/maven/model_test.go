package maven_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ferry/fetch/fetchtest"
)

const (
	projectManifest  = "[maven]\nprojects = 'source/job'\n"
	releasesDisabled = "<releases><enabled>false</enabled></releases>"
)

// Each library in this project is reached through another part of the effective model.
func TestLockHasWhatMavenDownloads(t *testing.T) {
	f := newProjectFixture(t, projectManifest)
	// The parent is in a repository of the project's settings, and declares a repository by a property.
	f.publishLibrary(privateRepository, "parent:1", "<packaging>pom</packaging>",
		formatElement("properties", formatElement("server", f.serverURL)),
		"<repositories><repository><id>inherited</id><url>${server}/inherited</url></repository></repositories>")
	f.publishLibrary("inherited", "bom:1", "<packaging>pom</packaging>", formatElement("dependencyManagement", formatDependencies("managed:3")))
	f.publishLibrary("inherited", "managed:3")
	f.publishLibrary("mirror", "mirrored:2")
	f.publishLibrary("profile", "of-module:1")
	f.publishLibrary("profile", "shadowed:1")
	f.publishLibrary("inherited", "shadowed:1")
	f.publishLibrary("plugins", "core-extension:1")
	for repository, time := range map[string]string{"profile": "20240101000000", "inherited": "20250101000000"} {
		f.publishLibrary(repository, "nightly:1-SNAPSHOT")
		f.writeFile("repositories/"+repository+"/library/nightly/1-SNAPSHOT/maven-metadata.xml",
			"<metadata><versioning><snapshot/><lastUpdated>"+time+"</lastUpdated></versioning></metadata>")
	}
	settings := formatElement("settings",
		"<servers><server><id>private</id><username>builder</username><password>"+privatePassword+"</password></server></servers>",
		"<mirrors><mirror><id>mirror</id><mirrorOf>replaced</mirrorOf><url>"+f.serverURL+"/mirror</url></mirror></mirrors>",
		formatElement("profiles", formatProfile("site", formatElement("repositories", f.formatRepository(privateRepository)),
			"<pluginRepositories><pluginRepository><id>plugins</id><url>"+f.serverURL+"/plugins</url></pluginRepository></pluginRepositories>")),
		"<activeProfiles><activeProfile>site</activeProfile></activeProfiles>")
	f.writeFile("source/.mvn/settings.xml", settings)
	f.writeFile("source/.mvn/maven.config", "--settings\n../.mvn/settings.xml\n-Pselected\n")
	f.writeFile("source/.mvn/jvm.config", "-Dmirrored.version=2")
	f.writeFile("source/.mvn/extensions.xml", formatElement("extensions", formatElement("extension", formatKey("core-extension:1"))))
	f.writeFile("source/job/pom.xml", formatModule("job", formatElement("parent", formatKey("parent:1"), "<relativePath/>"), compileStep,
		formatElement("dependencyManagement", "<dependencies><dependency>"+formatKey("bom:1")+"<type>pom</type><scope>import</scope></dependency></dependencies>"),
		formatDependencies("managed", "shadowed:1", "mirrored:${mirrored.version}"),
		formatElement("repositories", "<repository><id>replaced</id><url>"+f.serverURL+"/rejecting</url></repository>", f.formatRepository("profile")),
		formatElement("profiles",
			formatProfile("selected", "<modules><module>../etl</module></modules>", formatDependencies("nightly:1-SNAPSHOT")),
			formatProfile("marked", "<activation><file><exists>marker</exists></file></activation>", formatElement("repositories", f.formatRepository(rejectingRepository))))))
	f.writeFile("source/etl/pom.xml", formatModule("etl", compileStep, formatDependencies("of-module:1"),
		formatElement("profiles", formatProfile("default", "<activation><activeByDefault>true</activeByDefault></activation>",
			formatElement("repositories", f.formatRepository(rejectingRepository, releasesDisabled), f.formatRepository("profile"))))))

	f.runBundle("lock").Expect(0, "the mirrors in source/.mvn/settings.xml")
	f.compareWithMaven("source/job")

	t.Run("each input makes the lock stale", func(t *testing.T) {
		f := *f
		f.t = t
		for _, name := range []string{"etl/pom.xml", "job/marker", ".mvn/settings.xml", ".mvn/maven.config", ".mvn/jvm.config", ".mvn/extensions.xml"} {
			file := filepath.Join(f.dir, "source", name)
			original, missing := os.ReadFile(file)
			write(t, file, string(original)+"\n")
			f.runBundle("lock", "--locked").Expect(2, "what changed: maven", filepath.Dir(name))
			write(t, file, string(original))
			if missing != nil {
				must(t, os.Remove(file))
			}
		}
		f.additionalVariables = []string{"MAVEN_ARGS=-P marked"}
		f.runBundle("lock", "--locked").Expect(2, "MAVEN_ARGS")
		f.additionalVariables = []string{"MAVEN_ARGS=-B -T2", "MAVEN_OPTS=-Xmx1g -server -Dhttps.proxyPort=1"}
		f.writeFile("source/.mvn/settings.xml", strings.Replace(settings, privatePassword, "${env.PASSWORD}", 1))
		f.runBundle("lock", "--locked").OK()
	})

	t.Run("build gets the credentials and runs no Java", func(t *testing.T) {
		f := *f
		f.t = t
		must(t, os.Remove(filepath.Join(f.cacheDirectory, "sha256", f.listLockedLibraries()["parent-1.pom"])))
		f.additionalVariables = []string{"JAVA_HOME=/nowhere", "PASSWORD=" + privatePassword}
		f.runBundle("keygen", "--out", "key", "--name", "builder@example.org").OK()
		f.runBundle("build", "--locked", "--key", "key", "-o", "bundle.tar").OK()
	})

	t.Run("a lock without the record stays valid", func(t *testing.T) {
		f := *f
		f.t = t
		lock := f.readLock()
		lock.MavenModel = nil
		text, err := lock.Encode()
		must(t, err)
		f.writeFile("bundle.lock", string(text))
		f.runBundle("build", "--locked", "--key", "key", "-o", "previous.tar").OK()
	})
}

// newScalaFixture bundles a Spark for Scala 2.12, and has a project whose dependency follows the property scala.
func newScalaFixture(t *testing.T, defaultScala, profileScala string) *projectFixture {
	f := newProjectFixture(t, "[spark]\nfile = 'spark.tar.gz'\n"+projectManifest)
	f.writeFile("spark.tar.gz", string(fetchtest.Tarball(t, map[string]string{
		"spark/bin/spark-submit": "", "spark/jars/spark-core_2.12-3.5.7.jar": "", "spark/jars/hadoop-client-api-3.3.4.jar": "", "spark/jars/hadoop-client-runtime-3.3.4.jar": "",
	})))
	for _, scala := range []string{"2.12", "2.13"} {
		f.publishLibrary("site", "tools-"+scala+":1", formatDependencies("base_"+scala+":1"))
		f.publishLibrary("site", "base_"+scala+":1")
	}
	f.writeFile("source/job/pom.xml", formatModule("job", compileStep, formatElement("properties", formatElement("scala", defaultScala)),
		formatDependencies("tools-${scala}:1"), formatElement("repositories", f.formatRepository("site")),
		formatElement("profiles", formatProfile("other", formatElement("properties", formatElement("scala", profileScala))))))
	return f
}

func TestScalaCheckRejectsWhatAProfileSelects(t *testing.T) {
	f := newScalaFixture(t, "2.12", "2.13")
	f.writeFile("source/job/.mvn/maven.config", "-Pother")
	f.runBundle("lock").Expect(2, "library:tools-2.13:1 -> library:base_2.13:1 is built for Scala 2.13")
}

func TestOnlyPropertiesThatSelectArtifactsMakeTheLockStale(t *testing.T) {
	f := newProjectFixture(t, projectManifest)
	f.publishLibrary("site", "parent:1", "<packaging>pom</packaging><properties><inherited>1</inherited></properties>", formatDependencies("base:${inherited}"))
	f.publishLibrary("site", "base:1")
	f.publishLibrary("site", "tools:1")
	f.writeFile("source/job/pom.xml", formatModule("job", formatElement("parent", formatKey("parent:1"), "<relativePath/>"),
		"<description>${env.USER}</description><properties><tools>${env.TOOLS}</tools></properties>",
		formatDependencies("tools:${tools}"), formatElement("repositories", f.formatRepository("site"))))
	formatSettings := func(properties string) string {
		return formatElement("settings", formatElement("profiles",
			formatProfile("user", "<activation><activeByDefault>true</activeByDefault></activation>", formatElement("properties", properties))))
	}
	f.writeFile("build-agent/settings.xml", formatSettings("<sonar.host.url>a</sonar.host.url>"))
	f.additionalVariables = []string{"TOOLS=1", "USER=first", "MAVEN_ARGS=-s " + filepath.Join(f.dir, "build-agent", "settings.xml")}
	f.runBundle("lock").OK()
	if text, _ := f.readLock().Encode(); strings.Contains(string(text), "build-agent") {
		t.Errorf("the lock has the path of a machine's settings:\n%s", text)
	}

	f.writeFile("home/.m2/settings.xml", formatSettings("<downloadSources>true</downloadSources><maven.compiler.source>8</maven.compiler.source>"))
	f.additionalVariables = []string{"TOOLS=1", "USER=second", "MAVEN_OPTS=-Xmx2g -Dlibrary.jansi.path=/tmp"}
	f.runBundle("lock", "--locked").OK()
	for _, variable := range []string{"TOOLS=2", "MAVEN_OPTS=-Dinherited=2", "MAVEN_ARGS=-DskipTests"} {
		f.additionalVariables = []string{"TOOLS=1", variable}
		name, _, _ := strings.Cut(variable, "=")
		f.runBundle("lock", "--locked").Expect(2, name)
	}
	f.additionalVariables = []string{"TOOLS=1"}
	f.writeFile("home/.m2/settings.xml", formatSettings("<inherited>2</inherited>"))
	f.runBundle("lock", "--locked").Expect(2, "settings.xml")
}
