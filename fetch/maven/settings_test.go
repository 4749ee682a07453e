package maven

import (
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"deps.dev/util/maven"

	"ferry/internal/content"
)

const secret = "open sesame"

// What Maven 3.8.7 printed for --encrypt-master-password 'master phrase', and then for --encrypt-password.
const (
	encryptedMaster = "{twMqv3Jzhm4HMzmC6awU8pNFG3Z0OIuwiCeBJtg8/zM=}"
	encryptedSecret = "{BsA1Nk5mGd0HABfSERZZqn5JFosYfrAyCMwY9rVNh/0=}"
)

func guardedSite(t *testing.T) *site {
	s := newSite(t)
	s.publish("app:1")
	s.guard = func(w http.ResponseWriter, r *http.Request) bool {
		if user, given, _ := r.BasicAuth(); user == "builder" && given == secret {
			return false
		}
		w.WriteHeader(http.StatusUnauthorized)
		return true
	}
	return s
}

func mirrorSettings(address, password string, more ...string) string {
	return tag("settings", strings.Join(more, ""),
		tag("mirrors", tag("mirror", tag("id", "corp"), tag("mirrorOf", "*"), tag("url", address))),
		tag("servers", tag("server", tag("id", "corp"), tag("username", "builder"), tag("password", password))))
}

func TestLoginsWorkAndStayOutOfTheLock(t *testing.T) {
	s := guardedSite(t)
	inAddress := strings.Replace(s.URL, "//", "//builder:"+url.PathEscape(secret)+"@", 1)
	for name, test := range map[string]struct{ password, repositories string }{
		"plain":               {secret, ""},
		"variable":            {"${env.FERRY_TEST_SECRET}", ""},
		"encrypted":           {"renewed in May " + encryptedSecret, ""},
		"central by name":     {secret, "repositories = 'central'"},
		"manifest's address":  {secret, "repositories = '" + s.URL + "'"},
		"inside that address": {"wrong", "repositories = '" + inAddress + "'"},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t)
			t.Setenv("FERRY_TEST_SECRET", secret)
			d.write(".m2/settings.xml", mirrorSettings(s.URL+"/", test.password))
			d.write(".m2/settings-security.xml", tag("settingsSecurity", tag("master", encryptedMaster)))
			repository := d.lock("[maven]\n" + packages("app:1") + test.repositories)
			wantFiles(t, repository, "jar", "app-1")
			if seen := fmt.Sprint(repository, &d.progress); strings.Contains(seen, "sesame") || strings.Contains(seen, "builder") {
				t.Errorf("the login shows in %s", seen)
			}
		})
	}
}

func TestBadSettingsAreNamedWithoutTheirSecrets(t *testing.T) {
	s := guardedSite(t)
	for settings, want := range map[string]string{
		mirrorSettings(s.URL, "sesame"):                "401",
		mirrorSettings(s.URL, encryptedSecret):         "settings-security.xml does not open it",
		mirrorSettings("builder:sesame@nexus", secret): `repository "corp" has no http`,
		"<settings>\n<mirrors></settings>":             "settings.xml: XML syntax error on line 2",
	} {
		d := newDesk(t)
		d.write(".m2/settings.xml", settings)
		if err := d.fails("[maven]\n"+packages("app:1"), want); strings.Contains(err.Error(), "sesame") {
			t.Errorf("the password shows in %v", err)
		}
	}
}

func TestActiveProfileReplacesCentral(t *testing.T) {
	active, inactive := newSite(t), newSite(t)
	active.publish("app:1")
	inactive.publish("app:1")
	profile := func(id string, s *site) string {
		return tag("profile", tag("id", id), tag("repositories", tag("repository", tag("id", "central"), tag("url", s.URL))))
	}
	d := newDesk(t)
	d.write(".m2/settings.xml", tag("settings", tag("profiles", profile("home", inactive), profile("work", active)), tag("activeProfiles", tag("activeProfile", "work"))))
	if address := fileOf(t, d.lock("[maven]\n"+packages("app:1")), "t/app/1/app-1.jar").URL; !strings.HasPrefix(address, active.URL) {
		t.Errorf("fetched from %s", address)
	}
}

