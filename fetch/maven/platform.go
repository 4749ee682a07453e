package maven

import (
	"strings"

	"deps.dev/util/maven"

	"ferry/internal/content"
)

// defaultJava is assumed when the bundle has no JDK.
const defaultJava = "17.0.0"

// platform is the host for which a POM's profiles are judged. It is never this machine.
type platform struct{ arch, java string }

func platformOf(arch string, jdk *content.Component) platform {
	p := platform{arch, defaultJava}
	if jdk != nil && strings.HasPrefix(jdk.Version, "8") {
		p.java = "1.8.0"
	} else if jdk != nil && jdk.Version != "" {
		p.java = jdk.Version
	}
	return p
}

func (p platform) os() maven.ActivationOS {
	return maven.ActivationOS{Name: "linux", Family: "unix", Arch: maven.String(strings.Replace(p.arch, content.ArchX86, "amd64", 1))}
}

// listMavenOptions returns the options that make Maven activate profiles as on the platform.
func (p platform) listMavenOptions() (options []string) {
	for _, name := range []string{"os.name", "os.arch", "java.version"} {
		options = append(options, "-D"+name+"="+p.properties()[name])
	}
	return options
}

// properties returns the JVM's own, and those that os-maven-plugin adds.
func (p platform) properties() properties {
	detected := strings.Replace(p.arch, content.ArchARM, "aarch_64", 1)
	return properties{
		"os.name": "Linux", "os.arch": string(p.os().Arch), "java.version": p.java,
		"os.detected.name": "linux", "os.detected.arch": detected, "os.detected.classifier": "linux-" + detected,
	}
}
