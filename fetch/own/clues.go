package own

import (
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"ferry/internal/content"
	"ferry/internal/hostlibs"
	"ferry/manifest"
)

var expectations = map[content.Kind]string{
	content.KindJDK:    "name a .tar.gz or .zip of a Linux JDK, with bin/java and its release file",
	content.KindSpark:  "name a binary release with Hadoop's client, such as spark-3.5.7-bin-hadoop3.tgz",
	content.KindHadoop: "name a binary release, such as hadoop-3.3.6.tar.gz",
	content.KindPython: "name a .tar.gz or .zip of a relocatable Linux Python, with bin/python3 and its headers, such as python-build-standalone's install_only",
}

// clue is a member that a runtime must have, and that a census lists. Its pattern's first group is the folders above the runtime.
type clue struct {
	what    string
	pattern *regexp.Regexp
	read    func(into *findings, match []string, head []byte) error
}

func member(pattern string) *regexp.Regexp {
	return regexp.MustCompile(`^((?:[^/]+/)?)` + pattern + `$`)
}

var clues = map[content.Kind][]clue{
	content.KindJDK: {
		{"bin/java", member(`bin/java`), readArch},
		{"release", member(`release`), versionIn(`(?m)^JAVA_VERSION="([^"]+)"`, manifest.JavaVersion)},
	},
	content.KindSpark: {
		{"jars/spark-core_*.jar", member(`jars/spark-core_(2\.\d+)-(.+)\.jar`), func(into *findings, match []string, _ []byte) error {
			into.scala, into.version = match[2], match[3]
			return nil
		}},
		{"Hadoop's client in jars/", member(`jars/hadoop-(client-api|common)-.+\.jar`), nil},
	},
	content.KindHadoop: {
		{"share/hadoop/common/hadoop-common-*.jar", member(`share/hadoop/common/hadoop-common-(\d.*\d)\.jar`), func(into *findings, match []string, _ []byte) error {
			into.version, into.place.Skip = match[2], []string{"share/doc"}
			return nil
		}},
	},
	content.KindPython: {
		{"bin/python3.*", member(`bin/python3\.\d+`), readArch},
		{"include/python3.*/patchlevel.h", member(`include/python3\.\d+/patchlevel\.h`), versionIn(`PY_VERSION\s+"([\d.]+)`, strings.TrimSpace)},
	},
}

func versionIn(pattern string, normalize func(string) string) func(*findings, []string, []byte) error {
	version := regexp.MustCompile(pattern)
	return func(into *findings, member []string, head []byte) error {
		match := version.FindSubmatch(head)
		if match == nil {
			return fmt.Errorf("%s states no version", member[0])
		}
		into.version = normalize(string(match[1]))
		return nil
	}
}

func readArch(into *findings, _ []string, head []byte) error {
	const machineOffset = 18
	if len(head) >= machineOffset+2 && strings.HasPrefix(string(head), elf.ELFMAG) {
		machine := elf.Machine(binary.LittleEndian.Uint16(head[machineOffset:]))
		into.arch = hostlibs.Architectures[machine]
	}
	if into.arch == "" {
		return errors.New("its program is not for Linux on x86_64 or aarch64")
	}
	return nil
}
