package main

import (
	"fmt"
	"strings"
)

const (
	signed  = "--key key"
	trusted = "--trust allowed_signers"
)

// archives are the runtimes, each as NAME.tar.gz.
var archives = []string{"jdk", "spark", "hadoop"}

// demoBundle builds demo.tar, which holds a whole cluster. Its lock is kept, so only the first run resolves.
func (b *bench) demoBundle() {
	b.sh(`mkdir -p "$CACHE/demo"; sed "s/\"x86_64\"/\"$(uname -m)\"/" "%s/examples/demo/bundle.toml" >"$CACHE/demo/bundle.toml"
		ferry-bundle build -f "$CACHE/demo/bundle.toml" %s -o demo.tar`, b.root, signed)
}

// tarballs returns a folder with the demo's JDK, Spark and Hadoop, packed as their publishers pack them, and
// SHA256SUMS. Every contender can take those, whichever sites this machine can reach.
func (b *bench) tarballs() string {
	return b.kept("tarballs", func(folder string) {
		b.demoBundle()
		b.sh(`ferry-install apply --local --prefix "$PWD/demo" demo.tar %s --no-start
			for name in %s; do tar -C demo/current --dereference --owner 0 --group 0 -czf %q/$name.tar.gz $name; done
			rm -r demo demo.tar; cd %[3]q; sha256sum *.tar.gz >SHA256SUMS`, trusted, strings.Join(archives, " "), folder)
	})
}

// target is the head of a manifest for this machine and the lab's hosts.
func (b *bench) target() string {
	return fmt.Sprintf("[target]\narch = %q\nglibc = \"2.36\"\n", b.sh("uname -m"))
}

// stackBundle builds stack.tar from a folder of tarballs.
func (b *bench) stackBundle(tarballs string) {
	manifest := b.target()
	for _, name := range archives {
		manifest += fmt.Sprintf("[%s]\nfile = \"%s/%[1]s.tar.gz\"\n", name, tarballs)
	}
	b.write("stack.toml", "%s", manifest)
	b.sh("ferry-bundle build -f stack.toml %s -o stack.tar", signed)
}

// hollowTarballs have just the files by which Ferry knows each runtime. Hosts get all their configs, and no gigabytes.
func (b *bench) hollowTarballs() string {
	b.write("hollow/jdk/release", "JAVA_VERSION=\"17.0.15\"\n")
	b.write("hollow/spark/jars/spark-core_2.12-3.5.7.jar", "")
	b.write("hollow/spark/jars/hadoop-client-api-3.3.4.jar", "")
	b.write("hollow/hadoop/share/hadoop/common/hadoop-common-3.3.6.jar", "")
	b.sh(`cd hollow; install -D /usr/bin/true jdk/bin/java; for name in *; do tar -czf $name.tar.gz $name; done`)
	return b.dir + "/hollow"
}
