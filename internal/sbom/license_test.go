package sbom

import "testing"

func TestLicenseName(t *testing.T) {
	for declared, want := range map[string]string{
		"The Apache Software License, Version 2.0":          "Apache-2.0",
		"https://www.apache.org/licenses/LICENSE-2.0.txt":   "Apache-2.0",
		`"Apache License 2.0";link="https://example.org/l"`: "Apache-2.0",
		"EPL 2.0 OR Apache 2 OR The MIT License":            "EPL-2.0 OR Apache-2.0 OR MIT",
		"OR":                                                "",
		" OR  OR ":                                          "",
		"OR OR MIT":                                         "MIT",
		"LICENSE.txt":                                       "",
		"The BSD 3-Clause License":                          "BSD-3-Clause",
		"3-Clause BSD License":                              "BSD-3-Clause",
		"https://spdx.org/licenses/BSD-3-Clause.html":       "BSD-3-Clause",
		"BSD 2-Clause license":                              "BSD-2-Clause",
		"BSD licence":                                       "BSD License",
		"The New BSD License":                               "New BSD License",
		"BSD-3-Clause-Clear":                                "BSD-3-Clause-Clear",
		"0BSD":                                              "0BSD",
		"MIT-0":                                             "MIT-0",
		"Eclipse Public License - Version 1.0":              "EPL-1.0",
		"CDDL License":                                      "CDDL License",
		"(MIT OR GPL-2.0-or-later) AND Zlib":                "(MIT OR GPL-2.0-or-later) AND Zlib",
		"Apache Software License":                           "Apache Software License",
		"Apache License 1.1":                                "Apache License 1.1",
		"Apache-2.0 AND MIT":                                "Apache-2.0 AND MIT",
		"Apache-2.0;link=https://example.org/l,GPL-2.0-only": "Apache-2.0;link=https://example.org/l,GPL-2.0-only",
	} {
		if got := LicenseName(declared); got != want {
			t.Errorf("%q became %q, want %q", declared, got, want)
		}
	}
}
