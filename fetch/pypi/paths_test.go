package pypi

import (
	"testing"

	"ferry/fetch/pypi/indextest"
)

func TestConflictingPathsAreRefused(t *testing.T) {
	const namespace = "__path__ = __import__('pkgutil').extend_path(__path__, __name__)\n"
	s := siteWith(t, pyspark("3.5.3"),
		indextest.WheelWith("base-1", map[string]string{"cv/core.py": "base", "ns/__init__.py": namespace, "tests/__init__.py": "a = 1", "LICENSE": "MIT"}),
		indextest.WheelWith("fork-1", map[string]string{"cv/core.py": "fork"}),
		indextest.WheelWith("relocated-1", map[string]string{"relocated-1.data/platlib/cv/core.py": "relocated"}),
		indextest.WheelWith("sibling-1", map[string]string{"cv/core.py": "base", "ns/__init__.py": "# comment\n" + namespace, "tests/__init__.py": "b = 2", "LICENSE": "BSD"}),
		indextest.WheelWith("client-1", map[string]string{"pyspark/__init__.py": ""}),
		indextest.WheelWith("bridge-1", map[string]string{"bridge-1.data/purelib/py4j.py": ""}),
		indextest.WheelWith("stubs-1", map[string]string{"pyspark-stubs/__init__.pyi": ""}))
	s.require("base", "fork").expectFailure("base-1", "fork-1", "cv/core.py")
	s.require("base", "relocated").expectFailure("base-1", "relocated-1", "cv/core.py")
	s.require("base", "sibling", "client").expect("base-1", "client-1", "sibling-1")

	s.spark = "3.5.3"
	s.require("client").expectFailure("client-1", "pyspark/__init__.py", "bundled Spark")
	s.require("bridge").expectFailure("bridge-1", "py4j.py")
	s.require("stubs").expect("stubs-1")
}

func TestWheelsOfTwoArchitecturesDoNotConflict(t *testing.T) {
	s := siteWith(t, wheel("lib-1-cp311-cp311-manylinux2014_x86_64"), wheel("lib-1-cp311-cp311-manylinux2014_aarch64"))
	s.target = bothArchitectures
	must(t, s.require("lib").err)
}

func TestHarmlessOverlapsAreAccepted(t *testing.T) {
	for name, texts := range map[string][2]string{
		"jupyter.py":        {"import runpy", "from __future__ import annotations\nimport runpy"},
		"CONTRIBUTING.md":   {"a", "b"},
		"LICENSE-APACHE":    {"a", "b"},
		"pyproject.toml":    {"a", "b"},
		"first/__init__.py": {"", "\"\"\"The namespace.\n\nIt has no code.\n\"\"\"\n"},
	} {
		s := siteWith(t, indextest.WheelWith("a-1", map[string]string{name: texts[0]}), indextest.WheelWith("b-1", map[string]string{name: texts[1]}))
		if err := s.require("a", "b").err; err != nil {
			t.Error(err)
		}
	}
}