func TestRepositoryPoliciesApplyToPackagesThroughMirrors(t *testing.T) {
	snapshots, releases := newSite(t), newSite(t)
	for _, s := range []*site{snapshots, releases} {
		s.publish("app:1")
		s.publish("lib:1-SNAPSHOT")
	}
	releases.publish("old:1-SNAPSHOT")
	d := newDesk(t)
	d.write(".m2/settings.xml", tag("settings",
		tag("mirrors", tag("mirror", tag("id", "proxy"), tag("mirrorOf", "snapshots"), tag("url", snapshots.URL))),
		tag("profiles", tag("profile", tag("id", "work"), tag("repositories",
			tag("repository", tag("id", "snapshots"), tag("url", releases.URL), tag("releases", tag("enabled", "false"))),
			tag("repository", tag("id", "central"), tag("url", releases.URL), tag("snapshots", tag("enabled", "false")))))),
		tag("activeProfiles", tag("activeProfile", "work"))))
	repository := d.lock("[maven]\n" + packages("app:1", "lib:1-SNAPSHOT"))
	for file, expected := range map[string]*site{"t/app/1/app-1.jar": releases, "t/lib/1-SNAPSHOT/lib-1-SNAPSHOT.jar": snapshots} {
		if address := fileOf(t, repository, file).URL; address != expected.URL+"/"+file {
			t.Errorf("%s came from %s", file, address)
		}
	}
	_ = d.fails("[maven]\n"+packages("old:1-SNAPSHOT"), releases.URL+" (snapshots disabled)")
}

func TestProxyFromSettings(t *testing.T) {
	direct, proxy := newSite(t), newSite(t)
	proxy.publish("app:1")
	address, _ := url.Parse(proxy.URL)
	settings := func(more string) string {
		return mirrorSettings(direct.URL, secret, tag("proxies", tag("proxy", tag("host", address.Hostname()), tag("port", address.Port()), more)))
	}
	d := newDesk(t)
	for _, bypass := range []string{tag("active", "false"), tag("nonProxyHosts", "*.example|127.*")} {
		d.write(".m2/settings.xml", settings(bypass))
		_ = d.fails("[maven]\n"+packages("app:1"), "not found")
	}
	d.write(".m2/settings.xml", settings(""))
	wantFiles(t, d.lock("[maven]\n"+packages("app:1")), "jar", "app-1")
}

func TestMirrorPatterns(t *testing.T) {
	repositories := []maven.Repository{{ID: "central", URL: "https://a.example"}, {ID: "plain", URL: "http://b.example"}, {ID: "near", URL: "http://localhost"}}
	for pattern, want := range map[maven.String]string{
		"*": "central plain near", "external:*": "central plain", "external:http:*": "plain", "*,!plain": "central near", "near,central": "central near", "other": "",
	} {
		var got []string
		for _, r := range repositories {
			if (mirror{MirrorOf: pattern}).matches(r) {
				got = append(got, string(r.ID))
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s matches %v, want %s", pattern, got, want)
		}
	}
}

func TestTheLibraryGivesADefaultRepository(t *testing.T) {
	if address, err := CentralURL(t.Context()); err != nil || !strings.HasPrefix(address, "https://") || !strings.HasSuffix(address, "/maven2") {
		t.Errorf("got %q, %v", address, err)
	}
}

func TestBuildGetsTheLoginOfARepositoryThatAProjectDeclares(t *testing.T) {
	s, d := guardedSite(t), newDesk(t)
	d.write(".m2/settings.xml", tag("settings", tag("servers", tag("server", tag("id", "corp"), tag("username", "builder"), tag("password", secret)))))
	d.write("pom.xml", tag("project", key("job:1"), tag("repositories", tag("repository", tag("id", "corp"), tag("url", s.URL)))))
	client, m, err := d.open("[maven]\nprojects = ['pom.xml']")
	if err != nil {
		t.Fatal(err)
	}
	if err := Authorize(t.Context(), client, m); err != nil {
		t.Fatal(err)
	}
	if _, err := client.Artifact(t.Context(), content.Artifact{URL: s.URL + "/t/app/1/app-1.jar"}); err != nil {
		t.Error(err)
	}
}

func TestTokenInThePathStaysOutOfTheLock(t *testing.T) {
	const token = "/x7Qp2LmZ9aT4vB1c"
	s, d := newSite(t), newDesk(t)
	s.publish("app:1")
	s.guard = func(w http.ResponseWriter, r *http.Request) (refused bool) {
		path, admitted := strings.CutPrefix(r.URL.Path, token)
		if r.URL.Path = path; !admitted {
			w.WriteHeader(http.StatusUnauthorized)
		}
		return !admitted
	}
	d.write(".m2/settings.xml", mirrorSettings(s.URL+token, secret))
	repository := d.lock("[maven]\n" + packages("app:1"))
	wantFiles(t, repository, "jar", "app-1")

	// The pins of a lock that has the token still hold, as being offline shows.
	earlier := repository
	earlier.Artifacts = slices.Clone(repository.Artifacts)
	for i, a := range earlier.Artifacts {
		earlier.Artifacts[i].URL = regexp.MustCompile(`/HIDDEN-MAVEN-TOKEN-[^/]+`).ReplaceAllString(a.URL, token)
	}
	d.request.Previous, d.offline = &earlier, true
	if seen := fmt.Sprint(repository, d.lock("[maven]\n"+packages("app:1")), &d.progress); strings.Contains(seen, token) {
		t.Errorf("the token shows in %s", seen)
	}
}
