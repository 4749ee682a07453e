package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"

	"ferry/fetch/pypi/indextest"
	"ferry/test/lab"
)

// breadthOfBytes uses a sparse file, so that only the outputs take room.
func (b *bench) breadthOfBytes() {
	for _, gib := range []int{1, 10} {
		b.sh("truncate --size %dG model.bin", gib)
		b.write("bundle.toml", "[[file]]\npath = \"model.bin\"\n")
		b.everyCommand(fmt.Sprint(gib, " GiB"), true)
		b.sh("rm fixed.tar bundle.lock")
	}
}

// breadthOfMaven counts a module as a jar, a POM, maven-metadata.xml and a checksum for each.
func (b *bench) breadthOfMaven() {
	empty := httptest.NewServer(http.NotFoundHandler())
	defer empty.Close()
	for _, files := range []int{2000, 20000} {
		for i := range (files + 5) / 6 {
			name := fmt.Sprint("module", i)
			path := fmt.Sprintf("m2/org/example/g%d/%s/1.0/%[2]s-1.0", i/50, name)
			b.write(path+".pom", "<project><modelVersion>4.0.0</modelVersion><groupId>org.example.g%d</groupId><artifactId>%s</artifactId><version>1.0</version></project>", i/50, name)
			b.write(path+".jar", "%s", indextest.WheelWith(name+"-1.0", modules(name, 10)).Body) // any zip will do
		}
		b.write("bundle.toml", "%s[maven]\nlocal = \"m2\"\nrepositories = %q\n", b.target(), empty.URL)
		b.ownCache()
		input := fmt.Sprint(files, " Maven files")
		b.everyCommand(input, false)
		b.applyLocally(input)
	}
}

func (b *bench) breadthOfWheels() {
	version := b.sh(`/usr/bin/python3 -c 'import sys; print("%%d.%%d" %% sys.version_info[:2])'`)
	for _, wheels := range []int{50, 500} {
		for i := range wheels {
			name := fmt.Sprint("package", i)
			var requires []string
			if i > 0 {
				requires = append(requires, fmt.Sprint("package", i/2))
			}
			wheel := indextest.WheelWith(name+"-1.0", modules(name+"_parts", 40), requires...)
			b.write("wheels/"+wheel.Name, "%s", wheel.Body)
		}
		b.write("bundle.toml", "%s[python]\nversion = %q\nsource = \"system\"\nwheels = \"wheels\"\n", b.target(), version)
		input := fmt.Sprint(wheels, " wheels")
		b.everyCommand(input, false)
		b.measure(input, "", "rehearse", "ferry-bundle rehearse fixed.tar "+trusted)
		b.applyLocally(input)
	}
}

// ownCache keeps made-up files out of the user's download cache.
func (b *bench) ownCache() {
	b.sh("rm -rf cache")
	b.env = []string{"FERRY_CACHE=" + b.dir + "/cache"}
}

func modules(folder string, count int) map[string]string {
	files := map[string]string{}
	for i := range count {
		files[fmt.Sprintf("%s/m%d.py", folder, i)] = strings.Repeat(fmt.Sprintf("def f(x):\n    return x + %d\n", i), 40)
	}
	return files
}

func (b *bench) breadthOfHosts() {
	b.stackBundle(b.hollowTarballs())
	for _, count := range []int{20, 200} {
		b.onLab(lab.Options{Light: true}, hostNames(count), func(s site) {
			for _, step := range [][2]string{
				{"check, bare", "check stack.tar"}, {"apply", "apply stack.tar --no-start"}, {"apply again", "apply --no-start"},
				{"check", "check"}, {"plan", "plan"}, {"render", "render --out rendered"}, {"stop", "stop"},
			} {
				b.measure(fmt.Sprint(count, " hosts"), s.admin, step[0], "ferry-install "+step[1])
			}
			b.sh("rm -r rendered")
		})
	}
}
