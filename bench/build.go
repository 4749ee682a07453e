package main

import (
	"errors"
	"fmt"
	"strings"

	"ferry/fetch/pypi/uv"
)

const coursierVersion = "2.1.24"

var (
	pythonPackages = []string{"numpy==1.26.4", "pandas==2.2.3", "pyarrow==17.0.0", "scikit-learn==1.5.2", "requests==2.32.3"}
	mavenPackages  = []string{"org.apache.spark:spark-avro_2.12:3.5.7", "org.apache.spark:spark-sql-kafka-0-10_2.12:3.5.7", "io.delta:delta-spark_2.12:3.3.2"}
)

// coldBuild has each contender start with an empty cache, and end with one tar of the runtimes, wheels and jars.
func (b *bench) coldBuild() {
	m := b.mirror()
	manifest := b.target()
	for line := range strings.Lines(b.sh(`cat "$CACHE/tarballs/SHA256SUMS"`)) {
		fields := strings.Fields(line)
		manifest += fmt.Sprintf("[%s]\nurl = \"%s/dist/%s\"\nsha256 = %q\n", strings.TrimSuffix(fields[1], ".tar.gz"), m.address, fields[1], fields[0])
	}
	b.write("inputs/bundle.toml", `%s[python]
version = "3.11"
source = "system"
index = "%s/simple"
requirements = "requirements.txt"
[maven]
repositories = "%[2]s/maven"
packages = ["%s"]
`, manifest, m.address, strings.Join(mavenPackages, `", "`))
	b.write("inputs/requirements.txt", "%s\n", strings.Join(pythonPackages, "\n"))
	b.write("inputs/pom.xml", "%s", pom(mavenPackages...))
	b.write("inputs/settings.xml", "<settings><mirrors><mirror><id>bench</id><mirrorOf>*</mirrorOf><url>%s/maven</url></mirror></mirrors></settings>", m.address)
	tools := b.kept("uv-"+uv.Version, func(folder string) {
		b.sh("/usr/bin/python3 -m venv %[1]q; %[1]q/bin/pip install uv==%s", folder, uv.Version)
	})
	coursier := ""
	if b.wants("build-vs-uv-coursier") && !b.alone {
		coursier = b.kept("coursier-"+coursierVersion, func(folder string) {
			b.write("coursier.xml", "%s", pom("io.get-coursier:coursier-cli_2.13:"+coursierVersion))
			b.sh("mvn --batch-mode --quiet -f coursier.xml dependency:copy-dependencies -DoutputDirectory=%q -Dmdep.prependGroupId", folder)
		})
	}

	cold := func(script string) func() float64 {
		return func() float64 {
			for range 3 {
				b.sh("rm -rf cold; cp -r inputs cold")
				before := m.fetched.Load()
				seconds := b.timed(`cd cold; export PATH=%s/bin:$PATH MIRROR=%s COURSIER_JARS=%q PACKAGES=%q; %s`, tools, m.address, coursier, strings.Join(mavenPackages, " "), script)
				if m.fetched.Load() == before {
					b.sh("test $(stat -c %%s cold/out.tar) -gt $(cat $CACHE/tarballs/* | wc -c)")
					return seconds
				}
				progress("  that run filled the mirror, and does not count")
			}
			panic(failure{errors.New("the mirror does not fill")})
		}
	}
	all := b.race(b.runs,
		timing("ferry", "", cold(`FERRY_CACHE=$PWD/cache ferry-bundle build --key ../key -o out.tar`)),
		timing("by hand", "build-vs-by-hand", cold(`"$PEERS/by-hand.sh"`)),
		timing("uv and Coursier", "build-vs-uv-coursier", cold(`"$PEERS/uv-coursier.sh"`)),
	)
	b.compare("build-vs-by-hand", all, "by hand", "ferry")
	b.compare("build-vs-uv-coursier", all, "uv and Coursier", "ferry")
}

func pom(coordinates ...string) string {
	text := "<project><modelVersion>4.0.0</modelVersion><groupId>bench</groupId><artifactId>bench</artifactId><version>1</version><dependencies>"
	for _, coordinate := range coordinates {
		parts := strings.Split(coordinate, ":")
		text += fmt.Sprintf("<dependency><groupId>%s</groupId><artifactId>%s</artifactId><version>%s</version></dependency>", parts[0], parts[1], parts[2])
	}
	return text + "</dependencies></project>"
}
