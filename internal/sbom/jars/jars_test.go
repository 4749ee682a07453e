package jars

import (
	"archive/zip"
	"bytes"
	"strings"
	"testing"
)

// zipOf takes names and texts in turn.
func zipOf(t testing.TB, files ...string) []byte {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for i := 0; i < len(files); i += 2 {
		entry, err := archive.Create(files[i])
		if err == nil {
			_, err = entry.Write([]byte(files[i+1]))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return packed.Bytes()
}

const (
	properties = "META-INF/maven/g/a/pom.properties"
	pom        = "META-INF/maven/g/a/pom.xml"
	project    = "#written by Maven\nversion=1.0\ngroupId=g\nartifactId=a\n"
)

func TestIdentify(t *testing.T) {
	for _, c := range []struct {
		file string
		jar  []byte
		want Library
	}{
		{"a-1.0-linux-x86_64.jar", zipOf(t, properties, project), Library{"g", "a", "1.0", "linux-x86_64", ""}},
		{"a.jar", zipOf(t, properties, project, pom,
			"<?xml version='1.0' encoding='ISO-8859-1'?><project><licenses><license><name>Libert\xe9</name></license></licenses></project>"),
			Library{"g", "a", "1.0", "", "Liberté"}},
		{"other-2.jar", zipOf(t, properties, project), Library{Name: "other", Version: "2"}},
		{"log-1.2-api-2.20.0.jar", zipOf(t, "META-INF/MANIFEST.MF", "Bundle-License: BSD-3-\r\n Clause\r\nOther: x\r\n"),
			Library{Name: "log-1.2-api", Version: "2.20.0", License: "BSD-3-Clause"}},
		{"json_2.12-3.7.0-M11.jar", zipOf(t, "META-INF/LICENSE", "\n   Apache License\n  Version 2.0, January 2004"),
			Library{Name: "json_2.12", Version: "3.7.0-M11", License: "Apache-2.0"}},
		{"native-1.5.5-4.jar", []byte("not a zip"), Library{Name: "native", Version: "1.5.5-4"}},
		{"tools.jar", nil, Library{Name: "tools"}},
	} {
		if got, _ := identify(t.Context(), c.file, bytes.NewReader(c.jar), int64(len(c.jar))); got != c.want {
			t.Errorf("%s is %+v, want %+v", c.file, got, c.want)
		}
	}
}

func FuzzIdentify(f *testing.F) {
	f.Add("a-1.0", project, "<project><licenses><license><name>MIT</name></license></licenses></project>")
	f.Add("b-1.2-api-2.0", "Bundle-License: a\n b\n", "<?xml version='1.0' encoding='UTF-16'?>")
	f.Fuzz(func(t *testing.T, stem, text, xml string) {
		jar := zipOf(t, properties, text, "META-INF/MANIFEST.MF", text, pom, xml)
		self, _ := identify(t.Context(), stem+".jar", bytes.NewReader(jar), int64(len(jar)))
		if !strings.HasPrefix(stem, self.Name) || stem != "" && self.Name == "" {
			t.Errorf("%q is named %q", stem, self.Name)
		}
	})
}
