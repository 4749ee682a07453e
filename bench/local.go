package main

import "fmt"

// quickRounds is how many times more often a comparison of under a second runs.
const quickRounds = 3

func (b *bench) verify() {
	b.demoBundle()
	b.compare("verify-vs-openssl", b.race(quickRounds*b.runs,
		timing("ferry", "", func() float64 { return b.timed("exec taskset -c 0,1 ferry-install verify demo.tar %s", trusted) }),
		timing("openssl", "", func() float64 { return b.timed("exec taskset -c 0,1 openssl dgst -sha256 demo.tar") }),
	), "openssl", "ferry")
}

func (b *bench) rebuild() {
	b.demoBundle()
	anew := func(script string) func() float64 {
		return func() float64 {
			b.sh("rm -f out.tar")
			return b.timed("%s", script)
		}
	}
	b.compare("rebuild-vs-cp", b.race(quickRounds*b.runs,
		timing("ferry", "", anew(`ferry-bundle build -f "$CACHE/demo/bundle.toml" -o out.tar `+signed)),
		timing("cp", "", anew("cp --reflink=never demo.tar out.tar; sync out.tar")),
	), "ferry", "cp")
}

// python has all contenders install the same wheels for this machine's Python. Ferry's time is that of a whole apply.
func (b *bench) python() {
	const python, packages = "/usr/bin/python3", "numpy pandas pyarrow scikit-learn"
	version := b.sh(`%s -c 'import sys; print("%%d.%%d" %% sys.version_info[:2])'`, python)
	wheels := b.kept("wheels-"+version, func(folder string) {
		b.sh("%s -m venv download; download/bin/pip download --only-binary :all: --dest %q %s", python, folder, packages)
	})
	b.write("bundle.toml", "%s[python]\nversion = %q\nsource = \"system\"\nwheels = %q\n", b.target(), version, wheels)
	b.sh("ferry-bundle build %s -o wheels.tar", signed)

	install := func(script, interpreter string) func() float64 {
		return func() float64 {
			b.sh("rm -rf out")
			seconds := b.timed("%s", script)
			b.sh(`%s -B -c 'import os, pandas, pyarrow, sklearn; assert os.path.exists(pandas.__cached__)'`, interpreter)
			return seconds
		}
	}
	pip := fmt.Sprintf("pip install --quiet --disable-pip-version-check --no-index --find-links %q %s", wheels, packages)
	all := b.race(b.runs,
		timing("ferry", "", install(`ferry-install apply --local --prefix "$PWD/out" wheels.tar --no-start `+trusted, "out/current/python/bin/python")),
		timing("pip", "python-vs-pip", install(python+" -m venv out; out/bin/"+pip, "out/bin/python")),
		// pip compiles on one core, test suites included. This does as Ferry does.
		timing("tuned pip", "python-vs-tuned-pip", install(python+" -m venv out; out/bin/"+pip+
			" --no-compile; out/bin/python -m compileall -qq -j0 -x '/tests?/' out/lib || true", "out/bin/python")),
	)
	b.compare("python-vs-pip", all, "pip", "ferry")
	b.compare("python-vs-tuned-pip", all, "tuned pip", "ferry")
}
